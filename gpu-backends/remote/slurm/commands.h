#pragma once

// Slurm's own programs, as the backend calls them. Jobs are known by the shared folder's name, so that one whose
// number was never heard can still be found.

#include "gpu-backends/remote/shared_folder.h"

namespace leeway::remote {

struct TaskState {
    enum class Stage { Pending, Running, Ending, Ended };
    std::string name; ///< `JOB_INDEX`.
    Stage stage = Stage::Pending;
    std::string why; ///< In Slurm's words: why it waits, or how it ended.
};

struct ArrayOrder {
    std::string program;            ///< One of the shared folder's.
    std::vector<std::string> flags; ///< From `SlurmOptions::sbatchFlags`.
    std::size_t tasks = 1;
    bool isTrial = false; ///< Slurm only says whether it would accept it.
};

/// What every task runs, with the shared folder and the program as its arguments.
[[nodiscard]] std::string_view taskScript();
[[nodiscard]] Result<void> submitArray(const SharedFolder& folder, const ArrayOrder& order, const Control& control);
/// Slurm forgets those that ended some minutes ago.
[[nodiscard]] Result<std::vector<TaskState>> listTasks(const SharedFolder& folder, const Control& control);
[[nodiscard]] Result<void> cancelTasks(const SharedFolder& folder);
/// Whether one of these failed for want of the controller's answer. It may have been carried out all the same.
[[nodiscard]] bool wentUnanswered(const Error& error);

} // namespace leeway::remote
