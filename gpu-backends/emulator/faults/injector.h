#pragma once

#include "gpu-backends/emulator/target.h"

namespace leeway::emulator::faults {

/// Carries out a job of JobGoal::Faults. Each thread takes whole injections, and runs their blocks in order.
[[nodiscard]] Result<JobResult> inject(const Task& task);

} // namespace leeway::emulator::faults
