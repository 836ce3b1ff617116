#pragma once

#include "core/explore/keeping/merging.h"
#include "views/state/task_thread.h"

#include <deque>

namespace leeway::views {

class NoticeBar;
class Workbench;

/// What Save would write. It shares the large parts with the document, so it is quickly made.
[[nodiscard]] Exploration snapshotOf(Workbench& workbench);

/// Saves the open exploration off the UI thread, and says in a notice what went wrong or what was merged.
class Saver : public QObject {
    Q_OBJECT
public:
    /// `saveAs` is offered as the way on from a save that failed.
    Saver(Workbench& workbench, NoticeBar& notices, std::function<void()> saveAs);

    /// Merges with what others have saved if `file` is the document's own, and otherwise replaces it.
    void save(const std::filesystem::path& file);
    /// Takes the data files into the document, or leaves them out again.
    void setEmbedding(bool embeds);

    [[nodiscard]] bool isBusy() const { return m_isBusy; }
    /// Keeps the window painted until all is written, and says whether the last save succeeded.
    bool finish();

signals:
    void idle();

private:
    /// It is called off the UI thread, and returns what is then to be called on it.
    using Work = std::function<std::function<void()>()>;

    /// `prepare` is called when its turn comes.
    void enqueue(std::function<Work()> prepare);
    void startNext();
    [[nodiscard]] Work saving(const std::filesystem::path& file, bool replaces);
    void accept(const std::filesystem::path& file, const Exploration& snapshot, bool isCurrent,
                MergedExploration saved);
    void askAboutReplacing(const std::filesystem::path& file);
    void complain(const Error& error, const std::filesystem::path& file);
    [[nodiscard]] Work embedding();
    [[nodiscard]] Work leavingOut();

    Workbench& m_workbench;
    NoticeBar& m_notices;
    std::function<void()> m_saveAs;
    std::deque<std::function<Work()>> m_waiting;
    bool m_isBusy = false;
    bool m_hasSaved = false;
    TaskThread m_thread;
};

} // namespace leeway::views
