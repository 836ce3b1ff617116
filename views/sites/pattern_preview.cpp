#include "views/sites/pattern_preview.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QPainter>

#include <cmath>

namespace leeway::views {

namespace {

constexpr int previewRows = 8;
constexpr int previewColumns = 12;
constexpr int previewCell = 6;

} // namespace

void paintPattern(QPainter& painter, QPoint topLeft, const PatternCorner& corner, int cell, const QColor& kept) {
    const Colours c = colours();
    const QColor faint = blend(c.base, c.text, 0.14);
    for (int y = 0; y < corner.rows; ++y)
        for (int x = 0; x < corner.columns; ++x)
            painter.fillRect(QRect(topLeft + QPoint(x, y) * cell, QSize(cell - 1, cell - 1)),
                             corner.kept[y * corner.columns + x] ? kept : faint);
}

QString shareText(double fraction, bool isEstimate) {
    return isEstimate ? "about " + percentText(std::round(fraction * 100) / 100) : percentText(fraction);
}

PatternPreview::PatternPreview() {
    setObjectName("patternPreview");
    setAccessibleName("The pattern of kept elements");
    setToolTip(plainTip("The buffer's first elements. Those in colour are kept, and the others are filled in."));
}

void PatternPreview::setPattern(const Perforation& perforation, const Shape& shape) {
    m_corner = cornerOf(perforation, shape, previewRows, previewColumns);
    m_stale = false;
    setFixedSize(previewColumns * previewCell, m_corner.rows * previewCell);
    update();
}

void PatternPreview::setStale() {
    m_stale = true;
    update();
}

void PatternPreview::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(this);
    paintPattern(painter, {}, m_corner, previewCell, m_stale ? blend(c.base, c.text, 0.35) : c.variant);
}

} // namespace leeway::views
