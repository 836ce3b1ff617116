#include "views/errors/error_plots.h"

#include "core/explore/errors/rescore.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/plots/plot.h"

#include <QComboBox>

#include <cmath>
#include <limits>

namespace leeway::views {

namespace {

constexpr const char* noErrorYet = "There is no error to show. Switch on a technique in Sites, or choose “vs fp64” "
                                   "above to see the exact kernel's own rounding error.";

QComboBox* namePicker(const char* name, const QString& tip) {
    auto* picker = new QComboBox;
    picker->setObjectName(name);
    picker->setToolTip(tip);
    picker->setFont(smallFont());
    picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    return picker;
}

/// Lists the keys of a map that is not empty, and gives the chosen entry.
const auto& offerNames(QComboBox& picker, const auto& named) {
    const QString current = picker.currentText();
    picker.clear();
    for (const auto& [name, value] : named)
        picker.addItem(qs(name));
    picker.setCurrentText(current);
    picker.setVisible(named.size() > 1);
    return *std::next(named.begin(), picker.currentIndex());
}

QString basisText(Reference reference, const Figures& figures) {
    return dimmed(qs(againstText(reference)) + " (") + term(errorBasisOf(figures)) + dimmed(")");
}

/// Ticks at the powers of ten, on an axis that holds their exponents.
void tickDecades(QCPAxis& axis, double least, double most, int mostTicks) {
    const auto ticks = QSharedPointer<QCPAxisTickerText>::create();
    const int step = std::max(1, qCeil((most - least) / mostTicks));
    for (int exponent = qCeil(least); exponent <= most; exponent += step)
        ticks->addTick(exponent, exponent >= -2 && exponent <= 3 ? numberText(std::pow(10.0, exponent), 4)
                                                                 : QString("1e%1").arg(exponent));
    axis.setTicker(ticks);
    axis.setRange(least, most);
}

} // namespace

HistogramPanel::HistogramPanel(Results& results)
    : PlotPanel("Histogram", results), m_outputs(namePicker("histogramPicker", "The output on show")) {
    followScored();
    addControl(*m_outputs);
    connect(m_outputs, &QComboBox::activated, this, &Panel::invalidate);
}

bool HistogramPanel::refresh() {
    m_thread.stop();
    const SharedVariant variant = results().scored();
    if (!variant || variant->outputs.empty())
        return false;
    if (variant->figures.outputs.empty())
        return emptyBecause(noErrorYet);
    const auto& [name, quality] = offerNames(*m_outputs, variant->figures.outputs);
    m_thread.start(
        [this, yardstick = quality.yardstick, output = variant->outputs.at(name)](const TaskThread::Context& context) {
            context.answer([this, histogram = histogramOf(*yardstick, output), yardstick] {
                draw(histogram, yardstick->reference);
            });
        });
    return true;
}

void HistogramPanel::draw(const ErrorHistogram& histogram, Reference reference) {
    constexpr double binWidth = 1.0 / ErrorHistogram::binsPerDecade;
    constexpr double ground = -0.3; ///< So that a single element has a bar.
    const Colours c = colours();
    plot().reset();
    std::uint64_t tallest = 1;
    QStringList parts;
    const auto addShare = [&](const QString& title, std::uint64_t count) {
        const double share = static_cast<double>(count) / std::max<double>(histogram.total(), 1);
        parts << dimmed(title + "&nbsp;") +
                     strong(count > 0 && share < 1e-4 ? "under " + percentText(1e-4) : percentText(share));
    };
    addShare("exact", histogram.exact);
    for (const bool high : {false, true}) {
        auto* bars = new QCPBars(plot().xAxis, plot().yAxis);
        bars->setPen(Qt::NoPen);
        bars->setBrush(high ? c.error : c.variant);
        bars->setWidth(0.42 * binWidth);
        bars->setBaseValue(ground);
        std::uint64_t total = 0;
        for (const ErrorHistogram::Bin& bin : histogram.bins) {
            const std::uint64_t count = high ? bin.tooHigh : bin.tooLow;
            if (count > 0)
                bars->addData(std::log10(bin.to) - (high ? 0.29 : 0.71) * binWidth, std::log10(count) - ground);
            tallest = std::max(tallest, count);
            total += count;
        }
        plot().addKey(high ? "too high" : "too low", Qt::NoPen,
                      {QCPScatterStyle::ssSquare, Qt::NoPen, bars->brush(), 9});
        addShare(high ? "too&nbsp;high" : "too&nbsp;low", total);
    }
    const auto& bins = histogram.bins;
    const double least = bins.empty() ? -3 : std::floor(std::log10(bins.front().to) - binWidth + 1e-9);
    const double most =
        bins.empty() ? 0 : std::ceil(std::log10(std::min(bins.back().to, std::numeric_limits<double>::max())) - 1e-9);
    tickDecades(*plot().xAxis, least, most, 6);
    tickDecades(*plot().yAxis, ground, std::max(std::log10(tallest) + 0.2, 1.2), 6);
    plot().xAxis->setLabel(bins.empty() || bins.front().from > 0
                               ? "|error|, in the output's units"
                               : "|error|, in the output's units; the first bars hold all below");
    plot().yAxis->setLabel("elements");
    if (bins.empty())
        plot().addLabel({-1.5, 0.5}, "No finite element differs.", c.dim, Qt::AlignCenter);
    parts << term("non-finite", "NaN\u00a0or\u00a0inf") + "&nbsp;" + strong(QString::number(histogram.nonFinite));
    finish(parts.join("&nbsp;&nbsp; ") + "&nbsp;&nbsp; " +
           (results().scored() ? basisText(reference, results().scored()->figures) : ""));
}

IterationsPanel::IterationsPanel(Workbench& workbench)
    : PlotPanel("Iterations", workbench.results()), m_workbench(workbench),
      m_buffers(namePicker("iterationsPicker", "The buffer on show")), m_enquiry(workbench, [this] { invalidate(); }) {
    addControl(*m_buffers);
    connect(m_buffers, &QComboBox::activated, this, &Panel::invalidate);
    connect(&workbench, &Workbench::opened, this, [this] {
        m_growth.reset();
        invalidate();
    });
    connect(&workbench, &Workbench::statusChanged, this, [this] {
        if (isEmpty() && !m_growth && !m_enquiry.isOpen() && m_workbench.isStopped())
            invalidate();
    });
}

bool IterationsPanel::refresh() {
    const SharedVariant variant = results().variant();
    if (!variant || variant->outputs.empty())
        return false;
    if (std::exchange(m_plan, variant->plan) != variant->plan) {
        m_growth.reset();
        m_enquiry.withdraw();
    }
    if (variant->figures.outputs.empty())
        return emptyBecause(noErrorYet);
    if (m_growth)
        return *m_growth ? draw(**m_growth) : emptyBecause(sentence(m_growth->error().message));
    if (!m_enquiry.isOpen()) {
        const auto work = [plan = m_plan](Explorer& explorer, const Control& control) {
            return errorGrowthOf(explorer.parts(), plan, control);
        };
        m_enquiry.ask<ErrorGrowth>(work, [this](Result<ErrorGrowth> growth) {
            m_growth = std::move(growth);
            invalidate();
        });
    }
    return m_enquiry.isOpen() && emptyBecause("Running each side once more…");
}

void IterationsPanel::hideEvent(QHideEvent*) {
    m_enquiry.withdraw();
    invalidate();
}

bool IterationsPanel::draw(const ErrorGrowth& growth) {
    if (growth.curves.empty())
        return emptyBecause(growth.after.empty() ? "No step of this workload is repeated a known number of times."
                                                 : "The repeated steps change no buffer.");
    const auto& [name, curve] = offerNames(*m_buffers, growth.curves);
    const bool isAbsolute = curve.metric == Metric::MeanAbs || curve.metric == Metric::MaxAbs;
    plot().reset();
    drawErrors(growth, curve.baseline, isAbsolute ? 1 : 100, true);
    drawErrors(growth, curve.variant, isAbsolute ? 1 : 100, false);
    const auto ticks = QSharedPointer<QCPAxisTickerFixed>::create();
    ticks->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    plot().xAxis->setTicker(ticks);
    plot().xAxis->setRange(0, 1.02 * static_cast<double>(growth.iterations));
    plot().xAxis->setLabel("iteration");
    plot().yAxis->setRange(0, 0);
    plot().yAxis->rescale();
    plot().yAxis->setRange(0, 1.08 * plot().yAxis->range().upper);
    plot().yAxis->setLabel(qs(nameOf(curve.metric)) + (isAbsolute ? "" : " (%)"));

    const ErrorGrowth::Errors& errors = curve.variant.empty() ? curve.baseline : curve.variant;
    const auto after = [&, metric = curve.metric](const ErrorGrowth::Errors& side, std::size_t point) {
        return strong(side[point] ? metricText(metric, *side[point]) : "not&nbsp;finite") +
               dimmed(QString("&nbsp;after&nbsp;%1").arg(growth.after[point]));
    };
    QString caption =
        escaped(qs(name)) + dimmed(": ") + after(errors, 0) + dimmed(", ") + after(errors, errors.size() - 1);
    // Beside a variant's, its line mostly lies on the axis.
    if (!curve.variant.empty() && !curve.baseline.empty())
        caption += dimmed("; exact: ") + after(curve.baseline, errors.size() - 1);
    return finish(caption + "&nbsp;&nbsp; " + basisText(growth.reference, results().variant()->figures));
}

void IterationsPanel::drawErrors(const ErrorGrowth& growth, const ErrorGrowth::Errors& errors, double scale,
                                 bool isBaseline) {
    if (errors.empty())
        return;
    QVector<double> iterations;
    QVector<double> values;
    QVector<double> nonFinite;
    for (std::size_t point = 0; point < errors.size(); ++point) {
        iterations << static_cast<double>(growth.after[point]);
        values << scale * errors[point].value_or(NAN);
        if (!errors[point])
            nonFinite << iterations.back();
    }
    const QColor colour = isBaseline ? colours().exact : colours().variant;
    plot().addLine(iterations, values, QPen(colour, 1.6))->setScatterStyle(disc(colour, 4));
    plot().addKey(isBaseline ? "exact" : "variant", QPen(colour, 1.6));
    if (nonFinite.isEmpty())
        return;
    plot().addPoints(nonFinite, QVector<double>(nonFinite.size()), disc(colours().nonFinite, 7));
    plot().addKey("NaN or inf", Qt::NoPen, disc(colours().nonFinite, 7));
}

} // namespace leeway::views
