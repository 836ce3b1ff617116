#pragma once

#include "benchmarks/score/cases.h"
#include "core/compile/cache.h"
#include "core/model/launch_demand.h"

namespace leeway::score {

/// A case, taken as far as it goes without the model's constants.
struct Prepared {
    Case measured;
    LaunchDemand demand;
    LaunchDemand fromPtx; ///< As it would be without nvdisasm.
    bool isSampled = false;
    bool dependsOnData = false;
    double rooflineMs = 0; ///< The longer of its arithmetic at the peak rate, and its buffers at DRAM's.
};

/// Compiles, disassembles and traces a case, or finds that in the cache. `tracerVersion` is part of a trace's key.
[[nodiscard]] Result<Prepared> prepare(const Case& measured, const std::filesystem::path& kernelFolder, Cache& cache,
                                       const std::string& tracerVersion);

} // namespace leeway::score
