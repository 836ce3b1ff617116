#pragma once

#include "views/window/library.h"

#include <QObject>

class QAction;
class QMainWindow;
class QMenu;

namespace leeway::views {

class FileCommands;
class Workbench;
class Workspace;

/// The menus and the toolbar. An action's object name is its text without `&` and `…`.
class Commands : public QObject {
public:
    struct Parts {
        QMainWindow& window;
        Workbench& workbench;
        Workspace& workspace;
        FileCommands& files;
        std::function<void()> toggleStartPage;
    };
    Commands(Parts parts, const std::vector<Sample>& samples, const std::vector<std::string>& backends);

private:
    /// The action is enabled while `enabled` holds.
    QAction* add(QMenu* menu, const QString& text, const QKeySequence& key, const std::function<void()>& act,
                 std::function<bool()> enabled = {});
    void addFileMenu(const std::vector<Sample>& samples);
    void addEditMenu();
    void addRunMenu();
    void addViewMenu();
    void addLayouts(QMenu* menu);
    void addPanelKeys(QMenu* menu);
    void addMargins(QMenu* menu);
    void addThemes(QMenu* menu);
    void addHelpMenu();
    void updateActions();

    Parts m_parts;
    std::vector<std::pair<QAction*, std::function<bool()>>> m_conditions;
    QMenu* m_samples = nullptr;
};

} // namespace leeway::views
