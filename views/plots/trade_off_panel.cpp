#include "views/plots/plot_panels.h"

#include "core/explore/bands.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/plots/plot.h"
#include "views/state/workbench.h"

namespace leeway::views {

namespace {

/// A logarithmic axis with a place below it for no error, and one above it for an error that is not finite.
class ErrorScale {
public:
    explicit ErrorScale(const std::vector<const Variant*>& variants) {
        double least = INFINITY;
        double most = 0;
        for (const Variant* variant : variants) {
            const double error = variant->figures.error.value_or(INFINITY);
            m_hasNonFinite = m_hasNonFinite || !std::isfinite(error);
            if (error > 0 && std::isfinite(error)) {
                least = std::min(least, error);
                most = std::max(most, error);
            }
        }
        if (most > 0) {
            m_lowest = qFloor(std::log10(least));
            m_highest = qCeil(std::log10(most));
        }
        m_step = (m_highest - m_lowest) / 5 + 1;
    }

    [[nodiscard]] double positionOf(std::optional<double> error) const {
        return !error || !std::isfinite(*error) ? m_highest + m_step
               : *error > 0                     ? std::log10(*error)
                                                : m_lowest - m_step;
    }

    void applyTo(QCPAxis& axis) const {
        const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
        ticker->addTick(positionOf(0.0), "0");
        for (int decade = m_lowest; decade <= m_highest; decade += m_step)
            ticker->addTick(decade, percentText(std::pow(10.0, decade)));
        if (m_hasNonFinite)
            ticker->addTick(positionOf({}), "NaN");
        axis.setTicker(ticker);
        axis.setRange(positionOf(0.0) - 0.4 * m_step, (m_hasNonFinite ? positionOf({}) : m_highest) + 0.4 * m_step);
    }

private:
    int m_lowest = -3;
    int m_highest = -1;
    int m_step = 1;
    bool m_hasNonFinite = false;
};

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
    const ErrorScale scale(variants);
    const Figures& figures = variants.front()->figures;
    QCPRange speedups(0.98, 1.02);
    for (const Variant* variant : variants) {
        const double band = speedupBandOf(variant->figures).value_or(1);
        speedups.expand({variant->figures.speedup / band, variant->figures.speedup * band});
    }
    plot().xAxis->setRange(speedups.lower - speedups.size() * 0.08, speedups.upper + speedups.size() * 0.14);
    plot().xAxis->setLabel(QString("speed-up (×), %1, %2").arg(timeBasisOf(figures), qs(figures.device)));
    plot().yAxis->setLabel("error, " + errorBasisOf(figures));
    scale.applyTo(*plot().yAxis);

    const QCPRange errors = plot().yAxis->range();
    plot().addLine({1, 1}, {errors.lower, errors.upper}, QPen(c.line, 1.2));
    QCPGraph* front = plot().addGraph();
    front->setPen(QPen(c.other, 1.2, Qt::DashLine));
    // The current variant and the baseline go first, and a later name is left out where it would cover another.
    std::vector<const Variant*> ordered = variants;
    std::ranges::stable_partition(ordered, [this](const Variant* variant) { return isCurrent(*variant); });
    std::vector<QPointF> named;
    for (const Variant* variant : ordered) {
        const QPointF point(variant->figures.speedup, scale.positionOf(variant->figures.error));
        const bool outdone = workbench().document().isOutdone(*variant);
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
        mark(*variant, point);
    }
    return dimmed("Lower right is better, but whiskers across 1 mean ") + term("no clear difference") +
           dimmed(". Hollow points are ") + term("outdone") + dimmed(".");
}

} // namespace leeway::views
