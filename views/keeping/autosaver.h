#pragma once

#include "core/explore/keeping/recovery.h"
#include "views/state/task_thread.h"

#include <QTimer>

namespace leeway::views {

class NoticeBar;
class Workbench;

/// Keeps a copy of any unsaved work in the state folder, and removes it once there is none. It never touches the user's
/// own files. The copy outlives this object unless `discard` was called.
class Autosaver : public QObject {
public:
    struct Hooks {
        std::function<std::optional<std::string>()> formText; ///< If it has not been applied.
        std::function<void()> save;
    };
    /// It does nothing if `stateFolder` is empty.
    Autosaver(Workbench& workbench, NoticeBar& notices, std::filesystem::path stateFolder, Hooks hooks);
    ~Autosaver() override;

    /// Goes on in the folder that the open work was recovered from, so that there is never a moment without a copy.
    void adopt(RecoveryFolder folder);
    /// For a window that the user has chosen to close.
    void discard();

private:
    struct State {
        std::uint64_t revision = 0;
        Plan plan;
        UnsavedEdits edits;

        bool operator==(const State&) const = default;
    };

    void check();
    /// Off the UI thread.
    [[nodiscard]] Result<void> keep(std::optional<UnsavedWork> work, std::optional<RecoveryFolder> adopted);
    void report(const Result<void>& kept);

    Workbench& m_workbench;
    NoticeBar& m_notices;
    std::filesystem::path m_stateFolder;
    Hooks m_hooks;
    QTimer m_timer;
    std::optional<State> m_kept = State(); ///< Absent after a failure. With no work it is the default.
    std::optional<RecoveryFolder> m_adopted;
    bool m_isBusy = false;
    bool m_discards = false;
    std::optional<RecoveryFolder> m_folder; ///< Only tasks touch it.
    std::optional<TaskThread> m_thread{std::in_place};
};

} // namespace leeway::views
