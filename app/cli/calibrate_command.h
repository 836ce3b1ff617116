#pragma once

#include "app/cli/arguments.h"
#include "app/cli/progress_line.h"

namespace leeway::cli {

/// Measures this machine's card, writes its card file, and prints what is in that.
[[nodiscard]] Result<ExitStatus> calibrateCard(const Arguments& arguments, const Control& control,
                                               ProgressLine& progress);

} // namespace leeway::cli
