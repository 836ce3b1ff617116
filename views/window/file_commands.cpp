#include "views/window/file_commands.h"

#include "core/labs/lab.h"
#include "core/support/files.h"
#include "core/technique/patch.h"
#include "views/capture/capture_dialog.h"
#include "views/common/picture_export.h"
#include "views/common/wording.h"
#include "views/editing/edits.h"
#include "views/state/workbench.h"
#include "views/window/library.h"
#include "views/window/notices.h"
#include "views/workload/workload_dialog.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMessageBox>

namespace leeway::views {

namespace {

/// The notice about the last thing done with a file.
const char* const fileTopic = "file";

Notice exportNotice(const ExportedPatch& patch, const QString& path, const QString& folder) {
    QStringList lines{"Wrote " + QFileInfo(path).fileName() + ", to apply in " + folder + '.'};
    for (const std::string& finding : patch.findings)
        lines << sentence(finding);
    const QString command = "git -C " + shellWord(folder) + " apply " + shellWord(path);
    return {patch.differs ? Notice::Level::Warning : Notice::Level::Note,
            lines.join('\n'),
            {{"Copy Command", [command] { QApplication::clipboard()->setText(command); }}}};
}

/// Returns false if the user would rather stay, or if `save` does.
bool offerToSave(QWidget& window, const QString& question, const std::function<bool()>& save) {
    QMessageBox box(QMessageBox::Question, "Leeway", {}, QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel,
                    &window);
    box.setTextFormat(Qt::PlainText);
    box.setText(question);
    box.setDefaultButton(QMessageBox::Save);
    const int answer = box.exec();
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

} // namespace

FileCommands::FileCommands(Workbench& workbench, NoticeBar& notices, QWidget& window,
                           const EnvironmentFactory& makeEnvironment, const std::filesystem::path& stateFolder)
    : m_workbench(workbench), m_notices(notices), m_window(window),
      m_capture(new CaptureDialog(
          workbench, makeEnvironment, [this](const auto& report) { openCaptured(report); }, window)),
      m_form(new WorkloadDialog(
          workbench, makeEnvironment, [this] { return mayDiscard(); }, window)),
      m_disk(workbench, notices, [this] { return m_form->isEdited(); }),
      m_saver(workbench, notices, [this] { saveAs(); }),
      m_autosaver(workbench, notices, stateFolder, {[this] { return m_form->editedText(); }, [this] { save(); }}),
      m_recovery(notices, stateFolder, std::bind_front(&FileCommands::recover, this)),
      m_report(workbench, notices, makeEnvironment) {
    m_recovery.look();
    connect(&workbench, &Workbench::choicesDropped, this, [this](const QStringList& choices) {
        m_notices.post(fileTopic,
                       {Notice::Level::Warning, "Left out, as their sites have changed: " + choices.join(", ")});
    });
}

FileCommands::~FileCommands() {
    delete m_capture;
    delete m_form;
}

bool FileCommands::open(QString path, std::vector<std::string> settings, Plan plan) {
    if (path.isEmpty())
        path = QFileDialog::getOpenFileName(
            &m_window, "Open", m_lastFolder,
            "Workloads, explorations, labs and sources (*.toml *.leeway *.cu *.cuh);;All files (*)");
    if (openLab && labs::isLabPath(path.toStdString()))
        return startLab(path, !settings.empty() || !plan.empty());
    if (path.isEmpty() || !mayDiscard())
        return false;
    m_notices.withdraw(fileTopic);
    if (isExplorationPath(path.toStdString())) {
        if (settings.empty())
            openExploration(path, plan);
        else
            m_notices.post(fileTopic, noticeOf({.where = {path.toStdString()},
                                                .message = "--set cannot change a saved exploration",
                                                .hint = "open its workload instead"}));
        return settings.empty();
    }
    m_recovery.withdrawOtherNotices();
    if (path.endsWith(".cu") || path.endsWith(".cuh"))
        m_form->draftFrom(path.toStdString(), std::move(settings), std::move(plan));
    else
        m_workbench.open(path.toStdString(), std::move(settings), std::move(plan));
    remember(path);
    return true;
}

void FileCommands::openExploration(const QString& path, const Plan& plan) {
    const auto workDone = [this] {
        return std::tuple(m_workbench.document().revision(), Edits::of(m_workbench).typed(), m_form->editedText());
    };
    const auto before = workDone();
    m_workbench.read(path.toStdString(), [=, this](Result<Exploration> saved) {
        if (!saved)
            return m_notices.post(fileTopic, noticeOf(saved.error()));
        // The user may have gone on working meanwhile.
        if (workDone() != before && !mayDiscard())
            return;
        m_recovery.withdrawOtherNotices();
        m_workbench.openSaved(std::move(*saved), path.toStdString(), plan);
        remember(path);
    });
}

void FileCommands::remember(const QString& path) {
    m_lastFolder = QFileInfo(path).absolutePath();
    addRecentFile(path);
}

void FileCommands::recover(UnsavedWork work, RecoveryFolder folder) {
    if (!mayDiscard())
        return;
    m_notices.withdrawAll();
    const UnsavedEdits edits = work.edits;
    m_lastFolder = pathText(folderOf(work.path.empty() ? work.exploration.workloadPath : work.path));
    m_workbench.recover(std::move(work));
    Edits::of(m_workbench).restore(edits);
    m_disk.check();
    if (edits.form)
        m_form->edit(*edits.form);
    m_autosaver.adopt(std::move(folder));
    m_notices.post(fileTopic, {Notice::Level::Note,
                               "This is the recovered work. It has not been saved yet.",
                               {{"Save", [this] { save(); }}}});
}

bool FileCommands::startLab(const QString& path, bool hasFlags) {
    const Result<bool> opened = hasFlags ? badInput({path.toStdString()}, "--apply and --set cannot change a lab")
                                         : openLab(path.toStdString());
    if (!opened)
        m_notices.post(fileTopic, noticeOf(opened.error()));
    if (!opened.value_or(false))
        return false;
    m_notices.withdraw(fileTopic);
    m_recovery.withdrawOtherNotices();
    addRecentFile(path);
    return true;
}

void FileCommands::openSource() {
    const QString path =
        QFileDialog::getOpenFileName(&m_window, "Draft a Workload", m_lastFolder, "CUDA sources (*.cu *.cuh)");
    if (!path.isEmpty())
        open(path);
}

void FileCommands::captureProgram() {
    m_capture->show();
    m_capture->raise();
}

void FileCommands::openCaptured(const capture::Report& report) {
    open(pathText(report.workload));
    Notice notice = captureNotice(report);
    notice.buttons = {{"Show Output", [this] { captureProgram(); }}};
    m_notices.post("capture", notice);
}

void FileCommands::editWorkload() {
    m_form->edit();
}

void FileCommands::reload() {
    // What could not be opened starts over.
    if (const Exploration& open = m_workbench.document().exploration();
        open.sources.empty() && open.variants.empty() && !mayDiscard())
        return;
    m_notices.withdraw(fileTopic);
    m_disk.reload();
}

bool FileCommands::save() {
    const Document& document = m_workbench.document();
    // A first save that is under way is about to give it a file.
    if (document.path().empty())
        m_saver.finish();
    if (document.path().empty())
        return saveAs();
    m_saver.save(document.path());
    return true;
}

bool FileCommands::saveAs() {
    const QString path = askWhereToSave("Save Exploration", stem() + ".leeway", {"Explorations (*.leeway)"});
    if (!path.isEmpty())
        m_saver.save(path.toStdString());
    return !path.isEmpty();
}

void FileCommands::exportReport() {
    const QString path = askWhereToSave("Export Report", stem() + ".html", {"Web pages (*.html)"});
    if (!path.isEmpty())
        m_report.start(path.toStdString(), stem().toStdString());
}

void FileCommands::exportPatch() {
    const QString path = askWhereToSave("Export Patch", stem() + ".patch", {"Patches (*.patch)"});
    if (path.isEmpty())
        return;
    m_notices.withdraw(fileTopic);
    const QString folder = QFileInfo(pathText(m_workbench.document().exploration().workloadPath)).absolutePath();
    m_workbench.exportPatch([this, path, folder](const Result<ExportedPatch>& patch) {
        const Result<void> written = patch ? writePatch(path.toStdString(), patch->text) : Failure(patch.error());
        m_notices.post(fileTopic, written ? exportNotice(*patch, path, folder) : noticeOf(written.error()));
    });
}

void FileCommands::exportPicture(Panel& panel) {
    const QString path = askWhereToSave("Export " + panel.objectName(), stem() + '-' + panel.objectName().toLower(),
                                        {"PNG (*.png)", "SVG (*.svg)", "PDF (*.pdf)"});
    if (path.isEmpty())
        return;
    m_notices.withdraw(fileTopic);
    const Result<void> written = panel.isEmpty()
                                     ? badInput({}, "there is no picture to export", panel.placeholder().toStdString())
                                     : views::exportPicture(panel, path.toStdString());
    if (!written)
        m_notices.post(fileTopic, noticeOf(written.error()));
}

bool FileCommands::mayDiscard() {
    m_saver.finish();
    Edits& edits = Edits::of(m_workbench);
    const auto saveTyped = [&] {
        Result<void> saved = edits.save(std::string(edits.typed()->name));
        if (!saved && edits.canTry())
            saved.error().hint = "choose Try under the source, and then save the exploration, which keeps the edit";
        m_notices.post(fileTopic, saved ? Notice{} : noticeOf(saved.error()));
        return saved.has_value();
    };
    if (edits.typed() && !offerToSave(m_window, "Save your edit of " + qs(edits.typed()->name) + "?", saveTyped))
        return false;
    const QString workload = pathText(m_workbench.document().exploration().workloadPath.filename());
    if (m_form->isEdited() &&
        !offerToSave(m_window, "Save the form's changes to " + workload + "?", [this] { return m_form->save(); }))
        return false;
    const bool hasTried = std::ranges::any_of(m_workbench.document().exploration().sources,
                                              [&](const SourceFile& file) { return edits.isTried(file.name); });
    const QString what = QString(hasTried ? "edited source, " : "") +
                         (m_workbench.hasUnsavedWorkload() ? "workload, " : "") + "variants and notes";
    if (m_workbench.document().isModified() && !offerToSave(m_window, "Save the " + what + " of " + stem() + "?",
                                                            [this] { return save() && m_saver.finish(); }))
        return false;
    m_form->dropEdits();
    return true;
}

bool FileCommands::mayClose() {
    if (m_report.isBusy() &&
        QMessageBox::question(&m_window, "Leeway", "The report is still being made. Quit without it?",
                              QMessageBox::Yes | QMessageBox::No, QMessageBox::No) != QMessageBox::Yes)
        return false;
    const bool may = mayDiscard();
    if (may)
        m_autosaver.discard();
    return may;
}

QString FileCommands::askWhereToSave(const QString& title, const QString& name, const QStringList& filters) {
    // An installed sample or lab lies where its user cannot write.
    const bool isReadOnly = !m_lastFolder.isEmpty() && !QFileInfo(m_lastFolder).isWritable();
    QFileDialog dialog(&m_window, title, isReadOnly ? QDir::homePath() : m_lastFolder);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto takeSuffix = [&](const QString& filter) { dialog.setDefaultSuffix(filter.section("*.", 1).chopped(1)); };
    takeSuffix(filters.front());
    connect(&dialog, &QFileDialog::filterSelected, this, takeSuffix);
    dialog.selectFile(name);
    if (dialog.exec() != QDialog::Accepted)
        return {};
    const QString path = dialog.selectedFiles().front();
    m_lastFolder = QFileInfo(path).absolutePath();
    return path;
}

QString FileCommands::stem() const {
    const Document& document = m_workbench.document();
    return pathText((document.path().empty() ? document.exploration().workloadPath : document.path()).stem());
}

} // namespace leeway::views
