#pragma once

#include "core/explore/errors/lowering.h"
#include "views/common/panel.h"
#include "views/state/enquiry.h"

class QAbstractButton;
class QComboBox;
class QLabel;

namespace leeway::views {

class LoweringBars;

/// A bar for the error that lowering each variable or buffer causes alone. They fill in while they can be seen.
class LoweringPanel : public Panel {
public:
    explicit LoweringPanel(Workbench& workbench);

protected:
    bool refresh() override;

private:
    void startOver();
    void askForNext();
    void stopOrGoOn();
    void apply();
    void showProgress();

    Workbench& m_workbench;
    QComboBox* m_type;
    QAbstractButton* m_stop;
    QAbstractButton* m_apply;
    LoweringBars* m_bars;
    QLabel* m_caption;
    Enquiry m_enquiry;
    std::vector<Choice> m_choices;
    std::map<Choice, Lowering> m_found; ///< For every type that has been tried.
    bool m_paused = false;
};

} // namespace leeway::views
