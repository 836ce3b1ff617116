#pragma once

#include "core/capture/program/watched_run.h"

namespace leeway {
struct Environment;
}

/// Building and running a user's own program. Nothing else in Leeway runs host code, and nothing calls these but the
/// commands that say that they do.
namespace leeway::capture {

struct Request {
    UserProgram program;
    Picks picks;
    std::filesystem::path workload; ///< If empty, the first source with the extension `.toml`.
    bool replaces = false;          ///< Whether a workload that exists may be replaced.
};

/// How one buffer of the replayed workload compares with the program's run.
struct Check {
    std::string buffer;
    bool wasGotBack = false; ///< The host read these bytes. Otherwise the launches left them on the device.
    bool isSame = false;
    bool isFinite = true;
    std::optional<double> largestDifference;
};

struct Report {
    std::filesystem::path workload;
    bool ranOnGpu = false;
    std::optional<int> programStatus; ///< Absent if Leeway ended the program.
    std::vector<std::string> kernels;
    std::uint64_t launches = 0;
    std::size_t steps = 0; ///< As written.
    std::size_t buffers = 0;
    std::vector<Check> checks;
    std::vector<std::string> warnings; ///< Where the workload was cut, and what it has fixed. A sentence each.

    [[nodiscard]] bool replaysExactly() const;
    /// What was recorded, and how the replay compares, a sentence each.
    [[nodiscard]] std::vector<std::string> summary() const;
};

/// Builds and runs a program, writes its launches as a workload, and checks that by running it. The program's calls go
/// to this machine's GPU if that is the environment's backend, and else to the stand-in runtime.
[[nodiscard]] Result<Report> captureProgram(Request request, const Environment& environment, const Listener& listener,
                                            const Control& control);

/// Builds a program and runs it on the stand-in runtime. Gives its exit status.
[[nodiscard]] Result<int> emulateProgram(const UserProgram& program, const Runtime& runtime, const Listener& listener,
                                         const Control& control);

} // namespace leeway::capture
