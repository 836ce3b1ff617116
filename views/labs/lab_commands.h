#pragma once

#include "views/labs/lab_session.h"
#include "views/window/start_page.h"

class QAction;
class QDockWidget;
class QMainWindow;
class QMenu;

namespace leeway::views {

class FileCommands;
class LabPanel;
class Workspace;

/// The labs' part of the window: their tiles, the Lab menu, and the dock. That stands beside the workspace, so that it
/// is the same in every layout.
class LabCommands : public QObject {
public:
    /// It lists the labs in `folders`, and has `files` hand it the labs that are opened.
    LabCommands(QMainWindow& window, Workbench& workbench, Workspace& workspace, FileCommands& files,
                std::vector<std::filesystem::path> folders);
    ~LabCommands() override;

    /// Each says how far the user has come.
    [[nodiscard]] std::vector<StartPage::Start> starts() const;
    [[nodiscard]] QMenu* menu() const { return m_menu; }
    /// The dock is not for the start page.
    void setWorkspaceShown(bool isShown);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QAction* add(const QString& text, const QKeySequence& key, const std::function<void()>& act);
    void showStep();
    void updateActions();
    void startAgain();

    QMainWindow& m_window;
    Workspace& m_workspace;
    FileCommands& m_files;
    std::vector<std::filesystem::path> m_folders;
    LabSession m_session;
    QMenu* m_menu;
    QDockWidget* m_dock;
    LabPanel* m_panel = nullptr;
    QAction* m_back = nullptr;
    QAction* m_next = nullptr;
    QAction* m_hint = nullptr;
    std::vector<QAction*> m_needLab;
    bool m_isWorkspaceShown = false;
};

} // namespace leeway::views
