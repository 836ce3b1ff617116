#include "views/plots/plot_panels.h"

#include "core/explore/bands.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/plots/error_scale.h"
#include "views/state/workbench.h"

namespace leeway::views {

namespace {

/// By the figures as they stand, so that the line through such variants only rises.
bool isOnFront(const Variant& variant, const std::vector<const Variant*>& variants) {
    const Figures& own = variant.figures;
    return own.error && std::ranges::none_of(variants, [&](const Variant* rival) {
               const Figures& other = rival->figures;
               return other.error && other.speedup >= own.speedup && other.error < own.error;
           });
}

} // namespace

TradeOffPanel::TradeOffPanel(Workbench& workbench) : VariantsPlotPanel("Trade-off", workbench) {}

QString TradeOffPanel::draw(const std::vector<const Variant*>& variants) {
    const Colours c = colours();
    std::vector<std::optional<double>> all(variants.size());
    std::ranges::transform(variants, all.begin(), [](const Variant* variant) { return variant->figures.error; });
    const ErrorScale scale(all);
    const Figures& figures = variants.front()->figures;
    QCPRange speedups(0.98, 1.02);
    for (const Variant* variant : variants) {
        const double band = speedupBandOf(variant->figures).value_or(1);
        speedups.expand({variant->figures.speedup / band, variant->figures.speedup * band});
    }
    plot().xAxis->setRange(speedups.lower - speedups.size() * 0.08, speedups.upper + speedups.size() * 0.14);
    plot().xAxis->setLabel(QString("speed-up (×), %1, %2").arg(timeBasisOf(figures), qs(figures.device)));
    plot().yAxis->setLabel("error, " + errorBasisOf(figures));
    applyTo(*plot().yAxis, scale);

    const QCPRange errors = plot().yAxis->range();
    plot().addLine({1, 1}, {errors.lower, errors.upper}, QPen(c.line, 1.2));
    QCPGraph* front = plot().addGraph();
    front->setPen(QPen(c.other, 1.2, Qt::DashLine));
    // The current variant and the baseline go first, and a later name is left out where it would cover another.
    std::vector<const Variant*> ordered = variants;
    std::ranges::stable_partition(ordered, [this](const Variant* variant) { return isCurrent(*variant); });
    std::vector<QPointF> named;
    // Among many, the whiskers and names of the outdone would hide the rest.
    constexpr std::size_t mostInFull = 40;
    QCPGraph* crowd = plot().addPoints({}, {}, ring(c.other, 5));
    for (const Variant* variant : ordered) {
        const QPointF point(variant->figures.speedup, scale.positionOf(variant->figures.error));
        const bool outdone = workbench().document().isOutdone(*variant);
        mark(*variant, point);
        if (outdone && variants.size() > mostInFull && !isCurrent(*variant)) {
            crowd->addData(point.x(), point.y());
            continue;
        }
        const QColor colour = colourOf(*variant);
        if (!outdone && isOnFront(*variant, variants))
            front->addData(point.x(), point.y());
        QCPGraph* dot = plot().addPoints({point.x()}, {point.y()}, outdone ? ring(colour, 7) : disc(colour, 9));
        if (const std::optional<double> band = speedupBandOf(variant->figures); band && !variant->plan.empty())
            plot().addBand(*dot, *band, Qt::Horizontal, colour);
        if (isCurrent(*variant))
            plot().addPoints({point.x()}, {point.y()}, ring(colour, 15))->setLayer("axes");
        dot->setLayer(isCurrent(*variant) ? "axes" : "main");
        const auto crowds = [&](const QPointF& other) {
            return std::abs(other.x() - point.x()) < plot().xAxis->range().size() * 0.04 &&
                   std::abs(other.y() - point.y()) < plot().yAxis->range().size() * 0.08;
        };
        if (std::ranges::none_of(named, crowds)) {
            plot()
                .addLabel(point, ' ' + plot().fontMetrics().elidedText(qs(variant->name), Qt::ElideRight, 70),
                          isCurrent(*variant) ? c.text : c.dim, Qt::AlignLeft | Qt::AlignBottom)
                ->setPadding({6, 0, 0, 3});
            named.push_back(point);
        }
    }
    return dimmed("Lower right is better, but whiskers across 1 mean ") + term("no clear difference") +
           dimmed(". Hollow points are ") + term("outdone") + dimmed(".");
}

} // namespace leeway::views
