#include "views/labs/tick.h"

#include "views/common/theme.h"

#include <QPainter>

namespace leeway::views {

void drawTick(QPainter& painter, const QRectF& disc) {
    const Colours c = colours();
    const auto at = [&](double x, double y) { return disc.topLeft() + QPointF(x, y) * disc.width(); };
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(c.loop);
    painter.drawEllipse(disc);
    painter.setPen(QPen(c.base, disc.width() / 8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({at(0.28, 0.53), at(0.44, 0.68), at(0.73, 0.35)}));
}

} // namespace leeway::views
