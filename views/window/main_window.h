#pragma once

#include "views/state/workbench.h"

#include <QMainWindow>

class QStackedWidget;

namespace leeway::views {

class Commands;
class FileCommands;
class LabCommands;
class NoticeBar;
class StartPage;
class Workspace;
struct Sample;

/// What the program gives the window.
struct WindowSetup {
    EnvironmentFactory makeEnvironment;
    std::vector<std::string> backends; ///< To pick from.
    Target target;
    std::filesystem::path samplesFolder;
    std::filesystem::path stateFolder; ///< For autosave, of which there is none if it is empty.
    std::vector<std::filesystem::path> labFolders;
};

/// Sets the style, the theme and the icon. Call it once, before making a window.
void prepareApplication();

/// The start page or the workspace, between the menus and the status line.
class MainWindow : public QMainWindow {
public:
    explicit MainWindow(const WindowSetup& setup);
    ~MainWindow() override;

    /// `settings` and `plan` are those of `--set` and `--apply`. What goes wrong is shown in the window.
    void open(const std::filesystem::path& path, std::vector<std::string> settings = {}, Plan plan = {});

    [[nodiscard]] Workbench& workbench() { return m_workbench; }
    [[nodiscard]] Workspace& workspace() const { return *m_workspace; }
    [[nodiscard]] FileCommands& files() const { return *m_files; }
    [[nodiscard]] NoticeBar& notices() const { return *m_notices; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    [[nodiscard]] StartPage* makeStartPage(const std::vector<Sample>& samples);
    void showStartPage(bool show);
    void showTitle();
    void showNotices();

    Workbench m_workbench;
    QStackedWidget* m_pages;
    NoticeBar* m_notices;
    Workspace* m_workspace;
    std::unique_ptr<FileCommands> m_files;
    std::unique_ptr<LabCommands> m_labs;
    std::unique_ptr<Commands> m_commands;
};

} // namespace leeway::views
