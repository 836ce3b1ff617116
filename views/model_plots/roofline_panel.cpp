#include "views/model_plots/model_plots.h"

#include "core/advice/costs.h"
#include "core/advice/units.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/model_plots/sides.h"
#include "views/performance/launch_text.h"
#include "views/plots/plot.h"
#include "views/state/results.h"

namespace leeway::views {

namespace {

double operationsPerS(const LaunchPerformance& launch) {
    return launch.roofline.operations / launch.ms * 1e3;
}

double l2BytesOf(const LaunchPerformance& launch) {
    return launch.memory.l2.readBytes + launch.memory.l2.writtenBytes;
}

bool computes(const LaunchPerformance& launch) {
    return launch.roofline.operations > 0 && launch.roofline.peakOperationsPerS > 0 && launch.ms > 0;
}

void useDecades(QCPAxis& axis, const QCPRange& range, bool prefixed) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (int decade = qCeil(std::log10(range.lower)); decade <= qFloor(std::log10(range.upper)); ++decade) {
        const double tick = std::pow(10.0, decade);
        ticker->addTick(tick, prefixed || tick >= 1e3 ? qs(quantityText(tick)) : numberText(tick));
    }
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(ticker);
    axis.setRange(range);
}

void drawCeiling(Plot& plot, const Roofline& roofline, const QColor& colour, Qt::Alignment side) {
    const double peak = roofline.peakOperationsPerS;
    const double right = plot.xAxis->range().upper;
    plot.addLine({peak / std::max(roofline.l2PeakBytesPerS, roofline.dramPeakBytesPerS), right}, {peak, peak},
                 QPen(colour, 1.6));
    plot.addLabel({right, peak}, qs(nameOf(roofline.precision)) + ' ' + qs(quantityText(peak, "op/s")), colour,
                  Qt::AlignRight | side)
        ->setPadding({4, 2, 4, 2});
}

void drawSlope(Plot& plot, const QString& level, double bytesPerS, double peak, Qt::PenStyle style) {
    const QPen pen(colours().dim, 1.4, style);
    const double left = plot.xAxis->range().lower;
    plot.addLine({left, peak / bytesPerS}, {left * bytesPerS, peak}, pen);
    plot.addKey(level + ' ' + qs(quantityText(bytesPerS, "B/s")), pen,
                {style == Qt::SolidLine ? QCPScatterStyle::ssCircle : QCPScatterStyle::ssSquare, QPen(colours().dim),
                 style == Qt::SolidLine ? colours().dim : colours().base, 7});
}

void drawKernel(Plot& plot, const PlottedSide& side, bool labelAbove) {
    const LaunchPerformance& launch = *side.launch;
    const double rate = operationsPerS(launch);
    double rightmost = 0;
    for (const auto& [bytes, style] :
         {std::pair{l2BytesOf(launch),
                    QCPScatterStyle(QCPScatterStyle::ssSquare, QPen(side.colour, 1.4), colours().base, 7)},
          {dramBytesOf(launch), disc(side.colour, 9)}}) {
        if (bytes <= 0)
            continue;
        const double intensity = launch.roofline.operations / bytes;
        plot.addBand(*plot.addPoints({intensity}, {rate}, style), side.timeBand, Qt::Vertical, side.colour);
        rightmost = std::max(rightmost, intensity);
    }
    if (rightmost > 0)
        plot.addLabel({rightmost, rate}, side.name, side.colour,
                      Qt::AlignLeft | (labelAbove ? Qt::AlignBottom : Qt::AlignTop))
            ->setPadding({8, 0, 0, 0});
}

QString rooflineCaption(const LaunchPerformance& launch) {
    const Roofline& roofline = launch.roofline;
    const double dramBytes = dramBytesOf(launch);
    const QString text = strong(unbroken(quantityText(operationsPerS(launch), "op/s"))) + ", " +
                         strong(escaped(unbroken(shareText(operationsPerS(launch) / roofline.peakOperationsPerS)))) +
                         " of the " + qs(nameOf(roofline.precision)) + ' ' + term("roof");
    if (dramBytes <= 0)
        return text + ", with no DRAM traffic";
    return text + ", at an " + term("intensity") + " of " + strong(numberText(roofline.operations / dramBytes)) +
           " for each byte of DRAM traffic";
}

} // namespace

RooflinePanel::RooflinePanel(Results& results) : PlotPanel("Roofline", results) {
    plot().xAxis->setLabel("operations per byte");
    plot().yAxis->setLabel("operations per second, modelled");
}

bool RooflinePanel::refresh() {
    const LaunchPerformance* shown = results().launch();
    if (!shown)
        return emptyBecause(whyNoLaunch(results()));
    if (!computes(*shown))
        return emptyBecause("This launch does no arithmetic, so it has no place on a roofline.");
    std::vector<PlottedSide> sides = sidesOf(results());
    std::erase_if(sides, [](const PlottedSide& side) { return !computes(*side.launch); });

    const Roofline& roofs = shown->roofline;
    QCPRange intensities(roofs.peakOperationsPerS / roofs.l2PeakBytesPerS,
                         roofs.peakOperationsPerS / roofs.dramPeakBytesPerS);
    QCPRange rates(roofs.peakOperationsPerS / 10, roofs.peakOperationsPerS);
    for (const PlottedSide& side : sides) {
        const LaunchPerformance& launch = *side.launch;
        rates.expand(operationsPerS(launch));
        rates.expand(launch.roofline.peakOperationsPerS);
        for (const double bytes : {dramBytesOf(launch), l2BytesOf(launch)})
            if (bytes > 0)
                intensities.expand(launch.roofline.operations / bytes);
    }
    plot().reset();
    useDecades(*plot().xAxis, {intensities.lower / 5, intensities.upper * 10}, false);
    useDecades(*plot().yAxis, {rates.lower / 3, rates.upper * 2.5}, true);
    drawSlope(plot(), "DRAM", roofs.dramPeakBytesPerS, rates.upper, Qt::SolidLine);
    drawSlope(plot(), "L2", roofs.l2PeakBytesPerS, rates.upper, Qt::DashLine);
    const Roofline& first = sides.front().launch->roofline;
    const Roofline& last = sides.back().launch->roofline;
    drawCeiling(plot(), first, colours().dim, Qt::AlignBottom);
    if (last.precision != first.precision)
        drawCeiling(plot(), last, colours().variant,
                    last.peakOperationsPerS > first.peakOperationsPerS ? Qt::AlignBottom : Qt::AlignTop);
    const bool lastIsFaster = operationsPerS(*sides.back().launch) > operationsPerS(*sides.front().launch);
    for (const PlottedSide& side : sides)
        drawKernel(plot(), side, (&side == &sides.back()) == lastIsFaster);
    return finish(dimmed(rooflineCaption(*shown)) + ' ' + modelledNote(results()));
}

} // namespace leeway::views
