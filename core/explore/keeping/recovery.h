#pragma once

#include "core/explore/exploration.h"
#include "core/explore/keeping/unsaved_edits.h"

#include <chrono>

// Work that has not been saved, kept where it outlives the program.
namespace leeway {

/// `leeway` under `$XDG_STATE_HOME` or `~/.local/state`.
[[nodiscard]] std::optional<std::filesystem::path> defaultStateFolder();

struct UnsavedWork {
    Exploration exploration;
    std::filesystem::path path;               ///< Of its file; empty if it has none yet.
    std::shared_ptr<const Exploration> saved; ///< What that file held, for a later merge. Never null.
    Plan plan;
    UnsavedEdits edits;
};

/// One window's place for its unsaved work. It is locked while this lives, and the system lifts the lock when the
/// process ends, in whatever way. Destroying it leaves the work there.
class RecoveryFolder {
public:
    [[nodiscard]] static Result<RecoveryFolder> create(const std::filesystem::path& stateFolder);
    /// Takes over one whose window has gone.
    [[nodiscard]] static Result<RecoveryFolder> claim(const std::filesystem::path& folder);

    /// If it fails or is cut short, what was written before can still be read. PTX and data are written only once.
    [[nodiscard]] Result<void> write(UnsavedWork work);
    [[nodiscard]] Result<UnsavedWork> read() const;
    [[nodiscard]] bool exists() const;
    void remove() const;

private:
    class Lock;
    RecoveryFolder(std::filesystem::path path, std::shared_ptr<Lock> lock);

    std::filesystem::path m_path;
    std::shared_ptr<Lock> m_lock;
    std::weak_ptr<const Exploration> m_saved; ///< The one that has been written.
};

struct AbandonedWork {
    std::filesystem::path folder;
    std::string name;         ///< Of the exploration's file, or else of the workload's.
    std::size_t variants = 0; ///< Beside the baseline.
    std::chrono::system_clock::time_point when;
};

/// What windows that no longer live have left, the newest first.
[[nodiscard]] std::vector<AbandonedWork> abandonedWorkIn(const std::filesystem::path& stateFolder);

} // namespace leeway
