#include "views/performance/diagram.h"

#include "views/common/wording.h"

#include <QHelpEvent>
#include <QToolTip>

namespace leeway::views {

Diagram::Diagram(const QString& name) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Diagram::drawPicture(QPaintDevice& device) {
    Canvas canvas;
    canvas.painter.begin(&device);
    canvas.painter.fillRect(rect(), canvas.c.base);
    canvas.painter.setRenderHint(QPainter::Antialiasing);
    draw(canvas);
    m_tips = std::move(canvas.tips);
}

void Diagram::Canvas::write(const QRectF& area, const QString& text, const QColor& colour, Qt::Alignment side,
                            const QFont& font) {
    painter.setFont(font);
    painter.setPen(colour);
    painter.drawText(area, static_cast<int>(side | Qt::AlignVCenter),
                     QFontMetricsF(font).elidedText(text, Qt::ElideRight, area.width()));
}

int Diagram::lineHeight() {
    return QFontMetrics(smallFont()).height() + 1;
}

bool Diagram::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text;
    for (const Tip& tip : m_tips)
        if (tip.area.contains(help->pos()))
            text = plainTip(tip.text);
    QToolTip::showText(help->globalPos(), text, this);
    return true;
}

void Diagram::paintEvent(QPaintEvent*) {
    drawPicture(*this);
}

} // namespace leeway::views
