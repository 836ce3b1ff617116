#pragma once

#include "views/common/theme.h"

#include <qcustomplot.h>

namespace leeway::views {

/// A QCustomPlot in the palette's colours. This header is slow to compile, so only .cpp files of this folder include
/// it.
class Plot : public QCustomPlot {
public:
    explicit Plot(const QString& name);

    /// Removes what was drawn, and takes up the current colours.
    void reset();
    /// On the first axes, unless others are given.
    QCPGraph* addPoints(const QVector<double>& x, const QVector<double>& y, const QCPScatterStyle& style,
                        QCPAxisRect* axes = nullptr);
    /// Text beside a point of the first axes. `side` is the part of the text that touches the point.
    QCPItemText* addLabel(const QPointF& point, const QString& text, const QColor& colour, Qt::Alignment side);
    void drawPicture(QPaintDevice& device);
};

[[nodiscard]] QCPScatterStyle disc(const QColor& colour, double size);
[[nodiscard]] QCPScatterStyle ring(const QColor& colour, double size);

} // namespace leeway::views
