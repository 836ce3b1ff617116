#pragma once

#include "core/model/constants.h"
#include "core/model/launch_demand.h"

namespace leeway {

struct LaunchTime {
    double ms = 0;
    double overheadMs = 0;
    double clockMhz = 0; ///< Lower than was asked for if power limits it.
    PowerByPart power;
    /// What each resource would take by itself: the pipes of SmCycles, then DRAM, L2, dispatch, global atomics, latency
    /// and the overhead. Several may have one name.
    std::vector<std::pair<Bound, double>> resourceMs;
    double dramSlowdown = 1; ///< Of its latency, by queues.

    [[nodiscard]] double watts() const {
        return power.staticWatts + power.coreWatts + power.cacheWatts + power.dramWatts;
    }
    [[nodiscard]] double joules() const { return watts() * ms / 1e3; }
};

/// One launch among many in a queue. The clock is the card's own unless another is asked for.
[[nodiscard]] LaunchTime timeOf(const Card& card, const LaunchDemand& demand, const ModelConstants& constants = {},
                                std::optional<double> clockMhz = {});

/// The time in which an SM that holds this many blocks finishes as many.
[[nodiscard]] double waveCycles(const LaunchDemand& demand, const ModelConstants& constants, double blocks,
                                double dramSlowdown);

/// Copies and fills, which go at DRAM's rate.
[[nodiscard]] LaunchTime timeOfTransfers(const Card& card, double bytes, const ModelConstants& constants = {});

} // namespace leeway
