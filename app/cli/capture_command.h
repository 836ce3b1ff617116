#pragma once

#include "app/cli/arguments.h"
#include "app/cli/progress_line.h"

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace leeway::cli {

/// Adds `capture` and `emulate`. Gives how many of the words are Leeway's: after `--`, they are the program's.
[[nodiscard]] int addProgramCommands(CLI::App& app, Arguments& arguments, std::span<const char* const> words);

[[nodiscard]] Result<ExitStatus> captureWorkload(const Arguments& arguments, const Control& control,
                                                 ProgressLine& progress);
/// The status is the program's.
[[nodiscard]] Result<ExitStatus> emulateProgram(const Arguments& arguments, const Control& control,
                                                ProgressLine& progress);

} // namespace leeway::cli
