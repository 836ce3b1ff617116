#pragma once

#include "core/model/trace.h"
#include "gpu-backends/emulator/emulator.h"

namespace leeway::emulator {

/// Traces a job in this process. Large work is sampled: launches, blocks and the trips of loops. The result depends
/// only on the job, the request and the seed.
[[nodiscard]] Result<JobTrace> trace(const Job& job, const TraceRequest& request, const Settings& settings = {},
                                     const Control& control = {});

} // namespace leeway::emulator
