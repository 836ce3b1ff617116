#pragma once

#include "core/model/performance.h"

namespace leeway {

/// What limits a launch, and the figure that shows it: `step is limited by DRAM bandwidth (537 MB at 2.79 TB/s)`.
/// The launch must have a load.
[[nodiscard]] std::string limitText(const LaunchPerformance& launch);

} // namespace leeway
