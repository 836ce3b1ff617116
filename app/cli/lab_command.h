#pragma once

#include "app/cli/task.h"

namespace leeway::cli {

void addLabCommand(CLI::App& app, Arguments& arguments);

/// Works through a lab with its solutions, and says what is wrong with it.
[[nodiscard]] Result<ExitStatus> checkLab(Task& task);

} // namespace leeway::cli
