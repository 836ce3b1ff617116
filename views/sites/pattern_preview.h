#pragma once

#include "core/explore/perforation/pattern.h"

#include <QWidget>

namespace leeway::views {

/// Draws the kept elements as filled squares of `cell` pixels, and the others as faint ones.
void paintPattern(QPainter& painter, QPoint topLeft, const PatternCorner& corner, int cell, const QColor& kept);

/// `50 %`, or `about 33 %`.
[[nodiscard]] QString shareText(double fraction, bool isEstimate);

/// The first elements of a buffer, with those that a perforation keeps.
class PatternPreview : public QWidget {
public:
    PatternPreview();

    void setPattern(const Perforation& perforation, const Shape& shape);
    /// Greys the last pattern, while the options describe none.
    void setStale();
    [[nodiscard]] const PatternCorner& corner() const { return m_corner; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    PatternCorner m_corner;
    bool m_stale = false;
};

} // namespace leeway::views
