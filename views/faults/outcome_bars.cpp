#include "views/faults/outcome_bars.h"

#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace leeway::views {

namespace {

constexpr int edge = 8;
constexpr int betweenGroups = 8;

void paintDiamond(QPainter& painter, QPointF at) {
    const Colours c = colours();
    painter.setPen(QPen(c.text, 1.2));
    painter.setBrush(c.base);
    painter.drawPolygon(
        QPolygonF{at + QPointF(0, -4.5), at + QPointF(4.5, 0), at + QPointF(0, 4.5), at + QPointF(-4.5, 0)});
}

void paintWhisker(QPainter& painter, double from, double to, double y) {
    painter.setPen(QPen(colours().text, 1.2));
    painter.drawLines({QLineF(from, y, to, y), QLineF(from, y - 3, from, y + 3), QLineF(to, y - 3, to, y + 3)});
}

QColor fillOf(const FaultMap& map) {
    const Colours c = colours();
    return blend(c.base, map.plan.empty() ? c.exact : c.variant, 0.6);
}

} // namespace

OutcomeBars::OutcomeBars() {
    setObjectName("outcomeBars");
    setFont(smallFont());
}

void OutcomeBars::showMaps(FaultStudy::Maps maps) {
    m_maps = std::move(maps);
    setFixedHeight(static_cast<int>(faultOutcomes.size()) * groupHeight() + 2 * barHeight() + edge);
    update();
}

int OutcomeBars::barHeight() const {
    return fontMetrics().height() + 2;
}

int OutcomeBars::groupHeight() const {
    return static_cast<int>(m_maps.size()) * barHeight() + betweenGroups;
}

bool OutcomeBars::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto row = static_cast<std::size_t>(help->pos().y() / groupHeight());
    QToolTip::showText(help->globalPos(),
                       plainTip(row < faultOutcomes.size() ? explain(qs(faultOutcomeNames[row]))
                                                           : explain("interval") + '\n' + explain("predicted")),
                       this);
    return true;
}

void OutcomeBars::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    const Colours c = colours();
    const double left = 2 * edge + fontMetrics().horizontalAdvance("corrupted");
    const double right = width() - 2 * edge - fontMetrics().horizontalAdvance("100.0 % (99.9–100.0)");
    const int bottom = static_cast<int>(faultOutcomes.size()) * groupHeight();
    const auto xOf = [&](double rate) { return std::lerp(left, right, rate); };
    for (int percent = 0; percent <= 100; percent += 25) {
        const int x = qRound(xOf(percent / 100.0));
        painter.setPen(percent == 0 ? c.line : c.grid);
        painter.drawLine(x, 0, x, bottom);
        painter.setPen(c.dim);
        painter.drawText(QRect(x - 30, bottom, 60, barHeight()), Qt::AlignCenter, QString::number(percent));
    }
    painter.drawText(QRectF(right + 2 * edge, bottom, width(), barHeight()), Qt::AlignVCenter, "% of runs");
    painter.setRenderHint(QPainter::Antialiasing);
    for (const FaultOutcome outcome : faultOutcomes) {
        double top = static_cast<int>(outcome) * groupHeight();
        painter.setPen(c.text);
        painter.drawText(QRectF(edge, top, left, groupHeight()), Qt::AlignVCenter, qs(nameOf(outcome)));
        top += betweenGroups / 2.0;
        for (const std::shared_ptr<const FaultMap>& map : m_maps) {
            const ObservedRate rate = map->whole.rate(outcome);
            const double predicted = map->whole.prediction(outcome);
            const bool isInjected = map->whole.runs() > 0;
            const double middle = top + barHeight() / 2.0;
            // A prediction that stands alone gets a faint bar.
            painter.fillRect(QRectF(left, top + 1, xOf(isInjected ? rate.value : predicted) - left, barHeight() - 2),
                             blend(c.base, fillOf(*map), isInjected ? 1 : 0.4));
            if (isInjected)
                paintWhisker(painter, xOf(rate.low), xOf(rate.high), middle);
            paintDiamond(painter, {xOf(predicted), middle});
            painter.setPen(map->plan.empty() ? c.text : c.variant);
            painter.drawText(QRectF(right + edge, top, width(), barHeight()), Qt::AlignVCenter,
                             qs(isInjected ? rateText(rate.value) + " (" + intervalText(rate) + ')'
                                           : rateText(predicted) + " predicted"));
            top += barHeight();
        }
    }
    paintKey(painter);
}

void OutcomeBars::paintKey(QPainter& painter) const {
    const double top = height() - barHeight() - 2;
    const double middle = top + barHeight() / 2.0;
    double x = edge;
    const auto label = [&](const QString& text) {
        painter.setPen(colours().dim);
        painter.drawText(QRectF(x + 18, top, width(), barHeight()), Qt::AlignVCenter, text);
        x += 32 + fontMetrics().horizontalAdvance(text);
    };
    for (const std::shared_ptr<const FaultMap>& map : m_maps) {
        painter.fillRect(QRectF(x, middle - 5, 14, 10), fillOf(*map));
        label(map->plan.empty() ? "exact" : "variant");
    }
    paintWhisker(painter, x, x + 13, middle);
    label("95 % interval");
    paintDiamond(painter, {x + 8, middle});
    label("predicted");
}

} // namespace leeway::views
