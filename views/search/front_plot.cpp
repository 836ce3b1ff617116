#include "views/search/front_plot.h"

#include "core/explore/bands.h"
#include "views/common/wording.h"
#include "views/plots/error_scale.h"
#include "views/state/document.h"

#include <QToolTip>

namespace leeway::views {

using search::Entry;
using search::Findings;

namespace {

/// Slower plans would only squeeze the ones that matter.
constexpr double leastShownGain = 0.5;

} // namespace

QString entryTip(const Findings& findings, const Entry& entry) {
    QStringList lines;
    for (const std::string& choice : toStrings(entry.plan))
        lines << qs(choice);
    if (lines.isEmpty())
        lines << "The baseline";
    if (entry.cost())
        lines << QString(findings.objective == search::Objective::Time ? "Speed-up " : "Energy saved ") +
                     speedupText(findings.gainOf(entry)) + (entry.checked ? "" : ", by screening");
    if (entry.ownError)
        lines << "Error " + qs(search::errorInWords(entry.ownError));
    for (const Entry::UnseenError& unseen : entry.unseen)
        lines << qs("Error " + search::errorInWords(unseen.error) + " on the unseen input " + unseen.input);
    if (entry.status == Entry::Status::Timed)
        lines << "Not run: other plans beat it at the error that is forecast for it.";
    if (!entry.cause.empty())
        lines << "Ruled out: " + qs(entry.cause);
    return plainTip(lines.join('\n'));
}

FrontPlot::FrontPlot(std::function<void(std::size_t)> onClick) : m_plot(new Plot("searchPlot")) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
    connect(m_plot, &Plot::mouseMove, this, [this](QMouseEvent* event) {
        const std::optional<std::size_t> near = entryAt(event->position());
        m_plot->setCursor(near ? Qt::PointingHandCursor : Qt::ArrowCursor);
        QToolTip::showText(event->globalPosition().toPoint(),
                           near ? entryTip(*m_findings, m_findings->entries[*near]) : "", m_plot);
    });
    connect(m_plot, &Plot::mouseRelease, this, [this, onClick = std::move(onClick)](QMouseEvent* event) {
        if (const std::optional<std::size_t> near = entryAt(event->position());
            near && event->button() == Qt::LeftButton)
            onClick(*near);
    });
}

void FrontPlot::draw(std::shared_ptr<const Findings> findings, const Plan& current) {
    m_findings = std::move(findings);
    m_current = current;
    redraw();
}

void FrontPlot::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        redraw();
}

void FrontPlot::redraw() {
    const Colours c = colours();
    m_plot->reset();
    m_points.clear();
    if (!m_findings || !m_findings->baseline)
        return m_plot->replot();
    const Findings& findings = *m_findings;
    const double budget = findings.budgets.back();
    const auto isShown = [&](const Entry& entry) {
        return !entry.hasFailed() && entry.error() && findings.gainOf(entry) >= leastShownGain;
    };
    std::vector<std::optional<double>> errors{budget};
    QCPRange gains(0.95, 1.1);
    for (const Entry& entry : findings.entries) {
        if (!isShown(entry))
            continue;
        errors.push_back(entry.error());
        gains.expand(findings.gainOf(entry));
    }
    const ErrorScale scale(errors);
    applyTo(*m_plot->yAxis, scale);
    gains = {gains.lower - gains.size() * 0.04, gains.upper + gains.size() * 0.08};
    const Figures& exact = findings.baseline->figures;
    m_plot->xAxis->setRange(gains);
    m_plot->xAxis->setLabel(
        findings.objective == search::Objective::Time
            ? QString("speed-up (×), %1, %2").arg(timeBasisOf(exact), qs(exact.device))
            : QString("energy saved (×), %1, %2")
                  .arg(qs(nameOf(energyOf(exact).value_or(EnergyFigure{}).basis)), qs(exact.device)));
    m_plot->yAxis->setLabel("error, " + errorBasisOf(exact));

    const QCPRange heights = m_plot->yAxis->range();
    const QPen budgetPen(c.warning, 1.2, Qt::DotLine);
    const QPen frontPen(c.variant, 1.4);
    m_plot->addLine({1, 1}, {heights.lower, heights.upper}, QPen(c.line, 1.2));
    m_plot->addLine({gains.lower, gains.upper}, {scale.positionOf(budget), scale.positionOf(budget)}, budgetPen);
    const std::vector<const Entry*> front = findings.front(Findings::Among::AllThatRan);
    QCPGraph* line = m_plot->addLine({}, {}, frontPen);
    for (std::size_t index = 0; index < findings.entries.size(); ++index) {
        const Entry& entry = findings.entries[index];
        if (!isShown(entry))
            continue;
        const QPointF point = m_points[index] = {findings.gainOf(entry), scale.positionOf(entry.error())};
        const bool isOnFront = std::ranges::count(front, &entry) > 0;
        const QColor colour = entry.plan.empty() ? c.exact : isOnFront ? c.variant : c.other;
        if (isOnFront)
            line->addData(point.x(), point.y());
        m_plot->addPoints({point.x()}, {point.y()}, entry.variant ? disc(colour, 9) : ring(colour, isOnFront ? 7 : 5));
        if (samePlan(entry.plan, m_current))
            m_plot->addPoints({point.x()}, {point.y()}, ring(c.text, 16));
        if (&entry == findings.winner(budget) && !entry.moves.empty())
            m_plot->addLabel(point, "best", c.text, Qt::AlignLeft | Qt::AlignTop);
    }
    m_plot->addKey("budget", budgetPen);
    m_plot->addKey("front", frontPen);
    m_plot->addKey("screened", Qt::NoPen, ring(c.other, 6));
    m_plot->addKey("checked", Qt::NoPen, disc(c.other, 9));
    m_plot->replot();
}

std::optional<QPoint> FrontPlot::positionOf(std::size_t entry) const {
    const auto point = m_points.find(entry);
    if (point == m_points.end())
        return std::nullopt;
    return QPointF(m_plot->xAxis->coordToPixel(point->second.x()), m_plot->yAxis->coordToPixel(point->second.y()))
        .toPoint();
}

std::optional<std::size_t> FrontPlot::entryAt(const QPointF& pixel) const {
    std::optional<std::size_t> nearest;
    double least = 12;
    for (const auto& [entry, point] : m_points) {
        // Of two that lie on each other, the checked one.
        const double distance =
            QLineF(*positionOf(entry), pixel).length() - (m_findings->entries[entry].variant ? 2 : 0);
        if (distance < least) {
            least = distance;
            nearest = entry;
        }
    }
    return nearest;
}

} // namespace leeway::views
