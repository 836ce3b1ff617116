#pragma once

#include "core/model/performance.h"

namespace leeway {

/// Where an SM's supply and demand curves cross.
struct OperatingPoint {
    double waitingWarps = 0;
    double requestsPerCycle = 0;
    double usefulWarps = 0; ///< Beyond this many resident warps, memory or the pipes are at their peak.
    double headroom = 1;    ///< What that many would multiply the throughput by.

    /// By enough to be worth a register.
    [[nodiscard]] bool moreWarpsHelp() const { return headroom > 1.05; }
};

/// Absent for a launch that asks nothing of memory.
[[nodiscard]] std::optional<OperatingPoint> operatingPointOf(const Transit& transit);

} // namespace leeway
