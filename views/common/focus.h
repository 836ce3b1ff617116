#pragma once

#include <span>
#include <vector>

class QWidget;

// Qt's Tab order is that in which widgets were made, and panels make theirs at any time. These go by the layouts.
namespace leeway::views {

/// What Tab can reach in a widget, in reading order.
[[nodiscard]] std::vector<QWidget*> tabStopsIn(QWidget& holder);
/// Gives the keyboard to the largest of those, which is a panel's view and not one of its controls.
void focusViewIn(QWidget& holder);
/// The one after or before that which holds the keyboard, going round. Null if there are none.
[[nodiscard]] QWidget* besideFocus(std::span<QWidget* const> widgets, bool forward);

} // namespace leeway::views
