#include "views/plots/plot.h"

namespace leeway::views {

namespace {

void styleAxis(QCPAxis& axis) {
    const Colours c = colours();
    axis.setBasePen(c.line);
    axis.setTickPen(c.line);
    axis.setTickLength(0, 3);
    axis.setSubTicks(false);
    axis.setTickLabelFont(smallFont());
    axis.setTickLabelColor(c.dim);
    axis.setTickLabelPadding(3);
    axis.setLabelFont(smallFont());
    axis.setLabelColor(c.dim);
    axis.setLabelPadding(2);
    axis.grid()->setPen(c.grid);
    axis.grid()->setZeroLinePen(c.grid);
    axis.grid()->setLayer("grid");
    axis.setLayer("axes");
}

} // namespace

Plot::Plot(const QString& name) : m_grid(new QCPLayoutGrid) {
    setObjectName(name);
    setFont(smallFont());
    setMinimumSize(200, 90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAutoAddPlottableToLegend(false);

    // The legend has a row of its own, so that it covers nothing. An empty cell pushes it to the right.
    QCPAxisRect* first = axisRect();
    auto* top = new QCPLayoutGrid;
    plotLayout()->addElement(1, 0, m_grid);
    m_grid->addElement(0, 0, first);
    plotLayout()->addElement(0, 0, top);
    top->addElement(0, 0, new QCPLayoutElement(this));
    top->addElement(0, 1, legend);
    top->setColumnStretchFactor(1, 1e-3);
    plotLayout()->setRowStretchFactor(0, 1e-3);
    for (QCPLayoutGrid* layout : {plotLayout(), m_grid})
        layout->setRowSpacing(0);
    m_grid->setColumnSpacing(0);
    legend->setFillOrder(QCPLegend::foColumnsFirst);
    legend->setBorderPen(Qt::NoPen);
    legend->setBrush(Qt::NoBrush);
    legend->setIconSize(22, 14);
    legend->setIconTextPadding(4);
    legend->setColumnSpacing(10);
    legend->setVisible(true);
}

void Plot::reset() {
    clearItems();
    clearPlottables();
    setBackground(colours().base);
    legend->setMargins({});
    legend->setFont(smallFont());
    legend->setTextColor(colours().dim);
    for (QCPAxisRect* rect : axisRects()) {
        rect->setMinimumMargins({8, 8, 14, 4});
        for (QCPAxis* axis : rect->axes())
            styleAxis(*axis);
    }
}

std::vector<QCPAxisRect*> Plot::resetToGrid(int rows, int columns, double lastRow) {
    reset();
    for (int index = m_grid->elementCount() - 1; index > 0; --index)
        if (m_grid->elementAt(index))
            m_grid->removeAt(index);
    m_grid->simplify();
    qDeleteAll(findChildren<QCPMarginGroup*>());

    std::vector<QCPAxisRect*> grid;
    std::vector<QCPMarginGroup*> aligned;
    for (int index = 0; index < rows * columns; ++index) {
        QCPAxisRect* rect = grid.emplace_back(index == 0 ? axisRect() : new QCPAxisRect(this));
        if (index > 0)
            m_grid->addElement(index / columns, index % columns, rect);
        if (index < columns)
            aligned.push_back(new QCPMarginGroup(this));
        rect->setMarginGroup(QCP::msLeft, aligned[index % columns]);
        rect->setSizeConstraintRect(QCPLayoutElement::scrOuterRect);
    }
    m_grid->setRowStretchFactor(rows - 1, lastRow);
    reset();
    return grid;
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

QCPGraph* Plot::addLine(const QVector<double>& x, const QVector<double>& y, const QPen& pen, QCPAxisRect* axes) {
    QCPGraph* graph = addPoints({}, {}, {}, axes);
    graph->setData(x, y, true);
    graph->setLineStyle(QCPGraph::lsLine);
    graph->setPen(pen);
    return graph;
}

void Plot::addBand(QCPGraph& point, double band, Qt::Orientation along, const QColor& colour) {
    const double value = along == Qt::Vertical ? point.dataMainValue(0) : point.dataMainKey(0);
    auto* whiskers = new QCPErrorBars(point.keyAxis(), point.valueAxis());
    whiskers->setDataPlottable(&point);
    whiskers->setErrorType(along == Qt::Vertical ? QCPErrorBars::etValueError : QCPErrorBars::etKeyError);
    whiskers->addData(value - value / band, value * band - value);
    whiskers->setPen(colour);
    whiskers->setWhiskerWidth(6);
    whiskers->setSymbolGap(point.scatterStyle().size());
}

QCPItemText* Plot::addLabel(const QPointF& point, const QString& text, const QColor& colour, Qt::Alignment side,
                            QCPAxisRect* axes) {
    auto* label = new QCPItemText(this);
    if (axes)
        label->position->setAxes(axes->axis(QCPAxis::atBottom), axes->axis(QCPAxis::atLeft));
    label->position->setCoords(point);
    label->setText(text);
    label->setFont(smallFont());
    label->setColor(colour);
    label->setPadding({7, 6, 7, 6});
    label->setPositionAlignment(side);
    label->setClipToAxisRect(false);
    return label;
}

void Plot::addTitle(QCPAxisRect& axes, const QString& text) {
    QCPItemText* title = addLabel({}, text, colours().text, Qt::AlignLeft | Qt::AlignBottom);
    title->position->setAxisRect(&axes);
    title->position->setType(QCPItemPosition::ptAxisRectRatio);
    title->position->setCoords(0, 0);
    title->setPadding({0, 0, 0, 2});
    axes.setMinimumMargins({8, fontMetrics().height() + 6, 14, 4});
    connect(this, &QCustomPlot::afterLayout, title, [title, &axes, text] {
        title->setText(
            QFontMetrics(title->font()).elidedText(text, Qt::ElideRight, axes.outerRect().right() - axes.left()));
    });
}

void Plot::addKey(const QString& name, const QPen& pen, const QCPScatterStyle& style) {
    QCPGraph* key = addLine({}, {}, pen);
    key->setScatterStyle(style);
    key->setName(name);
    key->addToLegend();
    legend->setMargins({0, 5, 14, 0});
}

QCPColorScale& Plot::addColourScale(const QString& label) {
    auto* scale = new QCPColorScale(this);
    m_grid->addElement(0, 1, scale);
    scale->setBarWidth(10);
    scale->setLabel(label);
    scale->setMinimumMargins({0, 0, 8, 0});
    auto* aligned = new QCPMarginGroup(this);
    for (QCPLayoutElement* element : std::initializer_list<QCPLayoutElement*>{axisRect(), scale})
        element->setMarginGroup(QCP::msTop | QCP::msBottom, aligned);
    for (QCPAxis* axis : scale->axis()->axisRect()->axes())
        styleAxis(*axis);
    return *scale;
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
