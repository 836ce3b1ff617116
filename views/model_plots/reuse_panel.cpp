#include "views/model_plots/model_plots.h"

#include "core/advice/units.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/model_plots/sides.h"
#include "views/performance/launch_text.h"
#include "views/plots/plot.h"
#include "views/state/results.h"

#include <numeric>

namespace leeway::views {

namespace {

using CacheLevel = CacheTraffic MemoryTraffic::*;

constexpr double lineBytes = 128;
constexpr double sectorBytes = 32;
/// Between the last distance and the bar of first uses.
constexpr int firstUseGap = 2;

/// Where a distance lies on the axis: bar i holds those up to its right edge.
double positionOfDistance(double bytes) {
    return std::log2(std::max(bytes, lineBytes) / lineBytes) + 1.5;
}

double reusedSectorsOf(const CacheTraffic& cache) {
    return std::reduce(cache.reuse.begin(), cache.reuse.end());
}

double sectorsOf(const CacheTraffic& cache) {
    return std::max({cache.readBytes / sectorBytes, reusedSectorsOf(cache), 1e-9});
}

/// Returns the tallest bar's height.
double drawReuseBars(QCPAxisRect& axes, const CacheTraffic& cache, int firstUse, double offset, double width,
                     const QColor& colour) {
    auto* bars = new QCPBars(axes.axis(QCPAxis::atBottom), axes.axis(QCPAxis::atLeft));
    bars->setWidth(width);
    bars->setPen(Qt::NoPen);
    bars->setBrush(colour);
    for (int bar = 0; bar < std::ssize(cache.reuse); ++bar)
        if (cache.reuse[bar] > 0)
            bars->addData(bar + offset, 100 * cache.reuse[bar] / sectorsOf(cache));
    bars->addData(firstUse + offset, cache.readBytes > 0 ? 100 * (1 - reusedSectorsOf(cache) / sectorsOf(cache)) : 0);
    bool found = false;
    return bars->getValueRange(found).upper;
}

void markCapacity(Plot& plot, QCPAxisRect& axes, const QString& level, double bytes, int firstUse) {
    const Colours c = colours();
    const double edge = positionOfDistance(bytes);
    const double top = axes.axis(QCPAxis::atLeft)->range().upper;
    QCPGraph* beyond = plot.addLine({edge, firstUse + 1.0}, {top, top}, Qt::NoPen, &axes);
    beyond->setBrush(blend(c.base, c.error, 0.07));
    beyond->setLayer("background");
    plot.addLine({edge, edge}, {0, top}, QPen(c.error, 1.2, Qt::DashLine), &axes);
    plot.addLabel({edge, top}, level + " holds " + qs(capacityText(bytes)), c.error, Qt::AlignRight | Qt::AlignTop,
                  &axes)
        ->setPadding({0, 0, 5, 0});
}

QString reuseCaption(const MemoryTraffic& memory) {
    const auto beyond = [](const CacheTraffic& cache) {
        double sectors = 0;
        for (int bar = 0; bar < std::ssize(cache.reuse); ++bar)
            sectors += bar > positionOfDistance(cache.capacityBytes) ? cache.reuse[bar] : 0;
        return strong(escaped(unbroken(shareText(sectors / sectorsOf(cache)))));
    };
    return beyond(memory.l1) + " of " + term("L1") + "'s reads and " + beyond(memory.l2) + " of " + term("L2") +
           "'s have a " + term("reuse distance") + " beyond what it holds ";
}

} // namespace

ReusePanel::ReusePanel(Results& results) : PlotPanel("Reuse", results) {}

bool ReusePanel::refresh() {
    const LaunchPerformance* shown = results().launch();
    if (!shown)
        return emptyBecause(whyNoLaunch(results()));
    if (shown->memory.l1.readBytes + shown->memory.l2.readBytes <= 0)
        return emptyBecause("This launch reads no global memory.");
    const std::vector<PlottedSide> sides = sidesOf(results());
    int lastBar = qCeil(positionOfDistance(shown->memory.l2.capacityBytes)) + 1;
    for (const PlottedSide& side : sides)
        for (const CacheLevel level : {&MemoryTraffic::l1, &MemoryTraffic::l2})
            for (int bar = lastBar; bar < std::ssize((side.launch->memory.*level).reuse); ++bar)
                lastBar = (side.launch->memory.*level).reuse[bar] > 0 ? bar : lastBar;
    const int firstUse = lastBar + firstUseGap;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    ticker->addTick(0, "0");
    for (std::uint64_t bytes = 1024; positionOfDistance(bytes) < lastBar - 1; bytes *= 32)
        ticker->addTick(positionOfDistance(bytes), qs(capacityText(bytes)));
    ticker->addTick(firstUse, "first use");

    const std::vector<QCPAxisRect*> grid = plot().resetToGrid(2, 1, 1.15);
    const double width = 0.84 / static_cast<double>(sides.size());
    for (const auto& [axes, name, level] :
         {std::tuple{grid[0], QString("L1"), &MemoryTraffic::l1}, {grid[1], "L2", &MemoryTraffic::l2}}) {
        double tallest = 1;
        double offset = width / 2 - 0.42;
        for (const PlottedSide& side : sides) {
            tallest = std::max(tallest,
                               drawReuseBars(*axes, side.launch->memory.*level, firstUse, offset, width, side.colour));
            offset += width;
        }
        axes->axis(QCPAxis::atBottom)->setTicker(ticker);
        axes->axis(QCPAxis::atBottom)->setRange(-0.8, firstUse + 1);
        axes->axis(QCPAxis::atLeft)->setRange(0, tallest * 1.25);
        axes->axis(QCPAxis::atLeft)->ticker()->setTickCount(3);
        axes->axis(QCPAxis::atLeft)->setLabel(name + " reads (%)");
        markCapacity(plot(), *axes, name, (shown->memory.*level).capacityBytes, firstUse);
    }
    grid[1]->axis(QCPAxis::atBottom)->setLabel("reuse distance (bytes of other lines in between), modelled");
    if (sides.size() > 1)
        for (const PlottedSide& side : sides)
            plot().addKey(side.name, Qt::NoPen, {QCPScatterStyle::ssSquare, side.colour, side.colour, 8});
    return finish(dimmed(reuseCaption(shown->memory)) + modelledNote(results()));
}

} // namespace leeway::views
