#include "views/variants/notes_panel.h"

#include "views/common/wording.h"
#include "views/state/notes.h"
#include "views/state/workbench.h"

#include <QBoxLayout>
#include <QPlainTextEdit>

namespace leeway::views {

NotesPanel::NotesPanel(Workbench& workbench)
    : Panel("Notes", workbench.results()), m_workbench(workbench), m_text(new QPlainTextEdit) {
    neverFade();
    m_text->setObjectName("explorationNotes");
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->setTabChangesFocus(true);
    m_text->setPlaceholderText("Notes on the whole exploration. They are saved with it, and head its report.");
    column().addWidget(m_text);
    connect(m_text, &QPlainTextEdit::textChanged, this,
            [this] { writeNotes(m_workbench, std::nullopt, m_text->toPlainText().toStdString()); });
    connect(&workbench.document(), &Document::changed, this, &Panel::invalidate);
}

bool NotesPanel::refresh() {
    if (const QString notes = qs(m_workbench.document().exploration().notes); notes != m_text->toPlainText()) {
        const QSignalBlocker quiet(m_text);
        m_text->setPlainText(notes);
    }
    return true;
}

} // namespace leeway::views
