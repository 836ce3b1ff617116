#pragma once

#include "app/cli/arguments.h"
#include "app/cli/progress_line.h"

namespace leeway::cli {

void addDoctorCommand(CLI::App& app, Arguments& arguments);

/// Prints what Leeway finds on this machine, and how to get the rest. The status says whether a workload can run.
[[nodiscard]] Result<ExitStatus> showCheckups(const Arguments& arguments, const Control& control,
                                              ProgressLine& progress);

} // namespace leeway::cli
