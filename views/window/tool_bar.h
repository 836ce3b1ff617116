#pragma once

#include <string>
#include <vector>

class QMainWindow;
class QMenu;

namespace leeway::views {

class Workbench;

/// Shows the frequent actions of the window's menus, which must be there, and the pickers of the backend and the card.
void addToolBar(QMainWindow& window, Workbench& workbench, QMenu& sampleMenu, const std::vector<std::string>& backends);

} // namespace leeway::views
