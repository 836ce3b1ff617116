#pragma once

#include "core/technique/plan.h"
#include "views/common/panel.h"

#include <array>

class QPlainTextEdit;
class QTreeView;

namespace leeway::views {

class CompareDialog;
class VariantsModel;
class Workbench;

/// Every plan that has been run, with the notes of the current one. Picking a row goes back to its plan.
/// Its `actions()` are for the menu bar too.
class VariantsPanel : public Panel {
public:
    explicit VariantsPanel(Workbench& workbench);

protected:
    bool refresh() override;

private:
    void addActions();
    void showCurrent();
    void compare();
    void step(int rows);
    void goTo(int row);

    Workbench& m_workbench;
    VariantsModel* m_model;
    QTreeView* m_table;
    QPlainTextEdit* m_notes;
    CompareDialog* m_compareDialog = nullptr; ///< Made when first asked for.
    std::array<Plan, 2> m_visited;            ///< The last two listed variants that were current, the later one last.
    QAction* m_compare = nullptr;
    QAction* m_annotate = nullptr;
    QAction* m_rename = nullptr;
    QAction* m_delete = nullptr;
    QAction* m_deleteOutdone = nullptr;
    bool m_following = false; ///< The table is being set from the plan, and not the other way round.
};

} // namespace leeway::views
