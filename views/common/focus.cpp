#include "views/common/focus.h"

#include <QAbstractScrollArea>
#include <QApplication>
#include <QLayout>

#include <QTabWidget>

#include <algorithm>

namespace leeway::views {

namespace {

void addLaidOut(const QLayout* layout, QWidgetList& widgets) {
    for (int index = 0; layout != nullptr && index < layout->count(); ++index) {
        QLayoutItem& item = *layout->itemAt(index);
        if (item.widget() != nullptr)
            widgets << item.widget();
        addLaidOut(item.layout(), widgets);
    }
}

void addTabStops(QWidget& widget, std::vector<QWidget*>& stops) {
    if (!widget.isVisible() || !widget.isEnabled())
        return;
    if ((widget.focusPolicy() & Qt::TabFocus) != 0 && widget.focusProxy() == nullptr &&
        qobject_cast<QTabWidget*>(&widget) == nullptr) {
        stops.push_back(&widget);
        if (qobject_cast<QAbstractScrollArea*>(&widget) == nullptr)
            return;
    }
    QWidgetList children;
    addLaidOut(widget.layout(), children);
    QWidgetList loose = widget.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    loose.removeIf([&](const QWidget* child) { return child->isWindow() || children.contains(child); });
    std::ranges::sort(loose, {}, [](const QWidget* child) { return std::pair(child->y() / 8, child->x()); });
    for (QWidget* child : children + loose)
        addTabStops(*child, stops);
}

} // namespace

std::vector<QWidget*> tabStopsIn(QWidget& holder) {
    std::vector<QWidget*> stops;
    addTabStops(holder, stops);
    return stops;
}

void focusViewIn(QWidget& holder) {
    const std::vector<QWidget*> stops = tabStopsIn(holder);
    if (!stops.empty())
        std::ranges::max(stops, {}, [](const QWidget* stop) {
            return stop->width() * stop->height();
        })->setFocus(Qt::ShortcutFocusReason);
}

QWidget* besideFocus(std::span<QWidget* const> widgets, bool forward) {
    if (widgets.empty())
        return nullptr;
    for (const QWidget* holder = QApplication::focusWidget(); holder != nullptr; holder = holder->parentWidget())
        if (const auto found = std::ranges::find(widgets, holder); found != widgets.end())
            return widgets[(found - widgets.begin() + (forward ? 1 : widgets.size() - 1)) % widgets.size()];
    return forward ? widgets.front() : widgets.back();
}

} // namespace leeway::views
