#pragma once

#include "gpu-backends/emulator/jit/code_cache.h"

namespace leeway::emulator::jit {

/// A CodeGenerator for this host's processor.
[[nodiscard]] MachineCode generateWithLlvm(const Kernel& kernel);

} // namespace leeway::emulator::jit
