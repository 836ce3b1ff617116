#include "views/model_plots/model_plots.h"

#include "views/common/colour_map.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/performance/launch_text.h"
#include "views/plots/plot.h"
#include "views/state/results.h"

#include <QComboBox>
#include <QToolTip>

namespace leeway::views {

namespace {

enum Scope { CardScope, MapScope, FirstSmScope };

struct Quantity {
    const char* name;
    double MonitorSample::* field;
    double scale;
};

constexpr std::array<Quantity, 5> quantities{{
    {"instructions per cycle", &MonitorSample::instructionsPerCycle, 1},
    {"L1 hit rate (%)", &MonitorSample::l1HitRate, 100},
    {"L2 hit rate (%)", &MonitorSample::l2HitRate, 100},
    {"DRAM traffic (GB/s)", &MonitorSample::dramGbPerS, 1},
    {"power (W)", &MonitorSample::watts, 1},
}};

constexpr int mapColumns = 240;

const std::vector<MonitorSample>& samplesOf(const LaunchPerformance& launch, std::optional<int> sm) {
    return sm && *sm < std::ssize(launch.sms) ? launch.sms[*sm] : launch.card;
}

MonitorSample sampleAt(const std::vector<MonitorSample>& samples, double ms) {
    const auto after = std::ranges::upper_bound(samples, ms, {}, &MonitorSample::startMs);
    return after == samples.begin() ? MonitorSample{} : *(after - 1);
}

QString powerText(const PowerByPart& power) {
    const auto watts = [](double value) { return numberText(std::round(value)); };
    return term("power") + "&nbsp;<b>" +
           watts(power.staticWatts + power.coreWatts + power.cacheWatts + power.dramWatts) + "&nbsp;W</b>" +
           dimmed(QString(": static&nbsp;%1, cores&nbsp;%2, caches&nbsp;%3, DRAM&nbsp;%4")
                      .arg(watts(power.staticWatts), watts(power.coreWatts), watts(power.cacheWatts),
                           watts(power.dramWatts)));
}

QString timeLabel(double perMs) {
    return QString("time in the launch (%1)").arg(perMs > 1 ? "µs" : "ms");
}

} // namespace

MonitorPanel::MonitorPanel(Results& results)
    : PlotPanel("Monitor", results), m_scope(new QComboBox), m_quantity(new QComboBox) {
    m_scope->setObjectName("monitorScope");
    m_scope->setToolTip(plainTip("The whole card, all its SMs side by side, or one of them.\n" + explain("SM")));
    m_quantity->setObjectName("monitorQuantity");
    m_quantity->setToolTip("What the map's colours stand for");
    for (const Quantity& quantity : quantities)
        m_quantity->addItem(quantity.name);
    for (QComboBox* picker : {m_quantity, m_scope}) {
        picker->setFont(smallFont());
        picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        addControl(*picker);
        connect(picker, &QComboBox::activated, this, &Panel::invalidate);
    }
    connect(&plot(), &Plot::mouseMove, this, [this](QMouseEvent* event) {
        QToolTip::showText(event->globalPosition().toPoint(), readoutAt(event->position()), &plot());
    });
    connect(&plot(), &Plot::mouseRelease, this, [this](QMouseEvent* event) {
        if (m_scope->currentIndex() != MapScope || event->button() != Qt::LeftButton)
            return;
        if (const std::optional<int> sm = smAt(event->position())) {
            m_scope->setCurrentIndex(FirstSmScope + *sm);
            // Not while the plot is still handing the click to the axes that a refresh deletes.
            QMetaObject::invokeMethod(this, &Panel::invalidate, Qt::QueuedConnection);
        }
    });
}

bool MonitorPanel::refresh() {
    const LaunchPerformance* launch = results().launch();
    if (!launch)
        return emptyBecause(whyNoLaunch(results()));
    if (launch->card.empty() || launch->sms.empty())
        return emptyBecause("The model has no course over time for this launch.");
    listScopes(static_cast<int>(launch->sms.size()));
    const bool map = m_scope->currentIndex() == MapScope;
    m_quantity->setVisible(map);
    m_perMs = launch->ms < 1 ? 1e3 : 1;
    const LaunchPerformance* exact = launchToCompare(results());
    if (map) {
        drawMap(*launch);
        return finish(dimmed("Click an ") + term("SM") + dimmed(" for its curves ") + modelledNote(results()));
    }
    drawCurves(*launch, exact);
    return finish(powerText(launch->power) + dimmed(" (") + term("modelled") +
                  bandTerm(results().onSide()->performance->prediction.energyBand) + dimmed(")"));
}

void MonitorPanel::listScopes(int smCount) {
    if (m_scope->count() == FirstSmScope + smCount)
        return;
    m_scope->clear();
    m_scope->addItems({"Card", "All SMs"});
    for (int sm = 0; sm < smCount; ++sm)
        m_scope->addItem(QString("SM %1").arg(sm));
}

void MonitorPanel::drawCurves(const LaunchPerformance& launch, const LaunchPerformance* exact) {
    const Colours c = colours();
    const std::vector<QCPAxisRect*> grid = plot().resetToGrid(2, 2, 1.35);
    const std::array axesOf{grid[0], grid[1], grid[1], grid[2], grid[3]};
    const std::array titles{smAt({}) ? "instructions per cycle" : "instructions per cycle, mean SM",
                            "hit rate (%): L1, L2 dashed", quantities[3].name, quantities[4].name};
    std::map<QCPAxisRect*, double> highest;
    const auto draw = [&](const LaunchPerformance& drawn, const QColor& colour) {
        for (std::size_t index = 0; index < quantities.size(); ++index) {
            QVector<double> times;
            QVector<double> values;
            for (const MonitorSample& sample : samplesOf(drawn, smAt({}))) {
                times << sample.startMs * m_perMs;
                values << sample.*quantities[index].field * quantities[index].scale;
                highest[axesOf[index]] = std::max(highest[axesOf[index]], values.back());
            }
            const bool dashed = quantities[index].field == &MonitorSample::l2HitRate;
            plot()
                .addLine(times << drawn.ms * m_perMs, values << values.value(values.size() - 1),
                         QPen(colour, 1.5, dashed ? Qt::DashLine : Qt::SolidLine), axesOf[index])
                ->setLineStyle(QCPGraph::lsStepLeft);
        }
    };
    if (exact) {
        draw(*exact, blend(c.base, c.exact, 0.7));
        plot().addKey("exact", QPen(blend(c.base, c.exact, 0.7), 1.5));
        plot().addKey("variant", QPen(c.variant, 1.5));
    }
    draw(launch, results().showsVariant() ? c.variant : c.exact);

    highest[grid[1]] = 100;
    for (std::size_t index = 0; index < grid.size(); ++index) {
        QCPAxis& time = *grid[index]->axis(QCPAxis::atBottom);
        QCPAxis& value = *grid[index]->axis(QCPAxis::atLeft);
        time.setRange(0, std::max(launch.ms, exact ? exact->ms : 0) * m_perMs);
        time.ticker()->setTickCount(4);
        time.setTickLabels(index >= 2);
        time.setLabel(index >= 2 ? timeLabel(m_perMs) : "");
        value.setRange(0, highest[grid[index]] > 0 ? highest[grid[index]] * 1.1 : 1);
        value.setLabel({});
        value.ticker()->setTickCount(2);
        plot().addTitle(*grid[index], titles[index]);
    }
}

void MonitorPanel::drawMap(const LaunchPerformance& launch) {
    plot().resetToGrid(1, 1);
    const Quantity& quantity = quantities[m_quantity->currentIndex()];
    const int smCount = static_cast<int>(launch.sms.size());
    const double columnMs = launch.ms / mapColumns;
    auto* map = new QCPColorMap(plot().xAxis, plot().yAxis);
    map->data()->setSize(mapColumns, smCount);
    map->data()->setRange({columnMs / 2 * m_perMs, (launch.ms - columnMs / 2) * m_perMs}, {0, smCount - 1.0});
    double most = 0;
    for (int sm = 0; sm < smCount; ++sm) {
        for (int column = 0; column < mapColumns; ++column) {
            const double value = sampleAt(launch.sms[sm], (column + 0.5) * columnMs).*quantity.field * quantity.scale;
            map->data()->setCell(column, sm, value);
            most = std::max(most, value);
        }
    }
    QCPColorGradient gradient;
    for (std::size_t level = 0; level < magma().size(); ++level)
        gradient.setColorStopAt(static_cast<double>(level) / (magma().size() - 1), magma()[level]);
    map->setColorScale(&plot().addColourScale(quantity.name));
    map->setGradient(gradient);
    map->setDataRange({0, most > 0 ? most : 1});
    map->setInterpolate(false);
    plot().xAxis->setRange(0, launch.ms * m_perMs);
    plot().xAxis->setTickLabels(true);
    plot().xAxis->setLabel(timeLabel(m_perMs));
    plot().yAxis->setRange(-0.5, smCount - 0.5);
    plot().yAxis->ticker()->setTickCount(4);
    plot().yAxis->setLabel("SM");
}

std::optional<int> MonitorPanel::smAt(const QPointF& pixel) const {
    if (m_scope->currentIndex() >= FirstSmScope)
        return m_scope->currentIndex() - FirstSmScope;
    if (m_scope->currentIndex() != MapScope || !plot().axisRect()->rect().contains(pixel.toPoint()))
        return std::nullopt;
    return std::clamp(qRound(plot().yAxis->pixelToCoord(pixel.y())), 0, m_scope->count() - FirstSmScope - 1);
}

QString MonitorPanel::readoutAt(const QPointF& pixel) const {
    const LaunchPerformance* launch = results().launch();
    const QCPAxisRect* axes = plot().axisRectAt(pixel);
    if (!launch || !axes || !axes->rect().contains(pixel.toPoint()))
        return {};
    const double ms = axes->axis(QCPAxis::atBottom)->pixelToCoord(pixel.x()) / m_perMs;
    if (ms > launch->ms)
        return {};
    const std::optional<int> sm = smAt(pixel);
    const MonitorSample sample = sampleAt(samplesOf(*launch, sm), ms);
    QStringList lines{(sm ? QString("SM %1").arg(*sm) : "The card") + " at " + timeText(std::max(ms, 0.0))};
    for (const Quantity& quantity : quantities)
        lines << QString("%1: %2").arg(quantity.name, numberText(sample.*quantity.field * quantity.scale));
    return lines.join('\n');
}

} // namespace leeway::views
