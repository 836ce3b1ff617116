#include "views/common/flat_style.h"

#include "views/common/theme.h"

#include <QPainter>
#include <QStyleOption>

namespace leeway::views {

namespace {

void underline(QPainter& painter, const QRect& rect, int thickness, const QColor& colour) {
    painter.fillRect(rect.left(), rect.bottom() + 1 - thickness, rect.width(), thickness, colour);
}

void drawTab(QPainter& painter, const QStyleOption& option) {
    const Colours c = colours();
    if (option.state.testFlag(QStyle::State_Selected)) {
        painter.fillRect(option.rect, c.base);
        underline(painter, option.rect, 2, c.variant);
    } else if (option.state.testFlag(QStyle::State_MouseOver)) {
        painter.fillRect(option.rect, blend(c.window, c.base, 0.5));
    }
}

} // namespace

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    switch (element) {
    case PE_IndicatorDockWidgetResizeHandle:
        if (option->state.testFlag(State_MouseOver))
            painter->fillRect(option->rect, colours().line);
        break;
    case PE_FrameTabBarBase: break;
    case PE_Frame:
    case PE_FrameLineEdit:
        painter->save();
        painter->setPen(option->state.testFlag(State_HasFocus) ? colours().variant : colours().line);
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
        break;
    default: QProxyStyle::drawPrimitive(element, option, painter, widget);
    }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
    switch (element) {
    case CE_ToolBar: return underline(*painter, option->rect, 1, colours().line);
    case CE_TabBarTabShape: return drawTab(*painter, *option);
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
        painter->fillRect(option->rect, colours().base);
        return underline(*painter, option->rect, 1, colours().line);
    case CE_DockWidgetTitle:
        painter->save();
        painter->setFont(bold(painter->font()));
        QProxyStyle::drawControl(element, option, painter, widget);
        return painter->restore();
    default: QProxyStyle::drawControl(element, option, painter, widget);
    }
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                                  const QWidget* widget) const {
    return QProxyStyle::sizeFromContents(type, option, size, widget) +
           (type == CT_ItemViewItem ? QSize(6, 4) : QSize(0, 0));
}

/// A picker's list scrolls, as it may have hundreds of items. A style sheet could say so too, but would keep the
/// colours of the theme that it was set under.
int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const {
    return hint == SH_ComboBox_Popup ? 0 : QProxyStyle::styleHint(hint, option, widget, data);
}

} // namespace leeway::views
