#pragma once

#include "core/model/launch_time.h"

namespace leeway {

/// Lays a launch's work out over its time, SM by SM and wave by wave, and fills in `card` and `sms`. All else in
/// `launch` must be there.
void addMonitor(LaunchPerformance& launch, const Card& card, const LaunchTrace& trace, const LaunchDemand& demand,
                const LaunchTime& time);

} // namespace leeway
