#include "views/gallery/gallery_grid.h"

#include "core/explore/bands.h"
#include "views/common/error_label.h"
#include "views/common/figure_text.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/sites/pattern_preview.h"

#include <QKeyEvent>
#include <QPainter>

namespace leeway::views {

namespace {

constexpr int tilePadding = 4;
constexpr int headingHeight = 34;
constexpr int widestTile = 420;

QString schemeTitle(const Perforation& scheme) {
    return scheme.xAxis || scheme.scheme == Perforation::Scheme::Custom ? qs(nameOf(scheme.scheme)) : "regular";
}

} // namespace

GalleryTile::GalleryTile(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setCheckable(true);
    setFont(smallFont());
    setAttribute(Qt::WA_Hover);
    setFocusPolicy(Qt::TabFocus);
}

std::array<GalleryTile::Line, 2> GalleryTile::lines() const {
    const Figures& figures = m_tried->variant->figures;
    const bool isClear = verdictOf(figures) != Verdict::Unclear;
    const QString speedup = speedupText(figures.speedup);
    return {{{"error", errorText(figures), errorBasisOf(figures)},
             {"speed-up", isClear ? speedup : speedup + " unclear", timeBasisOf(figures)}}};
}

void GalleryTile::present(std::shared_ptr<const TriedCell> tried, const GalleryLook& look, const QString& waiting) {
    m_tried = std::move(tried);
    m_look = look;
    m_waiting = waiting;
    const bool isRefused = m_tried && !m_tried->variant;
    QStringList words;
    if (m_tried && !isRefused)
        for (const Line& line : lines())
            words << line.name + ' ' + line.figure + ' ' + line.basis;
    setAccessibleDescription(isRefused ? faultText(m_tried->variant.error(), {}) : words.join('\n'));
    setToolTip(isRefused ? plainTip(accessibleDescription()) : m_tried ? variantTip(*m_tried->variant, false) : "");
    setEnabled(!isRefused || isChecked());
    setCursor(isEnabled() ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void GalleryTile::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(this);
    const bool hot = isEnabled() && (underMouse() || hasFocus());
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(isChecked() ? QPen(c.variant, 2) : QPen(hot ? c.variant : c.line, 1));
    painter.setBrush(blend(c.base, c.variant, isChecked() ? 0.14 : hot ? 0.06 : 0));
    painter.drawRoundedRect(QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 4, 4);
    painter.setRenderHint(QPainter::Antialiasing, false);

    const QRect inside = rect().adjusted(tilePadding + 1, tilePadding + 1, -tilePadding - 1, -tilePadding);
    if (!m_tried || !m_tried->variant) {
        painter.setPen(c.dim);
        painter.setClipRect(inside);
        const QString text = m_tried ? sentence(m_tried->variant.error().message) : m_waiting;
        const bool fits = fontMetrics().boundingRect(inside, Qt::TextWordWrap, text).height() <= inside.height();
        return painter.drawText(inside, Qt::TextWordWrap | (fits ? Qt::AlignCenter : Qt::AlignHCenter), text);
    }
    const int height = fontMetrics().height();
    const QRect picture = inside.adjusted(0, 0, 0, -2 * height - 2);
    if (const auto thumbnail = m_tried->thumbnails.find(m_look.output); thumbnail != m_tried->thumbnails.end())
        paintThumbnail(painter, picture, thumbnail->second, m_look.side, m_look.zoomed, m_look.fullError);
    QRect row(inside.left() + 2, picture.bottom() + 3, inside.width() - 4, height);
    const int nameWidth = fontMetrics().horizontalAdvance("speed-up ");
    for (const Line& line : lines()) {
        // In a narrow tile the name goes first, since a figure is never shown without its basis.
        const int needed = QFontMetrics(bold(font())).horizontalAdvance("0.00× unclear ") +
                           fontMetrics().horizontalAdvance(line.basis);
        const int indent = needed + nameWidth <= row.width() ? nameWidth : 0;
        painter.setFont(font());
        painter.setPen(c.dim);
        painter.drawText(row, Qt::AlignLeft, indent > 0 ? line.name : "");
        painter.drawText(row, Qt::AlignRight, line.basis);
        painter.setFont(line.figure.endsWith("unclear") ? font() : bold(font()));
        painter.setPen(c.text);
        painter.drawText(row.adjusted(indent, 0, 0, 0), Qt::AlignLeft, line.figure);
        row.translate(0, height);
    }
}

GalleryGrid::GalleryGrid(std::function<void(std::size_t)> clicked) : m_clicked(std::move(clicked)) {
    setObjectName("galleryGrid");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    setMinimumSize(820, 400);
}

void GalleryGrid::setGallery(const Gallery& gallery, const Shape& shape) {
    const bool isSameGrid = gallery.schemes.size() == m_gallery.schemes.size() && gallery.fills == m_gallery.fills;
    m_gallery = gallery;
    m_shape = shape;
    if (!isSameGrid)
        qDeleteAll(std::exchange(m_tiles, {}));
    for (std::size_t index = 0; index < gallery.cells.size(); ++index) {
        const Gallery::Cell& cell = gallery.cells[index];
        if (!isSameGrid) {
            m_tiles.push_back(
                new GalleryTile(schemeTitle(gallery.schemes[cell.scheme]) + ' ' + qs(gallery.fills[cell.fill])));
            m_tiles.back()->setParent(this);
            m_tiles.back()->show();
            connect(m_tiles.back(), &QAbstractButton::clicked, this, [this, index] { m_clicked(index); });
        }
        m_tiles[index]->setChecked(cell.isApplied);
    }
    resizeEvent(nullptr);
    update();
}

QRect GalleryGrid::rectOf(std::size_t scheme, std::size_t fill) const {
    const QRect area = rect().adjusted(fontMetrics().height() + 10, headingHeight, -6, -4);
    const QSize size(std::min(area.width() / static_cast<int>(m_gallery.schemes.size()), widestTile),
                     area.height() / static_cast<int>(m_gallery.fills.size()));
    return {area.topLeft() + QPoint(static_cast<int>(scheme) * size.width(), static_cast<int>(fill) * size.height()),
            size - QSize(2, 2)};
}

void GalleryGrid::resizeEvent(QResizeEvent*) {
    for (std::size_t index = 0; index < m_tiles.size(); ++index)
        m_tiles[index]->setGeometry(rectOf(m_gallery.cells[index].scheme, m_gallery.cells[index].fill));
}

void GalleryGrid::keyPressEvent(QKeyEvent* event) {
    auto* tile = dynamic_cast<GalleryTile*>(focusWidget());
    if (tile && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter))
        tile->click();
    else
        QWidget::keyPressEvent(event);
}

void GalleryGrid::paintEvent(QPaintEvent*) {
    constexpr int cell = 4;
    const Colours c = colours();
    QPainter painter(this);
    for (std::size_t index = 0; index < m_gallery.schemes.size(); ++index) {
        const Perforation& scheme = m_gallery.schemes[index];
        const PatternCorner corner = cornerOf(scheme, m_shape, 6, 9);
        const QRect column = rectOf(index, 0);
        QRect heading(column.left() + tilePadding + 1, 2, column.width() - 2 * tilePadding, headingHeight - 2);
        paintPattern(painter, {heading.left(), heading.center().y() + 1 - corner.rows * cell / 2}, corner, cell,
                     c.variant);
        heading.setLeft(heading.left() + corner.columns * cell + 6);
        painter.setFont(bold(font()));
        painter.setPen(c.text);
        painter.drawText(heading, Qt::AlignVCenter, schemeTitle(scheme));
        heading.setLeft(heading.left() + painter.fontMetrics().horizontalAdvance(schemeTitle(scheme)) + 6);
        const KeptShare share = keptShareOf(scheme, m_shape);
        painter.setFont(smallFont());
        painter.setPen(c.dim);
        if (const QString text = "keeps " + shareText(share.fraction, share.isEstimate);
            painter.fontMetrics().horizontalAdvance(text) <= heading.width())
            painter.drawText(heading, Qt::AlignVCenter, text);
    }
    painter.setFont(bold(font()));
    painter.setPen(c.text);
    painter.rotate(-90);
    for (std::size_t index = 0; index < m_gallery.fills.size(); ++index) {
        const QRect row = rectOf(0, index);
        painter.drawText(QRect(-row.bottom(), 2, row.height(), row.left() - 2), Qt::AlignCenter,
                         qs(m_gallery.fills[index]));
    }
}

} // namespace leeway::views
