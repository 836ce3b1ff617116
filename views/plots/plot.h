#pragma once

#include "views/common/theme.h"

#include <qcustomplot.h>

namespace leeway::views {

/// A QCustomPlot in the palette's colours. This header is slow to compile, so only the .cpp files of plots include it.
class Plot : public QCustomPlot {
public:
    explicit Plot(const QString& name);

    /// Removes what was drawn, and takes up the current colours.
    void reset();
    /// Resets it to a grid of axes, which it returns row by row. The first are always the same, and the others new.
    /// `lastRow` is that row's height against each of the others'.
    std::vector<QCPAxisRect*> resetToGrid(int rows, int columns, double lastRow = 1);
    /// On the first axes, unless others are given.
    QCPGraph* addPoints(const QVector<double>& x, const QVector<double>& y, const QCPScatterStyle& style,
                        QCPAxisRect* axes = nullptr);
    /// Its points must be in order.
    QCPGraph* addLine(const QVector<double>& x, const QVector<double>& y, const QPen& pen, QCPAxisRect* axes = nullptr);
    /// Whiskers on a graph's one point, from its coordinate divided by `band` to it multiplied by `band`.
    void addBand(QCPGraph& point, double band, Qt::Orientation along, const QColor& colour);
    /// Text beside a point. `side` is the part of the text that touches the point.
    QCPItemText* addLabel(const QPointF& point, const QString& text, const QColor& colour, Qt::Alignment side,
                          QCPAxisRect* axes = nullptr);
    void addTitle(QCPAxisRect& axes, const QString& text);
    /// An entry of the legend, which is a row above the axes.
    void addKey(const QString& name, const QPen& pen, const QCPScatterStyle& style = {});
    /// To the right of the only axes.
    QCPColorScale& addColourScale(const QString& label);
    void drawPicture(QPaintDevice& device);

private:
    QCPLayoutGrid* m_grid;
};

[[nodiscard]] QCPScatterStyle disc(const QColor& colour, double size);
[[nodiscard]] QCPScatterStyle ring(const QColor& colour, double size);

} // namespace leeway::views
