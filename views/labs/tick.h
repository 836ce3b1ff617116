#pragma once

#include <QRectF>

class QPainter;

namespace leeway::views {

/// A green disc with a tick.
void drawTick(QPainter& painter, const QRectF& disc);

} // namespace leeway::views
