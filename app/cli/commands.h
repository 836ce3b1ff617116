#pragma once

#include "app/cli/arguments.h"

namespace leeway::cli {

/// Carries a command out, and prints its result on standard output and its progress and notes on standard error.
[[nodiscard]] Result<ExitStatus> runCommand(const Arguments& arguments, const std::stop_token& stop);

} // namespace leeway::cli
