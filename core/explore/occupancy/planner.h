#pragma once

#include "core/explore/explorer.h"
#include "core/explore/occupancy/kernel_search.h"

namespace leeway {

struct OccupancyGoal {
    double maxError = 0.01;
    std::string kernel; ///< As the workload names it. If empty, each kernel in turn, on top of the one before.
    Plan base;          ///< What to start from. Its merges and limits on registers are left out.
    std::optional<Seconds> timeLimit;
};

/// Chooses variables to merge, and their formats, so that a kernel gains as many occupancy steps as the budget allows,
/// and sets the result beside the exact ways to the same steps. The variants have no outputs.
[[nodiscard]] Result<std::vector<KernelSearch>> reachNextStep(Explorer& explorer, const OccupancyGoal& goal,
                                                              const Control& control = {});

} // namespace leeway
