#include "views/output/picture_view.h"

#include "views/common/colour_map.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QPainter>
#include <QWheelEvent>

#include <cmath>

namespace leeway::views {

namespace {

constexpr int paneGap = 6;
constexpr int tallestLegend = 120;
constexpr double largestScale = 200;

QRect pixelsOf(const QImage& image, const QRectF& area) {
    return area.toAlignedRect() & image.rect();
}

} // namespace

PictureView::PictureView() {
    setObjectName("pictures");
    setFont(smallFont());
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(240, 130);
}

void PictureView::setPictures(std::shared_ptr<const Pictures> pictures) {
    const QSizeF before = pictureSize();
    const double scaleBefore = scale();
    const QPointF centre = m_centre;
    m_pictures = std::move(pictures);
    arrange();
    if (pictureSize() != before) {
        m_hover.reset();
        fit();
    } else if (m_zoom > 1) {
        m_zoom = std::max(scaleBefore / fittingScale(), 1.0);
        moveTo(centre);
    }
    point(m_hover);
}

void PictureView::setFlipped(bool flipped) {
    m_flipped = flipped;
    update();
}

void PictureView::fit() {
    m_zoom = 1;
    m_mark.reset();
    moveTo({});
    point({});
}

void PictureView::focusOn(QPoint pixel) {
    m_zoom = std::max(readableScale() / fittingScale(), m_zoom);
    m_mark = pixel;
    moveTo(pixel + QPointF(0.5, 0.5));
    point({});
}

QSizeF PictureView::pictureSize() const {
    return m_pictures ? m_pictures->exact.front().size() : QSize(1, 1);
}

double PictureView::fittingScale() const {
    return std::max(std::min(m_panes[0].width() / pictureSize().width(), m_panes[0].height() / pictureSize().height()),
                    1e-9);
}

double PictureView::readableScale() const {
    const auto lines = static_cast<int>(m_pictures->form.channels);
    return std::max(fontMetrics().horizontalAdvance("-0.00000") + 4, lines * fontMetrics().height() + 4);
}

double PictureView::scale() const {
    return fittingScale() * m_zoom;
}

QTransform PictureView::toScreen(const QRect& pane) const {
    const QPointF origin = QRectF(pane).center() - m_centre * scale();
    return {scale(), 0, 0, scale(), origin.x(), origin.y()};
}

const QRect* PictureView::paneAt(const QPointF& point) const {
    const auto found = std::ranges::find_if(m_panes, [&](const QRect& pane) { return QRectF(pane).contains(point); });
    return found == m_panes.end() ? nullptr : &*found;
}

/// Takes whichever of a row, a square and a column shows the pictures largest.
void PictureView::arrange() {
    const int caption = fontMetrics().height() + 3;
    const QRect area = rect().adjusted(8, 0, -8, -2);
    if (m_pictures && !m_pictures->variantValues) {
        const QRect room = area.adjusted(0, caption, 0, 0);
        const QSize shown = pictureSize().scaled(room.size(), Qt::KeepAspectRatio).toSize();
        m_panes = {QRect({}, shown.expandedTo({200, 120}).boundedTo(room.size())), {}, {}};
        m_panes[0].moveCenter(room.center());
        return moveTo(m_centre);
    }
    double best = -1;
    for (const int columns : {3, 2, 1}) {
        const int rows = 4 - columns;
        const int legend = columns == 2 ? 0 : 2 * caption + 12;
        QSize pane((area.width() - (columns - 1) * paneGap) / columns, (area.height() - legend) / rows - caption);
        const QSize shown = pictureSize().scaled(pane, Qt::KeepAspectRatio).toSize();
        // A row is the easiest to compare, so the others must be clearly better.
        const double merit = std::max(shown.width(), shown.height()) * (columns == 3 ? 1.12 : 1);
        if (merit <= best)
            continue;
        best = merit;
        pane = pane.boundedTo(shown.expandedTo({110, 80})).expandedTo({1, 1});
        const QSize step = pane + QSize(paneGap, caption);
        const int spare = std::max(area.height() - rows * step.height() - (columns == 2 ? 0 : tallestLegend), 0);
        const QPoint corner(area.left() + (area.width() + paneGap - columns * step.width()) / 2,
                            area.top() + caption + spare / 2);
        const auto cell = [&](int index) {
            return QRect(corner + QPoint(index % columns * step.width(), index / columns * step.height()), pane);
        };
        m_panes = {cell(0), cell(1), cell(2)};
        m_legend = cell(3).adjusted(0, -caption, 0, 0);
        if (columns != 2) {
            m_legend.setRight(m_panes.back().right());
            m_legend.setTop(m_legend.top() + 4);
            m_legend.setBottom(std::min(area.bottom(), m_legend.top() + tallestLegend));
        }
    }
    moveTo(m_centre);
}

void PictureView::zoomBy(double factor, const QPointF& about) {
    const QRect* pane = paneAt(about);
    const QPointF offset = pane ? about - QRectF(*pane).center() : QPointF();
    const QPointF anchor = m_centre + offset / scale();
    m_zoom = std::max(m_zoom * std::min(factor, largestScale / scale()), 1.0);
    moveTo(anchor - offset / scale());
}

void PictureView::moveTo(const QPointF& centre) {
    const auto within = [&](double wanted, double extent, int pane) {
        const double margin = std::min(pane / scale(), extent) / 2;
        return std::clamp(wanted, margin, extent - margin);
    };
    m_centre = {within(centre.x(), pictureSize().width(), m_panes[0].width()),
                within(centre.y(), pictureSize().height(), m_panes[0].height())};
    update();
}

void PictureView::point(std::optional<QPoint> pixel) {
    m_hover = pixel;
    pixel = pixel ? pixel : m_mark;
    emit pointed(pixel && m_pictures
                     ? static_cast<qint64>(m_pictures->form.indexOf(m_pictures->slice, pixel->y(), pixel->x()))
                     : -1);
    update();
}

void PictureView::resizeEvent(QResizeEvent*) {
    arrange();
}

void PictureView::wheelEvent(QWheelEvent* event) {
    zoomBy(std::pow(1.003, event->angleDelta().y()), event->position());
}

void PictureView::mousePressEvent(QMouseEvent* event) {
    m_dragged = event->position();
}

void PictureView::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons() != Qt::NoButton)
        moveTo(m_centre - (event->position() - std::exchange(m_dragged, event->position())) / scale());
    std::optional<QPoint> pixel;
    if (const QRect* pane = paneAt(event->position()); pane && m_pictures) {
        const QPointF at = toScreen(*pane).inverted().map(event->position());
        if (const QPoint whole(qFloor(at.x()), qFloor(at.y())); m_pictures->exact.front().valid(whole))
            pixel = whole;
    }
    setCursor(pixel ? Qt::CrossCursor : Qt::ArrowCursor);
    point(pixel);
}

