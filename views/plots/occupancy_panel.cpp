#include "views/plots/plot_panels.h"

#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/plots/plot.h"
#include "views/state/results.h"

namespace leeway::views {

namespace {

void drawSteps(Plot& plot, const KernelFigures& kernel, const QPen& pen, bool filled) {
    QVector<double> registers;
    QVector<double> percent;
    double from = 0;
    // A step's edge lies between its last count and the next, so that no mark sits on a cliff.
    for (const OccupancyStep& step : kernel.occupancySteps) {
        registers << from << step.maxRegisters + 0.5;
        percent << step.fraction * 100 << step.fraction * 100;
        from = registers.back();
    }
    QCPGraph* graph = plot.addGraph();
    graph->setData(registers, percent, true);
    graph->setPen(pen);
    if (filled)
        graph->setBrush(QColor(pen.color().red(), pen.color().green(), pen.color().blue(), 22));
}

QString occupancyCaption(const KernelFigures& exact, const KernelFigures& variant) {
    const auto change = [&](const auto& text) { return "&nbsp;" + changeText(text(exact), text(variant)); };
    return QStringList{
        term("registers") + change([](const KernelFigures& k) { return QString::number(k.resources.registers); }),
        term("occupancy") + change([](const KernelFigures& k) { return occupancyText(k.occupancy); }),
        term("limited by") + change([](const KernelFigures& k) { return qs(nameOf(k.occupancy.limitedBy)); }),
        term("spill") + change([](const KernelFigures& k) { return QString::number(k.resources.spillStoreBytes); }) +
            "<b>&nbsp;B</b>"}
        .join("&nbsp;&nbsp; ");
}

} // namespace

OccupancyPanel::OccupancyPanel(Results& results) : PlotPanel("Occupancy", results) {
    const auto ticks = [](double step) {
        auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
        ticker->setTickStep(step);
        ticker->setScaleStrategy(QCPAxisTickerFixed::ssNone);
        return ticker;
    };
    plot().xAxis->setTicker(ticks(32));
    plot().yAxis->setTicker(ticks(25));
    plot().yAxis->setLabel("occupancy (%)");
    plot().yAxis->setRange(0, 118);
}

bool OccupancyPanel::refresh() {
    const KernelFigures* variant = results().figuresIn(results().variant());
    const KernelFigures* exact = results().figuresIn(results().exact());
    if (!variant)
        return false;
    exact = exact ? exact : variant;
    const Colours c = colours();
    plot().reset();
    const auto sameStep = [](const OccupancyStep& a, const OccupancyStep& b) {
        return a.maxRegisters == b.maxRegisters && a.fraction == b.fraction;
    };
    drawSteps(plot(), *exact, QPen(blend(c.base, c.text, 0.5), 1.4), true);
    if (!std::ranges::equal(exact->occupancySteps, variant->occupancySteps, sameStep))
        drawSteps(plot(), *variant, QPen(c.variant, 1.4, Qt::DashLine), false);

    const auto pointOf = [](const KernelFigures& k) {
        return QPointF(k.resources.registers, k.occupancy.fraction * 100);
    };
    const QPointF before = pointOf(*exact);
    const QPointF after = pointOf(*variant);
    const bool variantLeft = results().hasChoices() && after.x() <= before.x();
    const auto sideOf = [](bool left) {
        return left ? Qt::AlignRight | Qt::AlignTop : Qt::AlignLeft | Qt::AlignBottom;
    };
    plot().addPoints({before.x()}, {before.y()}, ring(c.exact, 12));
    plot().addLabel(before, "exact", c.text, sideOf(results().hasChoices() && !variantLeft));
    if (results().hasChoices()) {
        plot().addPoints({after.x()}, {after.y()}, disc(c.variant, 8));
        plot().addLabel(after, "variant", c.variant, sideOf(variantLeft));
    }
    plot().xAxis->setRange(0, std::clamp(std::max(before.x(), after.x()) * 1.6, 132.0, 260.0));
    plot().xAxis->setLabel(QString("registers per thread (%1, %2 threads per block)")
                               .arg(qs(results().variant()->figures.device), QString::number(variant->blockThreads)));
    return finish(occupancyCaption(*exact, *variant));
}

} // namespace leeway::views
