#pragma once

#include "core/technique/plan.h"
#include "views/editing/disk_watch.h"
#include "views/keeping/autosaver.h"
#include "views/keeping/recovery_offer.h"
#include "views/keeping/report_export.h"
#include "views/keeping/saver.h"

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
    FileCommands(Workbench& workbench, NoticeBar& notices, QWidget& window, const EnvironmentFactory& makeEnvironment,
                 const std::filesystem::path& stateFolder);
    ~FileCommands() override;

    /// Asks for a file if `path` is empty. For a source it drafts a workload. Returns whether it is being opened.
    bool open(QString path, std::vector<std::string> settings = {}, Plan plan = {});
    void openSource();
    /// Shows the dialog. Nothing is built or run until the user asks for that there.
    void captureProgram();
    void editWorkload();
    void reload();
    // These two only start saving, and return false if the user picks no file.
    bool save();
    bool saveAs();
    [[nodiscard]] Saver& saver() { return m_saver; }
    void exportReport();
    void exportPatch();
    void exportPicture(Panel& panel);
    /// Offers to save unsaved work, and returns false if the user would rather stay.
    [[nodiscard]] bool mayDiscard();
    /// The same for a window that is closing, whose autosave then goes too.
    [[nodiscard]] bool mayClose();
    void checkDisk() { m_disk.check(); }

    /// Where `open` sends a lab. It asks about unsaved work itself, and gives false if the user would rather stay.
    std::function<Result<bool>(const std::filesystem::path&)> openLab;

private:
    [[nodiscard]] QString askWhereToSave(const QString& title, const QString& name, const QStringList& filters);
    [[nodiscard]] QString stem() const;
    void openExploration(const QString& path, const Plan& plan);
    bool startLab(const QString& path, bool hasFlags);
    void remember(const QString& path);
    void recover(UnsavedWork work, RecoveryFolder folder);
    void openCaptured(const capture::Report& report);

    Workbench& m_workbench;
    NoticeBar& m_notices;
    QWidget& m_window;
    CaptureDialog* m_capture;
    WorkloadDialog* m_form;
    QString m_lastFolder;
    DiskWatch m_disk;
    Saver m_saver;
    Autosaver m_autosaver;
    RecoveryOffer m_recovery;
    ReportExport m_report;
};

} // namespace leeway::views