void PictureView::mouseDoubleClickEvent(QMouseEvent*) {
    if (m_zoom > 1 || !m_hover)
        fit();
    else
        focusOn(*m_hover);
}

void PictureView::leaveEvent(QEvent*) {
    point({});
}

void PictureView::keyPressEvent(QKeyEvent* event) {
    const double step = 40 / scale();
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomBy(1.5, {-1, -1});
    case Qt::Key_Minus: return zoomBy(1 / 1.5, {-1, -1});
    case Qt::Key_Left: return moveTo(m_centre - QPointF(step, 0));
    case Qt::Key_Right: return moveTo(m_centre + QPointF(step, 0));
    case Qt::Key_Up: return moveTo(m_centre - QPointF(0, step));
    case Qt::Key_Down: return moveTo(m_centre + QPointF(0, step));
    default: QWidget::keyPressEvent(event);
    }
}

void PictureView::paintEvent(QPaintEvent*) {
    if (!m_pictures)
        return;
    const Colours c = colours();
    QPainter painter(this);
    for (const Pane pane : {ExactPane, VariantPane, ErrorPane}) {
        if (m_panes[pane].isEmpty())
            continue;
        painter.save();
        paintPane(painter, c, pane);
        painter.restore();
    }
    if (m_pictures->variantValues)
        paintLegend(painter, c);
}

