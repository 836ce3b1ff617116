#pragma once

#include "views/common/panel.h"

class QComboBox;
class QLabel;

namespace leeway {
struct Inventory;
struct LaunchPerformance;
} // namespace leeway

namespace leeway::views {

class LoadBars;
class Selection;

/// The run's time and energy, the picker of the launch that all the model's views show, the sentence that says what
/// limits that launch, and the load on each resource.
class LimitsPanel : public Panel {
public:
    /// The inventory must outlive the panel.
    LimitsPanel(Results& results, Selection& selection, const Inventory& inventory);

protected:
    bool refresh() override;

private:
    void listLaunches();
    [[nodiscard]] QString sentenceAbout(const LaunchPerformance& launch) const;

    const Inventory& m_inventory;
    QLabel* m_totals;
    QComboBox* m_launches;
    QLabel* m_sentence;
    LoadBars* m_loads;
};

} // namespace leeway::views
