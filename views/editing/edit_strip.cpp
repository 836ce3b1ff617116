#include "views/editing/edit_strip.h"

#include "core/support/files.h"
#include "views/code/code_editor.h"
#include "views/common/chip.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/editing/edits.h"

#include <QAction>
#include <QBoxLayout>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLabel>
#include <QToolTip>

namespace leeway::views {

EditStrip::EditStrip(Edits& edits, CodeEditor& editor, std::function<const SourceFile*()> shown)
    : m_edits(edits), m_editor(editor), m_shown(std::move(shown)), m_edit(new QAction("Ed&it Source", this)),
      m_state(new QLabel), m_try(new Chip("tryEdit", "Try", false)), m_save(new Chip("saveEdit", "Save", false)),
      m_saveCopy(new Chip("saveEditAs", "Save a Copy…", false)), m_revert(new Chip("revertEdit", "Revert", false)),
      m_done(new Chip("doneEditing", "Done", false)) {
    setBackgroundRole(QPalette::Window);
    setAutoFillBackground(true);
    m_edit->setObjectName("Edit Source");
    m_edit->setShortcut(Qt::CTRL | Qt::Key_I);
    m_edit->setCheckable(true);
    m_state->setObjectName("editState");
    m_state->setTextFormat(Qt::PlainText);
    m_state->setWordWrap(true);
    m_state->setMinimumWidth(1);
    m_state->setFont(smallFont());
    m_try->setToolTip("Run the edit, and leave the file as it is (Ctrl+Enter)");
    m_done->setToolTip("Stop editing (Escape)");
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(8, 4, 8, 4);
    layout->addWidget(m_state, 1);
    for (QAbstractButton* button : {m_try, m_save, m_saveCopy, m_revert, m_done})
        layout->addWidget(button);
    editor.installEventFilter(this);

    connect(m_edit, &QAction::toggled, this, [this](bool on) {
        m_editor.setEditable(on);
        showState();
    });
    connect(m_try, &Chip::clicked, &edits, &Edits::tryTyped);
    connect(m_save, &Chip::clicked, this, &EditStrip::save);
    connect(m_saveCopy, &Chip::clicked, this, &EditStrip::saveCopy);
    connect(m_revert, &Chip::clicked, this, [this] { m_edits.revert(std::string(m_shown()->name)); });
    connect(m_done, &Chip::clicked, m_edit, &QAction::toggle);
    connect(&editor, &CodeEditor::textChanged, this, [this] {
        if (!m_editor.isShowingText() && m_shown())
            m_edits.type(*m_shown(), m_editor.bytes());
    });
    connect(&editor, &CodeEditor::modificationAttempted, this, [this] {
        QToolTip::showText(m_editor.mapToGlobal(m_editor.rect().center()), "To edit the source, press Ctrl+I.",
                           &m_editor);
    });
    connect(&edits, &Edits::changed, this, [this] {
        m_refusal.clear();
        showState();
    });
    showState();
}

void EditStrip::showState() {
    const SourceFile* file = m_shown();
    const bool isTyped = m_edits.typed().has_value();
    const bool isTried = file && m_edits.isTried(file->name);
    m_edit->setEnabled(file && !isTyped);
    setVisible(file && (m_edit->isChecked() || isTried));
    if (!file)
        return;
    const QString name = qs(file->name);
    m_state->setText(!m_refusal.isEmpty() ? m_refusal
                     : isTyped            ? name + " has changes that have not run."
                     : isTried            ? "Runs and patches use your edit of " + name + ". Its file is unchanged."
                                          : "Editing " + name + '.');
    QPalette tinted;
    if (!m_refusal.isEmpty())
        tinted.setColor(QPalette::WindowText, colours().error);
    m_state->setPalette(tinted);
    m_try->setEnabled(m_edits.canTry());
    m_save->setEnabled(isTyped || isTried);
    m_save->setToolTip(plainTip("Write " + pathText(m_edits.pathOf(file->name)) + ", and run it (Ctrl+S)"));
    m_saveCopy->setVisible(!m_refusal.isEmpty());
    m_revert->setEnabled(isTyped || isTried);
    m_revert->setToolTip(isTyped ? "Drop the changes that have not run" : "Go back to the text before your edit");
    m_done->setVisible(m_edit->isChecked());
    m_done->setEnabled(!isTyped);
}

bool EditStrip::eventFilter(QObject*, QEvent* event) {
    if (!m_edit->isChecked() || (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress))
        return false;
    const auto& key = static_cast<const QKeyEvent&>(*event);
    const bool isEnter = key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter;
    // With nothing of the source to save, the key saves the exploration as ever.
    QAbstractButton* button = key.matches(QKeySequence::Save) && m_save->isEnabled()     ? m_save
                              : isEnter && key.modifiers().testFlag(Qt::ControlModifier) ? m_try
                              : key.key() == Qt::Key_Escape                              ? m_done
                                                                                         : nullptr;
    if (button == nullptr)
        return false;
    event->accept();
    if (event->type() == QEvent::KeyPress)
        button->click();
    return true;
}

void EditStrip::save() {
    if (const Result<void> saved = m_edits.save(std::string(m_shown()->name)); !saved)
        m_refusal =
            qs(toString(saved.error())).trimmed() + (m_edits.canTry() ? ". Try runs the edit all the same." : "");
    showState();
}

void EditStrip::saveCopy() {
    const std::string text = m_editor.bytes();
    const QString path =
        QFileDialog::getSaveFileName(this, "Save a Copy", pathText(m_edits.pathOf(m_shown()->name).filename()));
    if (path.isEmpty())
        return;
    const Result<void> written = writeFile(path.toStdString(), text);
    m_refusal = written ? "" : qs(toString(written.error())).trimmed();
    showState();
}

} // namespace leeway::views
