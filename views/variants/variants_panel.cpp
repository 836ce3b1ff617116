#include "views/variants/variants_panel.h"

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/compare/compare_dialog.h"
#include "views/state/notes.h"
#include "views/state/workbench.h"
#include "views/variants/variants_model.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QToolTip>
#include <QTreeView>

namespace leeway::views {

namespace {

/// The outdone variants that the user has shown no interest in: not named, not annotated, not the current one.
std::vector<Plan> disposablePlans(Workbench& workbench) {
    static const QRegularExpression givenName("^[A-Z]{1,2}$");
    std::vector<Plan> plans;
    for (const Variant& variant : workbench.document().variants())
        if (workbench.document().isOutdone(variant) && variant.notes.empty() &&
            givenName.match(qs(variant.name)).hasMatch() && !samePlan(variant.plan, workbench.plan()))
            plans.push_back(variant.plan);
    return plans;
}

} // namespace

VariantsPanel::VariantsPanel(Workbench& workbench)
    : Panel("Variants", workbench.results()), m_workbench(workbench),
      m_model(new VariantsModel(workbench.document(), this, std::bind_front(renameVariant, std::ref(workbench)))),
      m_table(new QTreeView), m_notes(new QPlainTextEdit) {
    neverFade();
    m_table->setObjectName("variantsTable");
    m_table->setModel(m_model);
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setAllColumnsShowFocus(true);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->setEditTriggers(QAbstractItemView::DoubleClicked);
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_table->header()->setFont(smallFont());
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setResizeContentsPrecision(40); // Measuring every row of hundreds would stall the window.
    m_table->header()->setSectionResizeMode(VariantsModel::Choices, QHeaderView::Stretch);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setMaximumSectionSize(200);
    column().addWidget(m_table, 1);
    m_notes->setObjectName("notes");
    m_notes->setTabChangesFocus(true);
    m_notes->setFixedHeight(m_notes->fontMetrics().lineSpacing() * 2 + 11);
    addStrip(column())->addWidget(m_notes);
    addActions();

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& now) {
        if (!m_following && !now.isEmpty())
            goTo(now.first().top());
    });
    connect(m_notes, &QPlainTextEdit::textChanged, this, [this] {
        if (!m_following)
            writeNotes(m_workbench, m_workbench.plan(), m_notes->toPlainText().toStdString());
    });
    connect(m_model, &VariantsModel::renameRefused, this, [this](const QString& reason) {
        const QPoint below = m_table->visualRect(m_table->currentIndex()).bottomLeft();
        QToolTip::showText(m_table->viewport()->mapToGlobal(below), plainTip(reason), m_table);
    });
    connect(&workbench.document(), &Document::changed, this, &VariantsPanel::showCurrent);
    connect(&workbench.document(), &Document::changed, this, &Panel::invalidate);
    connect(&workbench, &Workbench::planChanged, this, &VariantsPanel::showCurrent);
    showCurrent();
}

void VariantsPanel::addActions() {
    const auto add = [this](const QString& text, const QKeySequence& key, const std::function<void()>& act) {
        QAction* action = addAction(text, key, this, act);
        action->setObjectName(QString(text).remove('&').remove("…"));
        m_table->addAction(action);
        return action;
    };
    add("&Previous Variant", Qt::ALT | Qt::Key_Up, [this] { step(-1); });
    add("&Next Variant", Qt::ALT | Qt::Key_Down, [this] { step(1); });
    m_compare = add("Co&mpare Variants…", Qt::CTRL | Qt::Key_D, [this] { compare(); });
    m_annotate = add("Wri&te Notes", Qt::CTRL | Qt::Key_M, [this] {
        m_notes->setFocus();
        m_notes->moveCursor(QTextCursor::End);
    });
    m_rename = add("&Rename Variant", Qt::Key_F2,
                   [this] { m_table->edit(m_table->currentIndex().siblingAtColumn(VariantsModel::Name)); });
    m_delete =
        add("&Delete Variant", QKeySequence::Delete, [this] { m_workbench.deleteVariants({m_workbench.plan()}); });
    m_delete->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    m_deleteOutdone =
        add("Delete &Outdone Variants", {}, [this] { m_workbench.deleteVariants(disposablePlans(m_workbench)); });
    m_deleteOutdone->setToolTip("Deletes the grey ones, except the current one and those with a name or notes");
    add("&Copy Table", QKeySequence::Copy, [this] {
        QApplication::clipboard()->setText(m_model->asText());
    })->setShortcutContext(Qt::WidgetWithChildrenShortcut);
}

bool VariantsPanel::refresh() {
    return m_model->rowCount() > 0;
}

void VariantsPanel::showCurrent() {
    const QScopedValueRollback following(m_following, true);
    const Variant* current = m_workbench.document().find(m_workbench.plan());
    if (current) {
        if (!samePlan(current->plan, m_visited[1]))
            m_visited = {m_visited[1], current->plan};
        const auto row = static_cast<int>(current - m_workbench.document().variants().data());
        if (!m_table->selectionModel()->isRowSelected(row))
            m_table->setCurrentIndex(m_model->index(row, VariantsModel::Name));
    } else {
        m_table->clearSelection();
    }
    if (const QString notes = current ? qs(current->notes) : ""; notes != m_notes->toPlainText())
        m_notes->setPlainText(notes);
    m_notes->setEnabled(current != nullptr);
    m_notes->setPlaceholderText(current ? "Notes on " + qs(current->name) : "Notes");
    m_notes->viewport()->update();
    m_annotate->setEnabled(current != nullptr);
    m_compare->setEnabled(m_model->rowCount() > 1);
    m_rename->setEnabled(current && !current->plan.empty());
    m_delete->setEnabled(m_rename->isEnabled());
    m_deleteOutdone->setEnabled(!disposablePlans(m_workbench).empty());
}

/// The current variant with the one that was looked at before it, or failing those the baseline and the newest.
void VariantsPanel::compare() {
    if (m_compareDialog == nullptr)
        m_compareDialog = new CompareDialog(m_workbench, *this);
    const Document& document = m_workbench.document();
    const Plan second =
        document.find(m_visited[1]) && !m_visited[1].empty() ? m_visited[1] : document.variants().back().plan;
    m_compareDialog->compare(document.find(m_visited[0]) && !samePlan(m_visited[0], second) ? m_visited[0] : Plan(),
                             second);
}

void VariantsPanel::step(int rows) {
    if (m_model->rowCount() > 0)
        goTo(std::clamp(m_table->currentIndex().row() + rows, 0, m_model->rowCount() - 1));
}

void VariantsPanel::goTo(int row) {
    m_workbench.changePlan(Plan(m_model->planAt(row)), "Change of Variant");
}

} // namespace leeway::views
