#pragma once

#include "core/job/backend.h"

#include <filesystem>

namespace leeway::remote {

/// The argument that makes a program a Slurm task. The shared folder follows it.
inline constexpr std::string_view slurmTaskFlag = "--slurm-task";

/// Jobs that one task runs together. With none, it only writes `gpu.json`.
struct Parcel {
    RunOptions options;
    std::vector<std::string> jobs;

    [[nodiscard]] std::string encode() const;
    [[nodiscard]] static Parcel decode(const std::string& text);
};

/// The folder through which the slurm backend and its tasks work. A parcel is a file that moves from `queue` to
/// `taken` to `done` by renaming, which is atomic on network file systems too. Tasks take whichever parcel is next, so
/// the first to start need not wait for the rest of its array.
struct SharedFolder {
    std::filesystem::path root;

    /// The name of its Slurm jobs too.
    [[nodiscard]] std::string name() const { return root.filename(); }
    [[nodiscard]] std::filesystem::path programs() const { return root / "bin"; }
    [[nodiscard]] std::filesystem::path script() const { return root / "task.sh"; }
    /// A job folder. Its `gpu.json`, if it has one, is the card that a task must have.
    [[nodiscard]] std::filesystem::path jobs() const { return root / "jobs"; }
    [[nodiscard]] std::filesystem::path queue() const { return root / "queue"; }
    /// Here a parcel is named `PARCEL@TASK`.
    [[nodiscard]] std::filesystem::path taken() const { return root / "taken"; }
    [[nodiscard]] std::filesystem::path done() const { return root / "done"; }
    /// A result folder for each parcel.
    [[nodiscard]] std::filesystem::path results() const { return root / "results"; }
    /// What each task printed, under its name.
    [[nodiscard]] std::filesystem::path logs() const { return root / "logs"; }
};

/// How long to sleep between two looks at the folder, when nothing has happened for `quiet`.
[[nodiscard]] Seconds lookAgainAfter(Seconds quiet);

} // namespace leeway::remote
