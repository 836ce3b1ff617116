#pragma once

#include "core/technique/plan.h"
#include "views/editing/disk_watch.h"
#include "views/state/explorer_thread.h"

#include <QWidget>

namespace leeway::capture {
struct Report;
}

namespace leeway::views {

class CaptureDialog;
class NoticeBar;
class Panel;
class Workbench;
class WorkloadDialog;

/// What the File menu does: the dialogs, the question about unsaved work, and the notices about how it went.
class FileCommands : public QObject {
public:
    FileCommands(Workbench& workbench, NoticeBar& notices, QWidget& window, EnvironmentFactory makeEnvironment);
    ~FileCommands() override;

    /// Asks for a file if `path` is empty. For a source it drafts a workload. Returns whether it is being opened.
    bool open(QString path, std::vector<std::string> settings = {}, Plan plan = {});
    void openSource();
    /// Shows the dialog. Nothing is built or run until the user asks for that there.
    void captureProgram();
    void editWorkload();
    void reload();
    bool save();
    bool saveAs();
    void exportPatch();
    void exportPicture(Panel& panel);
    /// Offers to save unsaved work, and returns false if the user would rather stay.
    [[nodiscard]] bool mayDiscard();
    void checkDisk() { m_disk.check(); }

private:
    [[nodiscard]] QString askWhereToSave(const QString& title, const QString& name, const QStringList& filters);
    [[nodiscard]] QString stem() const;
    bool saveTo(const QString& path);
    void openCaptured(const capture::Report& report);

    Workbench& m_workbench;
    NoticeBar& m_notices;
    QWidget& m_window;
    CaptureDialog* m_capture;
    WorkloadDialog* m_form;
    QString m_lastFolder;
    DiskWatch m_disk;
};

} // namespace leeway::views
