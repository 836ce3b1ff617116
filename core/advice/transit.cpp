#include "core/advice/transit.h"

#include <algorithm>
#include <cmath>

namespace leeway {

std::optional<OperatingPoint> operatingPointOf(const Transit& transit) {
    const double round = transit.latencyCycles + transit.workCycles;
    const double peak = std::min(transit.peakSupply, transit.peakDemand);
    if (!(transit.warps > 0 && transit.latencyCycles > 0 && transit.workCycles > 0 && peak > 0) ||
        !std::isfinite(round * peak))
        return std::nullopt;
    const double rate = std::min(transit.warps / round, peak);
    // The warps that neither side needs queue at the side that is at its peak.
    const double waiting = transit.peakSupply < transit.peakDemand ? transit.warps - rate * transit.workCycles
                                                                   : rate * transit.latencyCycles;
    return OperatingPoint{waiting, rate, round * peak, peak / rate};
}

} // namespace leeway
