#pragma once

#include "views/common/theme.h"

#include <QPainter>
#include <QWidget>

namespace leeway::views {

/// A drawing whose parts explain themselves when hovered.
class Diagram : public QWidget {
public:
    explicit Diagram(const QString& name);

    void drawPicture(QPaintDevice& device);

protected:
    struct Tip {
        QRectF area;
        QString text;
    };
    struct Canvas {
        QPainter painter;
        Colours c = colours();
        std::vector<Tip> tips; ///< Where they overlap, the last is shown.

        /// One line, cut short if it does not fit.
        void write(const QRectF& area, const QString& text, const QColor& colour, Qt::Alignment side = Qt::AlignLeft,
                   const QFont& font = smallFont());
    };
    virtual void draw(Canvas& canvas) const = 0;
    [[nodiscard]] static int lineHeight();

    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<Tip> m_tips;
};

} // namespace leeway::views
