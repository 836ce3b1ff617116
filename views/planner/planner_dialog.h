#pragma once

#include "core/explore/occupancy/planner.h"

#include <QDialog>

class QDoubleSpinBox;
class QLabel;
class QPushButton;
class QTreeWidget;

namespace leeway::views {

class Workbench;

/// Runs the planner on the kernel that is on show, and lists its merge beside the exact rivals. A click loads one.
class PlannerDialog : public QDialog {
public:
    PlannerDialog(Workbench& workbench, QWidget& parent);

    /// Shows the dialog, and starts a search unless one is under way.
    void plan();

private:
    void start();
    void finish(const Result<std::vector<KernelSearch>>& searches);
    void listPlans();
    void listPruned();
    void markCurrentPlan();
    void clear(const QString& message);
    void setSearching(bool searching);

    Workbench& m_workbench;
    QDoubleSpinBox* m_budget;
    QPushButton* m_button;
    QLabel* m_advice;
    QTreeWidget* m_plans;
    QTreeWidget* m_pruned;
    std::optional<KernelSearch> m_search;
    bool m_searching = false;
};

} // namespace leeway::views
