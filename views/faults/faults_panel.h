#pragma once

#include "views/common/panel.h"
#include "views/faults/fault_study.h"

class QAbstractButton;
class QComboBox;
class QLabel;
class QProgressBar;
class QSpinBox;
class QTreeView;

namespace leeway::views {

class FaultSitesModel;
class OutcomeBars;
class SourcePanel;

/// What flipped bits do to the exact kernel and to the variant: predicted at once, and injected when asked for.
/// It gives the source its heat map.
class FaultsPanel : public Panel {
public:
    FaultsPanel(Workbench& workbench, SourcePanel& source);

    /// Until both sides have the next multiple of the number of runs that is asked for.
    void inject();

protected:
    bool refresh() override;

private:
    void addControls();
    void addTable();
    void showControls();
    void showHeat();
    void showSelection();
    void select(const FaultSite& site);

    Workbench& m_workbench;
    SourcePanel& m_source;
    FaultStudy m_study;
    QSpinBox* m_runs;
    QAbstractButton* m_inject;
    QProgressBar* m_progress;
    OutcomeBars* m_bars;
    QLabel* m_caption;
    QAbstractButton* m_lines;
    QComboBox* m_heat;
    FaultSitesModel* m_model;
    QTreeView* m_table;
    bool m_following = false;
};

} // namespace leeway::views
