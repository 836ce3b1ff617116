#pragma once

#include "core/job/backend.h"
#include "core/job/kernel.h"
#include "core/model/instruction_cost.h"

namespace leeway {

/// What all the launches of a profile ask of a card. Counts are of whole warps.
struct LaunchDemand {
    InstructionCost instructions; ///< With the spills.
    double l1Passes = 0;          ///< Through the 128-byte data path that L1 and shared memory have in common.
    double spillAccesses = 0;
    /// Times that a warp waits for loads. Those that are in flight together are one wait.
    double globalWaits = 0;
    double sharedWaits = 0; ///< Local memory counts here.
};

[[nodiscard]] LaunchDemand demandOf(const LaunchProfile& profile, const KernelResources& resources,
                                    const GpuDescription& gpu);

} // namespace leeway
