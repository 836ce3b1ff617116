#include "views/model_plots/model_plots.h"

#include "core/advice/advice.h"
#include "core/advice/transit.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/model_plots/sides.h"
#include "views/performance/launch_text.h"
#include "views/plots/plot.h"
#include "views/state/results.h"

namespace leeway::views {

namespace {

QString warpsVerdict(const LaunchPerformance& launch, const OperatingPoint& point) {
    const Transit& transit = launch.transit;
    const QString has = " An " + term("SM") + " has " + strong(numberText(transit.warps));
    const QString useful = strong(numberText(std::round(point.usefulWarps)));
    if (!point.moreWarpsHelp())
        return strong("More warps would not help.") + has + ", and it takes " + useful +
               (transit.peakSupply < transit.peakDemand ? " to keep memory busy." : " to keep its pipes busy.");
    return strong(couldFillMoreSlots(launch) ? "More warps would help."
                                             : "More warps would help, if the grid had more.") +
           has + ", and it takes " + useful + " to hide the " + term("latency") + '.';
}

/// The supply rises with the warps that wait, and the demand falls as they leave fewer to compute.
void drawTransit(Plot& plot, const PlottedSide& side, double mostWarps) {
    const Transit& transit = side.launch->transit;
    const double width = side.isExact ? 1.4 : 1.8;
    const double supplyKnee = std::min(transit.peakSupply * transit.latencyCycles, mostWarps);
    const double supply = supplyKnee / transit.latencyCycles;
    plot.addLine({0, supplyKnee, mostWarps}, {0, supply, supply}, QPen(side.colour, width));
    const double computing = std::min(transit.peakDemand * transit.workCycles, transit.warps);
    const double demand = computing / transit.workCycles;
    plot.addLine({0, transit.warps - computing, transit.warps}, {demand, demand, 0},
                 QPen(side.colour, width, Qt::DashLine));
}

} // namespace

TransitPanel::TransitPanel(Results& results) : PlotPanel("Transit", results) {
    plot().xAxis->setLabel("warps of one SM that wait for memory");
    plot().yAxis->setLabel("requests per cycle, modelled");
}

bool TransitPanel::refresh() {
    const LaunchPerformance* shown = results().launch();
    if (!shown)
        return emptyBecause(whyNoLaunch(results()));
    const std::optional<OperatingPoint> shownPoint = operatingPointOf(shown->transit);
    if (!shownPoint)
        return emptyBecause("This launch asks nothing of global memory, so there is no supply and demand to draw.");
    std::vector<PlottedSide> sides = sidesOf(results());
    std::erase_if(sides, [](const PlottedSide& side) { return !operatingPointOf(side.launch->transit); });

    double mostWarps = 0;
    double top = 0;
    for (const PlottedSide& side : sides) {
        const Transit& transit = side.launch->transit;
        const double rate = operatingPointOf(transit)->requestsPerCycle;
        mostWarps = std::max(mostWarps, transit.warps * 1.15);
        // A ceiling far above the operating point would flatten all that matters.
        top =
            std::max({top, rate * side.timeBand, std::min(std::max(transit.peakSupply, transit.peakDemand), rate * 3)});
    }
    plot().reset();
    plot().xAxis->setRange(-0.02 * mostWarps, mostWarps);
    plot().yAxis->setRange(0, top * 1.15);
    plot().addKey("supply", QPen(colours().text, 1.4));
    plot().addKey("demand", QPen(colours().text, 1.4, Qt::DashLine));
    for (const PlottedSide& side : sides)
        drawTransit(plot(), side, mostWarps);
    for (const PlottedSide& side : sides) {
        const OperatingPoint point = *operatingPointOf(side.launch->transit);
        const QCPScatterStyle style = side.isExact ? ring(side.colour, 10) : disc(side.colour, 7);
        plot().addBand(*plot().addPoints({point.waitingWarps}, {point.requestsPerCycle}, style), side.timeBand,
                       Qt::Vertical, side.colour);
        plot().addKey(side.name, Qt::NoPen, style);
    }
    return finish(
        dimmed(warpsVerdict(*shown, *shownPoint) + " It runs where " + term("supply") + " meets " + term("demand")) +
        ' ' + modelledNote(results()));
}

} // namespace leeway::views
