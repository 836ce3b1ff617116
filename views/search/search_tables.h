#pragma once

#include "core/explore/search/findings.h"

#include <QTabWidget>

class QTreeWidget;

namespace leeway::views {

/// A search's front, all that it tried, and what it pruned.
class SearchTables : public QTabWidget {
public:
    /// `onPick` gets the place of an entry.
    explicit SearchTables(const std::function<void(std::size_t)>& onPick);

    void list(const search::Findings& findings, const Plan& current);

private:
    void listPruned(const search::Findings& findings);

    QTreeWidget* m_front;
    QTreeWidget* m_all;
    QTreeWidget* m_pruned;
};

} // namespace leeway::views
