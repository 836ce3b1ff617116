#pragma once

class QMainWindow;

namespace leeway::views {

/// Lists every entry of a window's menus with its key, narrows the list as the user types, and triggers the one picked.
void findCommand(QMainWindow& window);

} // namespace leeway::views
