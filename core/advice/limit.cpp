#include "core/advice/limit.h"

#include "core/advice/costs.h"
#include "core/advice/transit.h"
#include "core/advice/units.h"

#include <fmt/core.h>

namespace leeway {

namespace {

std::string flowText(double bytes, const LaunchPerformance& launch) {
    return fmt::format("{} at {}", quantityText(bytes, "B"), quantityText(bytes / (launch.ms / 1e3), "B/s"));
}

/// What scattered accesses add to the traffic, where that is much.
std::string wasteText(const MemoryTraffic& memory) {
    const double asked = memory.l1.readBytes + memory.l1.writtenBytes - memory.localBytes;
    return memory.usedBytes > 0 && memory.usedBytes < asked / 2
               ? fmt::format(", with {} of each sector used", shareText(memory.usedBytes / asked))
               : "";
}

std::string latencyText(const LaunchPerformance& launch) {
    const std::optional<OperatingPoint> point = operatingPointOf(launch.transit);
    if (point && point->moreWarpsHelp())
        return fmt::format("{:.3g} warps on an SM, where hiding it takes {:.0f}", launch.transit.warps,
                           point->usefulWarps);
    return fmt::format("waiting alone takes {} of its time", shareText(launch.loads.front().share));
}

std::string evidenceOf(const LaunchPerformance& launch) {
    const MemoryTraffic& memory = launch.memory;
    const std::string share = shareText(launch.loads.front().share);
    switch (launch.loads.front().resource) {
    case Bound::Latency: return latencyText(launch);
    case Bound::DramBandwidth: return flowText(dramBytesOf(launch), launch) + wasteText(memory);
    case Bound::L2Bandwidth:
        return fmt::format("{}, as L1 hits {} of its reads",
                           flowText(memory.l2.readBytes + memory.l2.writtenBytes, launch),
                           shareText(memory.l1.hitRate)) +
               wasteText(memory);
    case Bound::L1Bandwidth: return fmt::format("busy for {} of its time", share) + wasteText(memory);
    case Bound::BankConflicts:
        return fmt::format("{} of {} shared-memory passes", quantityText(memory.bankConflicts),
                           quantityText(memory.sharedPasses));
    case Bound::Atomics:
        return fmt::format("{} requests, which wait {} turns for each other", quantityText(memory.atomicRequests),
                           quantityText(memory.atomicSerialisations));
    case Bound::Spills: return quantityText(memory.localBytes, "B") + " to and from local memory";
    case Bound::BlockDispatch:
        return fmt::format("starting {} blocks takes {} of its time",
                           quantityText(static_cast<double>(launch.shape.grid.volume())), share);
    case Bound::LaunchOverhead: return fmt::format("{} of a launch of {}", share, quantityText(launch.ms / 1e3, "s"));
    default: return fmt::format("busy for {} of its time", share);
    }
}

} // namespace

std::string limitText(const LaunchPerformance& launch) {
    return fmt::format("{} is limited by {} ({})", launch.shape.kernel, nameOf(launch.loads.front().resource),
                       evidenceOf(launch));
}

} // namespace leeway
