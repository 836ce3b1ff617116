#pragma once

#include "views/plots/plot_panels.h"

class QComboBox;

namespace leeway {
struct LaunchPerformance;
}

// Plots of the model's account of the chosen launch.
namespace leeway::views {

/// An SM's supply of memory requests and its demand for them, with the point where they meet.
class TransitPanel : public PlotPanel {
public:
    explicit TransitPanel(Results& results);

protected:
    bool refresh() override;
};

/// Arithmetic against traffic, under the roofs of the pipes, L2 and DRAM.
class RooflinePanel : public PlotPanel {
public:
    explicit RooflinePanel(Results& results);

protected:
    bool refresh() override;
};

/// The reads of L1 and of L2 by their reuse distance, with each cache's capacity.
class ReusePanel : public PlotPanel {
public:
    explicit ReusePanel(Results& results);

protected:
    bool refresh() override;
};

/// Instructions per cycle, hit rates, DRAM traffic and power over a launch: for the card, for one SM, or as a map of
/// all SMs.
class MonitorPanel : public PlotPanel {
public:
    explicit MonitorPanel(Results& results);

protected:
    bool refresh() override;

private:
    void listScopes(int smCount);
    void drawCurves(const LaunchPerformance& launch, const LaunchPerformance* exact);
    void drawMap(const LaunchPerformance& launch);
    /// The SM whose figures are at a pixel; nothing for the card's.
    [[nodiscard]] std::optional<int> smAt(const QPointF& pixel) const;
    [[nodiscard]] QString readoutAt(const QPointF& pixel) const;

    QComboBox* m_scope;
    QComboBox* m_quantity;
    double m_perMs = 1; ///< The time axis' units.
};

} // namespace leeway::views
