#include "views/plots/vector_view.h"

#include "views/common/colour_map.h"
#include "views/plots/plot.h"

namespace leeway::views {

namespace {

void fitWithMargin(QCPAxis* axis) {
    axis->rescale();
    axis->scaleRange(1.08);
}

} // namespace

VectorView::VectorView() : m_plot(new Plot("vectorPlot")), m_errors(m_plot->resetToGrid(2, 1, 0.6).back()) {
    setObjectName("vectors");
    setFocusPolicy(Qt::StrongFocus);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
    for (QCPAxisRect* rect : m_plot->axisRects())
        for (QCPAxis* axis : rect->axes())
            axis->ticker()->setTickCount(axis->orientation() == Qt::Vertical ? 3 : 5);
    m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_errors->setRangeDrag(Qt::Horizontal);
    m_errors->setRangeZoom(Qt::Horizontal);
    QCPAxis* rows = m_errors->axis(QCPAxis::atBottom);
    rows->setLabel("index");
    for (const auto& [from, to] : {std::pair{rows, m_plot->xAxis}, {m_plot->xAxis, rows}}) {
        connect(from, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
                [this, axis = to](const QCPRange& range) {
                    if (m_column)
                        axis->setRange(range);
                });
    }
    connect(m_plot, &Plot::mouseMove, this, [this](QMouseEvent* event) { point(rowAt(event->position())); });
    connect(m_plot, &Plot::mouseDoubleClick, this, &VectorView::fit);
}

void VectorView::setArrays(const Array& exact, const std::optional<Array>& variant, std::optional<int> column,
                           const SideNames& sides) {
    const bool sameView = exact.data.bytes().data() == m_exact.data.bytes().data() && column == m_column;
    m_exact = exact;
    m_variant = variant;
    m_sides = sides;
    m_column = column;
    m_rows = ArrayForm::of(exact.shape).width;
    m_columns = ArrayForm::of(exact.shape).channels;
    m_mark.reset();
    draw();
    if (!sameView)
        fit();
}

void VectorView::setFlipped(bool flipped) {
    m_flipped = flipped;
    if (m_rows > 0)
        draw();
}

void VectorView::fit() {
    if (m_rows == 0)
        return;
    m_mark.reset();
    point({});
    fitWithMargin(m_plot->xAxis);
    fitWithMargin(m_plot->yAxis);
    m_errors->axis(QCPAxis::atBottom)->setRange(-0.5, static_cast<double>(m_rows) - 0.5);
    m_plot->replot();
}

void VectorView::focusOn(std::uint64_t row) {
    m_errors->axis(QCPAxis::atBottom)
        ->setRange(static_cast<double>(row), std::min<double>(m_rows, 60), Qt::AlignCenter);
    m_mark = row;
    point({});
}

void VectorView::drawPicture(QPaintDevice& device) {
    m_plot->drawPicture(device);
}

QPointF VectorView::pointOf(const Array& values, std::uint64_t row) const {
    // A plot leaves a gap at a NaN, but cannot place an infinity.
    const auto at = [&](int column) {
        const double value = values.at(row * m_columns + column);
        return std::isfinite(value) ? value : NAN;
    };
    return m_column ? QPointF(static_cast<double>(row), at(*m_column)) : QPointF(at(0), at(1));
}

double VectorView::errorOf(std::uint64_t row) const {
    const auto at = [&](std::uint64_t column) {
        return differenceOf(m_exact.at(row * m_columns + column), m_variant->at(row * m_columns + column));
    };
    if (m_column)
        return at(*m_column);
    double largest = 0;
    for (std::uint64_t column = 0; column < m_columns && !std::isnan(largest); ++column)
        largest = std::max(std::abs(at(column)), largest);
    return largest;
}

void VectorView::draw() {
    const Colours c = colours();
    m_plot->reset();
    m_plot->axisRect()->setRangeDrag(m_column ? Qt::Horizontal : Qt::Horizontal | Qt::Vertical);
    m_plot->axisRect()->setRangeZoom(m_plot->axisRect()->rangeDrag());
    m_plot->xAxis->setTickLabels(!m_column || !m_variant);
    m_plot->xAxis->setLabel(m_variant ? "" : m_column ? "index" : "column 0");
    m_errors->setVisible(m_variant.has_value());
    m_errors->setMinimumSize(1, m_variant ? 30 : 1);
    m_errors->setMaximumSize(QWIDGETSIZE_MAX, m_variant ? QWIDGETSIZE_MAX : 1);
    m_errors->setSizeConstraintRect(m_variant ? QCPAxisRect::scrInnerRect : QCPAxisRect::scrOuterRect);
    m_plot->yAxis->setLabel(m_column ? "value" : m_variant ? "column 1 over 0" : "column 1");
    m_errors->axis(QCPAxis::atLeft)->setLabel(m_column ? "error" : "|error|");
    m_plot->legend->setMargins({0, 0, 14, 0});

    if (m_variant && m_flipped)
        drawValues(*m_variant, m_sides.scored, c.variant, false);
    drawValues(m_exact, m_sides.reference, c.exact, m_flipped || !m_variant);
    if (m_variant && !m_flipped)
        drawValues(*m_variant, m_sides.scored, c.variant, true);
    if (m_variant && !m_filledRows.empty())
        drawMask();
    if (m_variant)
        drawErrors();
    m_valueMark = m_plot->addPoints({}, {}, ring(c.selected, 11));
    m_errorMark = m_plot->addPoints({}, {}, ring(c.selected, 11), m_errors);
    point({});
}

void VectorView::drawValues(const Array& values, const QString& name, const QColor& colour, bool onTop) {
    QVector<double> x;
    QVector<double> y;
    for (std::uint64_t row = 0; row < m_rows; ++row) {
        if (const QPointF point = pointOf(values, row); !std::isnan(point.x())) {
            x << point.x();
            y << point.y();
        }
    }
    const bool dotted = !m_column || m_rows <= 100;
    QCPGraph* graph = m_plot->addPoints(x, y, dotted ? disc(colour, onTop ? 3 : 4.5) : QCPScatterStyle());
    graph->setLineStyle(m_column ? QCPGraph::lsLine : QCPGraph::lsNone);
    graph->setPen(colour);
    graph->setName(name);
    graph->addToLegend();
}

void VectorView::drawMask() {
    QVector<double> x;
    QVector<double> y;
    for (const std::uint64_t row : m_filledRows) {
        if (const QPointF point = pointOf(*m_variant, row); !std::isnan(point.x())) {
            x << point.x();
            y << point.y();
        }
    }
    QCPGraph* graph = m_plot->addPoints(x, y, disc(QColor(maskTint), 4.5));
    graph->setName("filled in");
    graph->addToLegend();
}

void VectorView::drawErrors() {
    QVector<double> rows;
    QVector<double> errors;
    QVector<double> nonFinite;
    for (std::uint64_t row = 0; row < m_rows; ++row) {
        rows << static_cast<double>(row);
        errors << errorOf(row);
        if (!std::isfinite(errors.back())) {
            errors.back() = 0;
            nonFinite << rows.back();
        }
    }
    QCPGraph* graph = m_plot->addPoints(rows, errors, {}, m_errors);
    graph->setLineStyle(QCPGraph::lsImpulse);
    graph->setPen(QColor(magma()[160]));
    fitWithMargin(m_errors->axis(QCPAxis::atLeft));
    if (!nonFinite.isEmpty()) {
        QCPGraph* marks =
            m_plot->addPoints(nonFinite, QVector<double>(nonFinite.size()), disc(colours().nonFinite, 7), m_errors);
        marks->setName("NaN or inf");
        marks->addToLegend();
    }
}

std::optional<std::uint64_t> VectorView::rowAt(const QPointF& pixel) const {
    const QCPAxisRect* rect = m_plot->axisRectAt(pixel);
    if (rect == nullptr || m_rows == 0)
        return std::nullopt;
    if (m_column || rect == m_errors) {
        const double row = std::round(rect->axis(QCPAxis::atBottom)->pixelToCoord(pixel.x()));
        return row >= 0 && row < static_cast<double>(m_rows) ? std::optional(static_cast<std::uint64_t>(row))
                                                             : std::nullopt;
    }
    std::optional<std::uint64_t> nearest;
    double distance = 12;
    for (std::uint64_t row = 0; row < m_rows; ++row) {
        const QPointF point = pointOf(m_exact, row);
        const QPointF drawn(m_plot->xAxis->coordToPixel(point.x()), m_plot->yAxis->coordToPixel(point.y()));
        if (const double own = (drawn - pixel).manhattanLength(); own < distance) {
            distance = own;
            nearest = row;
        }
    }
    return nearest;
}

void VectorView::point(std::optional<std::uint64_t> row) {
    if (m_rows == 0)
        return;
    row = row ? row : m_mark;
    m_valueMark->data()->clear();
    m_errorMark->data()->clear();
    if (row && !std::isnan(pointOf(m_exact, *row).x()))
        m_valueMark->addData(pointOf(m_exact, *row).x(), pointOf(m_exact, *row).y());
    if (row && m_variant)
        m_errorMark->addData(static_cast<double>(*row), errorOf(*row));
    m_plot->replot(QCustomPlot::rpQueuedReplot);
    emit pointed(row ? static_cast<qint64>(*row * m_columns) : -1);
}

void VectorView::keyPressEvent(QKeyEvent* event) {
    QCPAxis& axis = *m_plot->xAxis;
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: axis.scaleRange(1 / 1.5); break;
    case Qt::Key_Minus: axis.scaleRange(1.5); break;
    case Qt::Key_Left: axis.moveRange(-axis.range().size() / 8); break;
    case Qt::Key_Right: axis.moveRange(axis.range().size() / 8); break;
    default: return QWidget::keyPressEvent(event);
    }
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void VectorView::leaveEvent(QEvent*) {
    point({});
}

} // namespace leeway::views
