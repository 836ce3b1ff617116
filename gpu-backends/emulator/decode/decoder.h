#pragma once

#include "gpu-backends/emulator/memory.h"
#include "gpu-backends/emulator/program.h"
#include "gpu-backends/emulator/vector_unit.h"

namespace leeway::emulator {

/// Decodes one of the module's kernels. An instruction that is not supported is no error until a thread reaches it.
[[nodiscard]] Result<Program> decodeKernel(const ptx::Module& module, const ptx::Function& kernel,
                                           const DeviceMemory& memory, VectorUnit unit);

} // namespace leeway::emulator
