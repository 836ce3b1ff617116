#include "views/plots/plot.h"

namespace leeway::views {

Plot::Plot(const QString& name) {
    setObjectName(name);
    setFont(smallFont());
    setMinimumSize(200, 90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAutoAddPlottableToLegend(false);
}

void Plot::reset() {
    const Colours c = colours();
    clearItems();
    clearPlottables();
    setBackground(c.base);
    for (QCPAxisRect* rect : axisRects()) {
        rect->setMinimumMargins({8, 8, 14, 4});
        for (QCPAxis* axis : rect->axes()) {
            axis->setBasePen(c.line);
            axis->setTickPen(c.line);
            axis->setTickLength(0, 3);
            axis->setSubTicks(false);
            axis->setTickLabelFont(smallFont());
            axis->setTickLabelColor(c.dim);
            axis->setTickLabelPadding(3);
            axis->setLabelFont(smallFont());
            axis->setLabelColor(c.dim);
            axis->setLabelPadding(2);
            axis->grid()->setPen(c.grid);
            axis->grid()->setZeroLinePen(c.grid);
        }
    }
}

QCPGraph* Plot::addPoints(const QVector<double>& x, const QVector<double>& y, const QCPScatterStyle& style,
                          QCPAxisRect* axes) {
    axes = axes ? axes : axisRect();
    QCPGraph* graph = addGraph(axes->axis(QCPAxis::atBottom), axes->axis(QCPAxis::atLeft));
    graph->setData(x, y);
    graph->setLineStyle(QCPGraph::lsNone);
    graph->setScatterStyle(style);
    return graph;
}

QCPItemText* Plot::addLabel(const QPointF& point, const QString& text, const QColor& colour, Qt::Alignment side) {
    auto* label = new QCPItemText(this);
    label->position->setCoords(point);
    label->setText(text);
    label->setFont(smallFont());
    label->setColor(colour);
    label->setPadding({7, 6, 7, 6});
    label->setPositionAlignment(side);
    label->setClipToAxisRect(false);
    return label;
}

void Plot::drawPicture(QPaintDevice& device) {
    QCPPainter painter(&device);
    painter.setMode(QCPPainter::pmVectorized);
    painter.setMode(QCPPainter::pmNoCaching);
    toPainter(&painter, width(), height());
}

QCPScatterStyle disc(const QColor& colour, double size) {
    return {QCPScatterStyle::ssCircle, QPen(colour), colour, size - 1};
}

QCPScatterStyle ring(const QColor& colour, double size) {
    return {QCPScatterStyle::ssCircle, QPen(colour, 1.6), QBrush(Qt::NoBrush), size};
}

} // namespace leeway::views
