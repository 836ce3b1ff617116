#pragma once

#include "core/job/kernel.h"
#include "core/model/card.h"

namespace leeway {

enum class Limiter { Warps, Registers, SharedMemory, Blocks, Barriers };

/// As JSON spells it: `warps`, `registers`, `shared`, `blocks`, `barriers`.
[[nodiscard]] std::string_view nameOf(Limiter limiter);

struct Occupancy {
    int blocksPerSm = 0; ///< 0 if the kernel cannot be launched.
    int warpsPerSm = 0;
    double fraction = 0;
    Limiter limitedBy = Limiter::Warps;
};

[[nodiscard]] Occupancy computeOccupancy(const Card& card, const KernelResources& resources, int blockThreads,
                                         int dynamicSharedBytes);

/// The occupancy for all register counts above the previous step's, up to `maxRegisters`.
struct OccupancyStep {
    int maxRegisters = 0;
    double fraction = 0;
};

/// Occupancy against registers, from 1 to 255, with all else as it is.
[[nodiscard]] std::vector<OccupancyStep> occupancySteps(const Card& card, const KernelResources& resources,
                                                        int blockThreads, int dynamicSharedBytes);

} // namespace leeway
