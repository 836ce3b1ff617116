#include "views/plots/plot_panels.h"

#include "core/advice/units.h"
#include "core/explore/bands.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/plots/plot.h"
#include "views/state/results.h"

namespace leeway::views {

namespace {

constexpr std::ptrdiff_t mostBars = 8;

QString countText(std::uint64_t count) {
    return unbroken(quantityText(static_cast<double>(count)));
}

QCPRange likelyRangeOf(const Figures& figures) {
    const auto [least, most] = likelyMsOf(figures);
    return {least, most};
}

std::optional<double> modelledMsBeside(const Figures& figures) {
    return figures.time.basis == TimeBasis::Measured && figures.model ? std::optional(figures.model->ms) : std::nullopt;
}

QString barLabel(const Variant& variant) {
    QStringList words{timeText(variant.figures.time.ms)};
    if (const std::optional<EnergyFigure> energy = energyOf(variant.figures))
        words << unbroken(quantityText(energy->joules, "J")) +
                     (energy->basis == variant.figures.time.basis ? "" : " modelled");
    if (!variant.plan.empty())
        words << (verdictOf(variant.figures) == Verdict::Unclear ? "unclear" : speedupText(variant.figures.speedup));
    return words.join("  ");
}

QString timeCaption(const Figures& exact, const Figures& variant) {
    QStringList parts;
    if (!variant.time.bound.empty())
        parts << dimmed("bound&nbsp;by ") + changeText(escaped(qs(exact.time.bound)), escaped(qs(variant.time.bound)));
    if (variant.time.spreadMs)
        parts << dimmed("Medians; the whiskers span the interquartile range.");
    else
        parts << (variant.model ? dimmed("whiskers:&nbsp;") + term("error band") : term("no error band"));
    if (variant.conversion)
        parts << dimmed("not&nbsp;in&nbsp;the&nbsp;bar:&nbsp;one-off&nbsp;conversion ") +
                     timeText(variant.conversion->ms) + dimmed("&nbsp;(modelled)");
    if (exact.counters && variant.counters) {
        const auto add = [&](const QString& name, std::uint64_t before, std::uint64_t after) {
            if (before + after > 0)
                parts << term(name, name + 's') + "&nbsp;" + changeText(countText(before), countText(after));
        };
        add("warp instruction", exact.counters->warpInstructions, variant.counters->warpInstructions);
        add("sector", exact.counters->globalSectors(), variant.counters->globalSectors());
        add("bank conflict", exact.counters->bankConflicts, variant.counters->bankConflicts);
        if (!variant.time.params.empty())
            parts << term("quality size", "(at the quality size)");
    }
    return parts.join("&nbsp;&nbsp; ");
}

QString timeAxisLabel(const Figures& figures, const QString& unit) {
    constexpr int longestParams = 32;
    QString params;
    for (const auto& [name, value] : figures.time.params)
        params += ", " + qs(name) + '=' + numberText(value, 9);
    return QString("time (%1), %2, %3").arg(unit, timeBasisOf(figures), qs(figures.device)) +
           (params.size() > longestParams ? ", at the [timing] size" : params);
}

} // namespace

TimePanel::TimePanel(Workbench& workbench) : VariantsPlotPanel("Time", workbench) {
    plot().yAxis->setRangeReversed(true);
    plot().yAxis->grid()->setVisible(false);
}

QString TimePanel::draw(const std::vector<const Variant*>& variants) {
    const auto current = std::ranges::find_if(variants, [this](const Variant* variant) { return isCurrent(*variant); });
    const Figures& figures = (current == variants.end() ? variants.front() : *current)->figures;
    // Of many, the first, the current one and the newest.
    std::vector<const Variant*> shown;
    for (auto each = variants.begin(); each != variants.end(); ++each)
        if (each == variants.begin() || each == current || variants.end() - each < mostBars)
            shown.push_back(*each);

    double longest = 1e-9;
    int labelWidth = 0;
    for (const Variant* variant : shown) {
        longest =
            std::max({longest, likelyRangeOf(variant->figures).upper, modelledMsBeside(variant->figures).value_or(0)});
        labelWidth = std::max(labelWidth, plot().fontMetrics().horizontalAdvance(barLabel(*variant)));
    }
    const double perMs = longest < 1 ? 1e3 : 1;
    const Colours c = colours();
    const QCPScatterStyle modelMark(QCPScatterStyle::ssDiamond, c.text, c.base, 8);
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    for (int row = 0; row < std::ssize(shown); ++row) {
        const Variant& variant = *shown[row];
        const TimeFigure& time = variant.figures.time;
        auto* bar = new QCPBars(plot().yAxis, plot().xAxis);
        bar->addData(row, time.ms * perMs);
        bar->setWidth(0.62);
        bar->setPen(Qt::NoPen);
        bar->setBrush(colourOf(variant));
        const QCPRange likely = likelyRangeOf(variant.figures);
        if (likely.size() > 0) {
            auto* whiskers = new QCPErrorBars(plot().yAxis, plot().xAxis);
            whiskers->setDataPlottable(bar);
            whiskers->addData((time.ms - likely.lower) * perMs, (likely.upper - time.ms) * perMs);
            whiskers->setSymbolGap(0);
            whiskers->setWhiskerWidth(6);
            whiskers->setPen(c.text);
        }
        const std::optional<double> modelled = modelledMsBeside(variant.figures);
        if (modelled)
            plot().addPoints({*modelled * perMs}, {static_cast<double>(row)}, modelMark);
        plot().addLabel({std::max(likely.upper, modelled.value_or(0)) * perMs, static_cast<double>(row)},
                        barLabel(variant), isCurrent(variant) ? c.text : c.dim, Qt::AlignLeft | Qt::AlignVCenter);
        names->addTick(row, plot().fontMetrics().elidedText(qs(variant.name), Qt::ElideRight, 90));
        mark(variant, {time.ms * perMs / 2, static_cast<double>(row)});
    }
    plot().yAxis->setTicker(names);
    plot().yAxis->setRange(-0.6, std::max<double>(shown.size(), 4) - 0.4);
    const double labelShare = std::min((labelWidth + 10.0) / std::max(width() - 70, 1), 0.6);
    plot().xAxis->setRange(0, longest * perMs / (1 - labelShare));
    if (modelledMsBeside(figures))
        plot().addKey("modelled", Qt::NoPen, modelMark);
    plot().xAxis->setLabel(timeAxisLabel(figures, longest < 1 ? "µs" : "ms"));
    QString caption = timeCaption(variants.front()->figures, figures);
    if (shown.size() < variants.size())
        caption += dimmed(" &nbsp; Not shown: " + counted(variants.size() - shown.size(), "older variant") + '.');
    return caption;
}

double TimePanel::distanceOf(const QPointF& offset) const {
    return std::abs(offset.y());
}

} // namespace leeway::views
