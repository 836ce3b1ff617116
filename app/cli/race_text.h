#pragma once

#include "app/cli/report.h"

namespace leeway::cli {

/// What `run` says of each side's races, schedules and dropped barriers.
[[nodiscard]] std::string racesText(const Comparison& comparison);

} // namespace leeway::cli
