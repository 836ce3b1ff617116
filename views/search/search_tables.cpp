#include "views/search/search_tables.h"

#include "core/explore/bands.h"
#include "views/common/figure_text.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/search/front_plot.h"
#include "views/state/document.h"

#include <QHeaderView>
#include <QScrollBar>
#include <QTreeWidget>

namespace leeway::views {

using search::Entry;
using search::Findings;

namespace {

enum EntryColumn { GainColumn, WorstErrorColumn, StatusColumn, ChoicesColumn };

/// The plan to start from wins only once the others have had their turn.
bool isBestPlan(const Findings& findings, const Entry& entry) {
    return &entry == findings.winner(findings.budgets.back()) &&
           (!entry.moves.empty() || findings.ending != Findings::Ending::Unfinished);
}

QString statusText(const Findings& findings, const Entry& entry) {
    if (isBestPlan(findings, entry))
        return "best";
    if (!entry.hasFailed() && entry.error() > findings.budgets.back())
        return "over budget";
    if (entry.status == Entry::Status::Checked && !entry.plan.empty() && !findings.isClearGain(entry))
        return "no clear gain";
    constexpr std::array words{"not run", "screened", "checked",   "error unseen", "races",
                               "faults",  "hangs",    "not built", "lost"};
    return words[static_cast<std::size_t>(entry.status)];
}

void listEntries(QTreeWidget& list, const Findings& findings, std::span<const Entry* const> entries,
                 const Plan& current) {
    const QSignalBlocker quiet(list);
    const int scrolled = list.verticalScrollBar()->value();
    list.clear();
    list.setHeaderLabels(
        {findings.objective == search::Objective::Time ? "Speed-up" : "Energy saved", "Error", "", "Plan"});
    QTreeWidgetItem* chosen = nullptr;
    for (const Entry* entry : entries) {
        const std::optional<double> band =
            entry->variant && !entry->plan.empty() ? speedupBandOf(entry->variant->figures) : std::nullopt;
        QStringList choices;
        for (const std::string& choice : toStrings(entry->plan))
            choices << qs(choice);
        auto* item =
            new QTreeWidgetItem(&list, {entry->cost() ? banded(speedupText(findings.gainOf(*entry)), band) : "",
                                        qs(search::errorInWords(entry->error())), statusText(findings, *entry),
                                        choices.isEmpty() ? "baseline" : choices.join("  ")});
        item->setData(0, Qt::UserRole, static_cast<qulonglong>(entry - findings.entries.data()));
        const QString tip = entryTip(findings, *entry);
        for (int column = GainColumn; column <= ChoicesColumn; ++column) {
            item->setToolTip(column, tip);
            if (isBestPlan(findings, *entry))
                item->setFont(column, bold(list.font()));
            if (!entry->isWithin(findings.budgets.back()))
                item->setForeground(column, list.palette().placeholderText());
        }
        for (QTreeWidgetItem* cell : {item, list.headerItem()})
            cell->setTextAlignment(WorstErrorColumn, Qt::AlignRight | Qt::AlignVCenter);
        chosen = samePlan(entry->plan, current) ? item : chosen;
    }
    list.setCurrentItem(chosen);
    list.doItemsLayout();
    list.verticalScrollBar()->setValue(scrolled);
}

} // namespace

SearchTables::SearchTables(const std::function<void(std::size_t)>& onPick)
    : m_front(new QTreeWidget), m_all(new QTreeWidget), m_pruned(new QTreeWidget) {
    setDocumentMode(true);
    for (const auto& [list, name] :
         {std::pair{m_front, "searchFront"}, {m_all, "searchAll"}, {m_pruned, "searchPruned"}}) {
        list->setObjectName(name);
        list->setUniformRowHeights(true);
        list->setAllColumnsShowFocus(true);
        list->setFrameShape(QFrame::NoFrame);
        addTab(list, {});
    }
    m_pruned->setHeaderHidden(true);
    for (QTreeWidget* list : {m_front, m_all}) {
        list->setRootIsDecorated(false);
        list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
        // Queued, since a pick lists the entries anew. Focus alone makes a row current, but does not select it.
        connect(
            list, &QTreeWidget::itemSelectionChanged, this,
            [list, onPick] {
                if (const auto items = list->selectedItems(); !items.isEmpty())
                    onPick(items.front()->data(0, Qt::UserRole).toULongLong());
            },
            Qt::QueuedConnection);
    }
}

void SearchTables::list(const Findings& findings, const Plan& current) {
    std::vector<const Entry*> front = findings.front(Findings::Among::AllThatRan);
    if (const Entry* best = findings.winner(findings.budgets.back()); best && std::ranges::count(front, best) == 0)
        front.push_back(best);
    std::vector<const Entry*> all;
    all.reserve(findings.entries.size());
    for (const Entry& entry : findings.entries)
        all.push_back(&entry);
    for (std::vector<const Entry*>* entries : {&front, &all})
        std::ranges::stable_sort(*entries, std::greater(), [&](const Entry* entry) {
            return std::pair(entry->isWithin(findings.budgets.back()), entry->cost() ? findings.gainOf(*entry) : 0);
        });
    listEntries(*m_front, findings, front, current);
    listEntries(*m_all, findings, all, current);
    setTabText(0, QString("Front (%1)").arg(front.size()));
    setTabText(1, QString("All plans (%1)").arg(all.size()));
    if (const QString title = QString("Pruned (%1)").arg(findings.prunedCount()); title != tabText(2)) {
        setTabText(2, title);
        listPruned(findings);
    }
}

void SearchTables::listPruned(const Findings& findings) {
    m_pruned->clear();
    for (const Pruned& pruned : findings.pruned) {
        auto* reason =
            new QTreeWidgetItem(m_pruned, {QString::number(pruned.points.size()) + ": " + qs(pruned.reason)});
        for (const std::string& point : pruned.points)
            reason->addChild(new QTreeWidgetItem({qs(point)}));
    }
}

} // namespace leeway::views