void PictureView::paintPane(QPainter& painter, const Colours& c, Pane place) const {
    const bool swapped = m_flipped && m_pictures->variantValues && place != ErrorPane;
    const Pane content = swapped ? (place == ExactPane ? VariantPane : ExactPane) : place;
    const Pyramid& levels = *std::array{&m_pictures->exact, &m_pictures->variant, &m_pictures->error}[content];
    const QRect pane = m_panes[place];
    const QRect caption(pane.left(), pane.top() - fontMetrics().height() - 1, pane.width(), fontMetrics().height());
    painter.setPen(c.dim);
    // A filled square is in the text's colour, which is light in the dark.
    const QString range = numberText(m_pictures->black) + (c.dark ? " □…■ " : " ■…□ ") + numberText(m_pictures->white);
    const QString aside = place == ExactPane   ? range
                          : place == ErrorPane ? "zoom " + percentText(std::round(scale() * 100) / 100)
                                               : "";
    if (fontMetrics().horizontalAdvance("variant " + aside) < pane.width())
        painter.drawText(caption, Qt::AlignRight, aside);
    painter.setFont(bold(font()));
    painter.setPen(content == VariantPane ? c.variant : c.text);
    painter.drawText(caption, Qt::AlignLeft,
                     std::array{m_pictures->sides.reference, m_pictures->sides.scored, QString("error")}[content]);
    painter.setFont(font());
    painter.setClipRect(pane);
    const QTransform screen = toScreen(pane);
    const double devicePixels = scale() * devicePixelRatioF();
    const int wanted = content == ErrorPane ? qCeil(-std::log2(devicePixels) - 0.3) : qFloor(-std::log2(devicePixels));
    const int level = std::clamp(wanted, 0, static_cast<int>(levels.size()) - 1);
    const QImage& image = levels[level];
    const QTransform imageToScreen =
        QTransform::fromScale(pictureSize().width() / image.width(), pictureSize().height() / image.height()) * screen;
    const QRect pixels = pixelsOf(image, imageToScreen.inverted().mapRect(QRectF(pane)));
    painter.setRenderHint(QPainter::SmoothPixmapTransform, devicePixels < 2);
    painter.drawImage(imageToScreen.mapRect(QRectF(pixels)), image.copy(pixels));
    if (content == VariantPane && !m_pictures->mask.empty())
        painter.drawImage(imageToScreen.mapRect(QRectF(pixels)), m_pictures->mask[level].copy(pixels));
    if (scale() >= readableScale() - 0.5)
        paintValues(painter, content, image, pixels, screen);

    for (const auto& [pixel, colour] : {std::pair{m_mark, c.selected}, {m_hover, QColor(Qt::white)}}) {
        if (!pixel)
            continue;
        const QRectF cell = screen.mapRect(QRectF(*pixel, QSizeF(1, 1)));
        const double grow = std::max(0.0, 3 - cell.width() / 2);
        for (const QPen& pen : {QPen(Qt::black, 3), QPen(colour, 1.5)}) {
            painter.setPen(pen);
            painter.drawRect(cell.adjusted(-grow, -grow, grow, grow));
        }
    }
}

void PictureView::paintValues(QPainter& painter, Pane content, const QImage& image, const QRect& pixels,
                              const QTransform& screen) const {
    const Pictures& all = *m_pictures;
    const int digits = scale() > 1.5 * readableScale() ? 7 : 4;
    for (int y = pixels.top(); y <= pixels.bottom(); ++y) {
        for (int x = pixels.left(); x <= pixels.right(); ++x) {
            QStringList lines;
            for (std::uint64_t channel = 0; channel < all.form.channels; ++channel) {
                const std::uint64_t index = all.form.indexOf(all.slice, y, x) + channel;
                const double value = content == ExactPane ? all.exactValues.at(index) : all.variantValues->at(index);
                lines << (content == ErrorPane ? numberText(differenceOf(all.exactValues.at(index), value), digits - 2)
                                               : numberText(value, digits));
            }
            painter.setPen(qGray(image.pixel(x, y)) > 135 ? Qt::black : Qt::white);
            painter.drawText(screen.mapRect(QRectF(x, y, 1, 1)), Qt::AlignCenter, lines.join('\n'));
        }
    }
}

void PictureView::paintLegend(QPainter& painter, const Colours& c) const {
    const int line = fontMetrics().height();
    const QRectF labels(m_legend.left(), m_legend.bottom() - line, m_legend.width(), line + 1);
    const QRectF ramp(labels.left(), labels.top() - 9, labels.width(), 8);
    QLinearGradient gradient(ramp.topLeft(), ramp.topRight());
    for (int stop = 0; stop <= 255; stop += 15)
        gradient.setColorAt(stop / 255.0, magma()[stop]);
    painter.fillRect(ramp, gradient);
    painter.setPen(c.dim);
    painter.drawText(labels, Qt::AlignLeft, "0");
    painter.drawText(labels, Qt::AlignRight, numberText(m_pictures->largestError));
    const SideNames& sides = m_pictures->sides;
    painter.drawText(labels, Qt::AlignHCenter,
                     labels.width() > 190 ? '|' + sides.scored + " − " + sides.reference + '|' : "|error|");

    const QRectF title(m_legend.left(), m_legend.top() + 2, m_legend.width(), line);
    if (m_pictures->hasNonFinite) {
        const QString name = "NaN or inf";
        painter.drawText(title, Qt::AlignRight, name);
        painter.fillRect(
            QRectF(title.right() - fontMetrics().horizontalAdvance(name) - 13, title.center().y() - 4, 9, 9),
            c.nonFinite);
    }
    const auto& counts = m_pictures->histogram;
    const double room = ramp.top() - title.bottom() - 4;
    if (room < 12)
        return;
    painter.drawText(title, Qt::AlignLeft,
                     m_pictures->hasNonFinite || title.width() < 190 ? "count (log)" : "elements by error (log scale)");
    const double tallest = std::log1p(std::max<double>(*std::ranges::max_element(counts), 1));
    const double width = ramp.width() / counts.size();
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        const QColor colour = blend(magma()[bin * 4 + 2], c.dim, 0.2);
        const double height = room * std::log1p(counts[bin]) / tallest;
        painter.fillRect(QRectF(ramp.left() + bin * width, ramp.top() - 1 - height, width, height), colour);
    }
}

} // namespace leeway::views
