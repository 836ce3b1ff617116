#pragma once

#include "core/access/pattern.h"
#include "gpu-backends/emulator/emulator.h"

namespace leeway::emulator {

/// How the first launch of each step indexes the buffers, from the addresses of the probed blocks.
[[nodiscard]] Result<std::vector<BufferAccess>> tracePatterns(const Job& job, const Settings& settings,
                                                              const Control& control);

} // namespace leeway::emulator
