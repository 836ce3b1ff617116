#include "views/common/chip.h"

#include "views/common/theme.h"

#include <QKeyEvent>
#include <QPainter>

namespace leeway::views {

Chip::Chip(const QString& name, const QString& text, bool checkable) {
    setObjectName(name);
    setText(text);
    setCheckable(checkable);
    setFont(smallFont());
    setAttribute(Qt::WA_Hover);
    setFocusPolicy(Qt::TabFocus);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

QSize Chip::sizeHint() const {
    return fontMetrics().size(0, text()) + QSize(16, 7);
}

bool Chip::event(QEvent* event) {
    // A click on a disabled chip goes to its parent, which can say why it is disabled.
    return (isEnabled() || event->type() != QEvent::MouseButtonPress) && QAbstractButton::event(event);
}

void Chip::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        click();
    else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down)
        event->ignore(); // They are for the list that it may be in.
    else
        QAbstractButton::keyPressEvent(event);
}

void Chip::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    const bool hot = isEnabled() && (underMouse() || hasFocus());
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    if (isChecked()) {
        painter.setBrush(blend(palette().highlight().color(), c.text, hot ? 0.15 : 0));
        painter.setPen(hasFocus() ? QPen(c.text) : QPen(Qt::NoPen));
    } else if (isEnabled()) {
        painter.setBrush(blend(c.base, c.variant, isDown() ? 0.25 : hot ? 0.12 : 0));
        painter.setPen(hot ? c.variant : blend(c.base, c.text, 0.3));
    } else {
        painter.setPen(QPen(c.line, 1, Qt::DotLine));
    }
    const double radius = isCheckable() ? height() / 2.0 - 1 : 4;
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    painter.setPen(isChecked() ? palette().highlightedText().color() : blend(c.base, c.text, isEnabled() ? 0.9 : 0.38));
    painter.drawText(rect(), Qt::AlignCenter, text());
}

} // namespace leeway::views
