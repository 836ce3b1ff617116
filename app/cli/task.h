#pragma once

#include "app/cli/arguments.h"
#include "app/cli/progress_line.h"

namespace leeway::cli {

/// What the arguments ask for, with a saved exploration read.
struct Task {
    const Arguments& arguments;
    const Control& control;
    ProgressLine& progress;
    Plan plan;
    std::optional<Exploration> saved;
    std::optional<Variant> savedVariant;
    std::vector<std::string> warnings;
    std::string device;

    [[nodiscard]] Result<void> read();
    [[nodiscard]] Result<Environment> environment() const;
    [[nodiscard]] Result<Explorer> openExplorer();
};

/// Writes remarks to standard error.
void note(std::span<const std::string> sentences);

// The commands that have a file of their own.

[[nodiscard]] Result<ExitStatus> initWorkload(Task& task);
[[nodiscard]] Result<ExitStatus> explore(Task& task);
[[nodiscard]] Result<ExitStatus> searchPlans(Task& task);
[[nodiscard]] Result<ExitStatus> showRegisters(Task& task);
[[nodiscard]] Result<ExitStatus> showErrors(Task& task);
[[nodiscard]] Result<ExitStatus> showFaults(Task& task);
[[nodiscard]] Result<ExitStatus> writeReport(Task& task);

} // namespace leeway::cli
