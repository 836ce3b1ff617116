#include "views/editing/disk_watch.h"

#include "core/explore/keeping/embedded_data.h"
#include "core/explore/unsaved_workload.h"
#include "core/support/files.h"
#include "core/workload/compile_commands.h"
#include "views/common/wording.h"
#include "views/editing/edits.h"
#include "views/state/workbench.h"
#include "views/window/notices.h"

#include <QFileInfo>

namespace leeway::views {

namespace {

const char* const diskTopic = "disk";
constexpr std::uintmax_t largestText = 16U << 20;

std::vector<std::string> textNamesOf(const Exploration& exploration) {
    std::vector<std::string> names;
    if (!isUnsavedWorkload(exploration.workloadPath))
        names.push_back(exploration.workloadPath.filename());
    for (const SourceFile& file : exploration.sources)
        if (file.name != projectOptionsName)
            names.push_back(file.name);
    return names;
}

} // namespace

DiskWatch::DiskWatch(Workbench& workbench, NoticeBar& notices, std::function<bool()> isFormEdited)
    : m_workbench(workbench), m_notices(notices), m_isFormEdited(std::move(isFormEdited)) {
    m_settling.setSingleShot(true);
    m_settling.setInterval(250);
    connect(&m_settling, &QTimer::timeout, this, &DiskWatch::settle);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        const qsizetype before = m_watcher.files().size();
        watch();
        if (m_watcher.files().size() > before)
            m_settling.start();
    });
    connect(&workbench, &Workbench::startedOver, this, [this] {
        m_agreed = m_isAsked = false;
        m_settling.stop();
    });
    connect(&workbench, &Workbench::opened, this, &DiskWatch::check);
    connect(&workbench, &Workbench::failed, this, &DiskWatch::watch);
}

QStringList DiskWatch::watchedPaths() const {
    const Exploration& open = m_workbench.document().exploration();
    std::vector<std::string> names = textNamesOf(open);
    for (const auto& [name, hash] : open.dataHashes)
        names.push_back(name);
    if (m_workbench.error() && !m_workbench.error()->where.file.empty())
        names.push_back(m_workbench.error()->where.file);
    QStringList paths;
    for (const std::string& name : names) {
        // A file that has gone may be on its way back.
        const QFileInfo file(pathText(folderOf(open.workloadPath) / name));
        paths << (file.isFile() ? file.filePath() : file.path());
    }
    paths.removeDuplicates();
    paths.removeIf([](const QString& path) { return !QFileInfo(path).isReadable(); });
    return paths;
}

/// Again after each change, since an editor that replaces a file ends the watch on it.
void DiskWatch::watch() {
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.empty())
        m_watcher.removePaths(watched);
    if (const QStringList paths = watchedPaths(); m_workbench.hasFile() && !paths.empty())
        m_watcher.addPaths(paths);
}

/// What could not be opened has no copies to compare with, and is simply tried again.
void DiskWatch::settle() {
    const bool isUnopened = m_workbench.document().exploration().sources.empty();
    look(isUnopened && !Edits::of(m_workbench).typed() && !m_isFormEdited());
}

/// There are variants to keep if it was an edit of the workload that named a source which cannot be opened.
void DiskWatch::openAgain() {
    const Exploration& open = m_workbench.document().exploration();
    if (open.variants.empty())
        return m_workbench.reload();
    std::vector<SourceFile> files;
    if (const Result<std::string> text = readFile(open.workloadPath, largestText);
        text && !m_workbench.hasUnsavedWorkload())
        files.push_back({open.workloadPath.filename(), *text});
    m_workbench.applyFiles(files, true);
}

/// Files that were edited here are not expected to agree.
Exploration DiskWatch::expected() const {
    Exploration open = m_workbench.document().withoutVariants();
    std::erase_if(open.sources, [this](const SourceFile& file) { return Edits::of(m_workbench).isTried(file.name); });
    if (m_workbench.hasUnsavedWorkload())
        open.workloadPath += unsavedWorkloadSuffix;
    return open;
}

void DiskWatch::look(bool isAsked) {
    m_thread.stop();
    watch();
    if (m_workbench.document().exploration().sources.empty()) {
        if (isAsked)
            openAgain();
        return;
    }
    m_isAsked = m_isAsked || isAsked;
    m_thread.start([this, open = expected()](const TaskThread::Context& context) {
        Findings findings{changesOnDisk(open)};
        const std::filesystem::path folder = open.workloadPath.parent_path();
        for (const std::string& name : textNamesOf(open)) {
            Result<std::string> text = readFile(folder / name, largestText);
            findings.isWhole = findings.isWhole && text;
            if (text)
                findings.files.push_back({name, std::move(*text)});
        }
        for (const auto& [name, hash] : open.dataHashes)
            findings.isWhole = findings.isWhole && QFileInfo::exists(pathText(folder / name));
        if (!findings.changes.empty())
            findings.newData = onlyCopiesIn(open);
        std::erase_if(findings.newData,
                      [&](const std::string& name) { return !QFileInfo::exists(pathText(folder / name)); });
        context.answer([this, findings = std::move(findings)] { act(findings); });
    });
}

void DiskWatch::act(const Findings& findings) {
    const bool isAsked = std::exchange(m_isAsked, false);
    const bool follows = m_agreed && findings.isWhole && !Edits::of(m_workbench).typed() && !m_isFormEdited();
    if (findings.changes.empty()) {
        // One that embeds its data does not miss files that have gone, and must not follow others that turn up.
        m_agreed = m_agreed || findings.isWhole;
        m_notices.withdraw(diskTopic);
    } else if (isAsked || follows) {
        // The saved file is a record of other sources, which the next Save must not replace unasked.
        if (!m_agreed)
            m_workbench.document().forgetPath();
        m_notices.withdraw(diskTopic);
        if (auto copies = m_workbench.document().exploration().embeddedData) {
            for (const std::string& name : findings.newData)
                copies->erase(name);
            m_workbench.document().setEmbeddedData(std::move(copies));
        }
        // One may have been tried while the disk was being read.
        std::vector<SourceFile> files = findings.files;
        std::erase_if(files, [this](const SourceFile& file) { return Edits::of(m_workbench).isTried(file.name); });
        m_workbench.applyFiles(files, true);
    } else {
        QStringList sentences;
        for (const std::string& change : findings.changes)
            sentences << sentence(change);
        m_notices.post(diskTopic,
                       {Notice::Level::Warning, sentences.join(' '), {{"Reload from Disk", [this] { reload(); }}}});
    }
}

} // namespace leeway::views
