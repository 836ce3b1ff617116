#include "views/keeping/saver.h"

#include "core/explore/keeping/embedded_data.h"
#include "core/explore/unsaved_workload.h"
#include "views/common/wording.h"
#include "views/state/workbench.h"
#include "views/window/library.h"
#include "views/window/notices.h"

#include <QEventLoop>
#include <QGuiApplication>

namespace leeway::views {

namespace fs = std::filesystem;

namespace {

const char* const savingTopic = "file";

/// With no `base` it replaces the file.
Result<std::optional<MergedExploration>> writeSnapshot(const fs::path& file, const Exploration* base,
                                                       const Exploration& snapshot) {
    if (!isExplorationPath(file))
        return badInput({file.string()}, "an exploration's name must end in .leeway");
    // Such a file could not be opened again, and it may take the place of one that can.
    if (snapshot.sources.empty())
        return badInput({file.string()}, "not saved, as the source that the workload names has not been read",
                        "mend any error in the workload, and save once it has opened");
    if (base)
        return saveMerged(file, *base, snapshot);
    return MergedExploration{LEEWAY_TRY(saveInstead(file, snapshot)), {}};
}

} // namespace

Exploration snapshotOf(Workbench& workbench) {
    Exploration snapshot = workbench.document().exploration();
    if (workbench.hasUnsavedWorkload())
        snapshot.workloadPath += unsavedWorkloadSuffix;
    return snapshot;
}

Saver::Saver(Workbench& workbench, NoticeBar& notices, std::function<void()> saveAs)
    : m_workbench(workbench), m_notices(notices), m_saveAs(std::move(saveAs)) {}

void Saver::save(const fs::path& file) {
    enqueue([this, file] { return saving(file, false); });
}

void Saver::setEmbedding(bool embeds) {
    enqueue([this, embeds] { return embeds ? embedding() : leavingOut(); });
}

bool Saver::finish() {
    if (m_isBusy) {
        QEventLoop loop;
        connect(this, &Saver::idle, &loop, &QEventLoop::quit);
        QGuiApplication::setOverrideCursor(Qt::WaitCursor);
        loop.exec(QEventLoop::ExcludeUserInputEvents);
        QGuiApplication::restoreOverrideCursor();
    }
    return m_hasSaved;
}

void Saver::enqueue(std::function<Work()> prepare) {
    m_notices.withdraw(savingTopic);
    m_waiting.push_back(std::move(prepare));
    if (!m_isBusy)
        startNext();
}

void Saver::startNext() {
    m_isBusy = !m_waiting.empty();
    if (!m_isBusy)
        return emit idle();
    const Work work = m_waiting.front()();
    m_waiting.pop_front();
    m_thread.start([this, work, known = m_workbench.document().onDisk()](const TaskThread::Context& context) {
        context.answer([this, known, then = work()] {
            // Otherwise another exploration has been opened meanwhile.
            if (m_workbench.document().onDisk() == known)
                then();
            else
                m_waiting.clear();
            startNext();
        });
    });
}

Saver::Work Saver::saving(const fs::path& file, bool replaces) {
    m_hasSaved = false;
    const Document& document = m_workbench.document();
    const auto snapshot = std::make_shared<const Exploration>(snapshotOf(m_workbench));
    return [=, this, own = document.path(), base = document.onDisk(), revision = document.revision()] {
        std::error_code ignored;
        const bool merges = !replaces && (file == own || fs::equivalent(file, own, ignored));
        const auto saved = std::make_shared<Result<std::optional<MergedExploration>>>(
            writeSnapshot(file, merges ? base.get() : nullptr, *snapshot));
        return [=, this] {
            if (!*saved)
                complain(saved->error(), file);
            else if (!**saved)
                askAboutReplacing(file);
            else
                accept(file, *snapshot, m_workbench.document().revision() == revision, std::move(***saved));
        };
    };
}

void Saver::accept(const fs::path& file, const Exploration& snapshot, bool isCurrent, MergedExploration saved) {
    Document& document = m_workbench.document();
    // The user may have gone on working meanwhile.
    Exploration now = mergeExplorations(snapshot, document.exploration(), saved.exploration).exploration;
    if (const auto& written = saved.exploration.embeddedData; written && now.embeddedData)
        now.embeddedData->insert(written->begin(), written->end());
    document.setOnDisk(std::make_shared<const Exploration>(std::move(saved.exploration)));
    document.reset(std::move(now), file, !isCurrent);
    addRecentFile(pathText(file));
    m_hasSaved = true;
    if (saved.remarks.empty())
        return;
    QString text =
        "Another window or command had saved to " + pathText(file.filename()) + ". Both its work and yours are kept.";
    for (const std::string& remark : saved.remarks)
        text += ' ' + qs(remark);
    m_notices.post(savingTopic, {Notice::Level::Note, text});
}

void Saver::askAboutReplacing(const fs::path& file) {
    const auto replace = [this, file] { enqueue([this, file] { return saving(file, true); }); };
    m_notices.post(savingTopic,
                   {Notice::Level::Warning,
                    "Not saved. Another window or command has saved to " + pathText(file.filename()) +
                        ", for another workload, source or data than yours, so the variants cannot be merged. "
                        "Save As keeps both.",
                    {{"Save As…", m_saveAs}, {"Replace Theirs", replace}}});
}

void Saver::complain(const Error& error, const fs::path& file) {
    Notice notice = noticeOf(error);
    notice.buttons = {{"Save As…", m_saveAs}, {"Try Again", [this, file] { save(file); }}};
    m_notices.post(savingTopic, notice);
}

Saver::Work Saver::embedding() {
    return [this, snapshot = snapshotOf(m_workbench)] {
        return
            [this, copies = withDataEmbedded(snapshot).map([](const Exploration& all) { return all.embeddedData; })] {
                if (copies)
                    m_workbench.document().setEmbeddedData(*copies);
                else
                    m_notices.post(savingTopic, noticeOf(copies.error()));
            };
    };
}

Saver::Work Saver::leavingOut() {
    return [this, snapshot = snapshotOf(m_workbench)] {
        QStringList names;
        for (const std::string& name : onlyCopiesIn(snapshot))
            names << qs(name);
        return [this, names] {
            const auto leaveOut = [this] {
                m_notices.withdraw(savingTopic);
                m_workbench.document().setEmbeddedData(std::nullopt);
            };
            if (names.isEmpty())
                return leaveOut();
            m_notices.post(savingTopic,
                           {Notice::Level::Warning,
                            "The data stays embedded, as this is the only copy here of " + names.join(", ") + '.',
                            {{"Leave It Out Anyway", leaveOut}}});
        };
    };
}

} // namespace leeway::views
