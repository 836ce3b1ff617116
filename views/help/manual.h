#pragma once

#include <QString>

class QWidget;

namespace leeway::views {

/// Shows a page, such as `tutorial.md`, in the one window that `window` has for the manual.
void showManual(QWidget& window, const QString& page);

/// Lets F1 in a dialog show a page.
void giveManualPage(QWidget& dialog, const QString& page);

/// The page about the panel that a widget is or lies in, or else the one about the window. The widget may be null.
[[nodiscard]] QString manualPageFor(const QWidget* widget);

} // namespace leeway::views
