#pragma once

#include "core/model/cache/l2_model.h"
#include "core/model/trace.h"
#include "gpu-backends/emulator/run/launch.h"

namespace leeway::emulator {

struct LaunchSampling {
    L1Setup l1;
    int sms = 1;
    double budget = 0;
    std::uint64_t seed = 0;
    /// Every block runs, once and in full, so memory ends up as it should. Only the recording is sampled.
    bool runsWhole = false;
};

struct TracedLaunch {
    LaunchTrace trace; ///< As if L2 were empty at its start.
    bool isSampled = false;
};

/// Runs some of a launch's blocks, on their own, given a context with no sample. Observers may be null.
using RunBlocks = std::function<Result<void>(std::span<const std::uint64_t> blocks, Observer* observer)>;

[[nodiscard]] Result<TracedLaunch> traceLaunch(const LaunchContext& context, const LaunchSampling& sampling,
                                               const RunBlocks& run);

} // namespace leeway::emulator
