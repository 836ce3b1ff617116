#pragma once

#include "gpu-backends/emulator/target.h"

namespace leeway::emulator {

/// Runs a whole job, and gives only the ranges of its marks and of its buffers.
[[nodiscard]] Result<JobResult> recordRanges(const Task& task);

} // namespace leeway::emulator
