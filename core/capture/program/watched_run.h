#pragma once

#include "core/capture/program/user_program.h"
#include "core/capture/recording/recording.h"
#include "core/support/process.h"

namespace leeway::capture {

struct BuiltProgram;

/// The launches to record.
struct Picks {
    std::vector<std::string> kernels; ///< Empty for all.
    /// Counted from 1, among the launches of those kernels.
    std::uint64_t firstLaunch = 1;
    std::optional<std::uint64_t> lastLaunch;

    /// Reads `5`, `5-8`, `5-` or `-8`.
    [[nodiscard]] Result<void> setLaunches(std::string_view range);
};

struct ProgramRun {
    std::optional<int> status; ///< The exit status, or 128 plus the signal. Absent if it met its time limit.
    Recording recording;

    /// Why the stand-in or the recorder ended the program, if one did.
    [[nodiscard]] std::optional<Error> failure() const;
    [[nodiscard]] bool wasKilled() const;
    /// As a clause: `exited with status 1`.
    [[nodiscard]] std::string ending() const;
};

/// Runs a program until it ends, is stopped or meets its time limit. The recording's files go with `built`.
[[nodiscard]] Result<ProgramRun> runProgram(const BuiltProgram& built, const UserProgram& program,
                                            const Runtime& runtime, const Picks& picks, const Listener& listener,
                                            const Control& control);

[[nodiscard]] Command withVariables(const std::map<std::string, std::string>& variables, const Command& command);

} // namespace leeway::capture
