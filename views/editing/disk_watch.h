#pragma once

#include "core/explore/exploration.h"
#include "views/state/task_thread.h"

#include <QFileSystemWatcher>
#include <QTimer>

namespace leeway::views {

class NoticeBar;
class Workbench;

/// Keeps the exploration in step with its files. While they agree, a change on disk is taken up at once. If they
/// differed already, or the user is in the middle of an edit, a notice offers that instead.
class DiskWatch : public QObject {
public:
    /// `isFormEdited` says whether a new text of the workload would overwrite something.
    DiskWatch(Workbench& workbench, NoticeBar& notices, std::function<bool()> isFormEdited);

    void check() { look(false); }
    /// Takes up the files as they are now, but for those that were edited here.
    void reload() { look(true); }

private:
    struct Findings {
        std::vector<std::string> changes; ///< As sentences.
        std::vector<SourceFile> files;    ///< The sources and the workload that could be read.
        std::vector<std::string> newData; ///< Files on disk that differ from their embedded copies.
        bool isWhole = true;              ///< No file has gone.
    };
    [[nodiscard]] QStringList watchedPaths() const;
    [[nodiscard]] Exploration expected() const;
    void watch();
    void look(bool isAsked);
    void act(const Findings& findings);
    void settle();
    void openAgain();

    Workbench& m_workbench;
    NoticeBar& m_notices;
    std::function<bool()> m_isFormEdited;
    QFileSystemWatcher m_watcher;
    QTimer m_settling; ///< An editor may take several steps to save.
    bool m_agreed = false;
    bool m_isAsked = false;
    TaskThread m_thread;
};

} // namespace leeway::views
