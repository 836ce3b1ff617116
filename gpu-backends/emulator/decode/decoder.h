#pragma once

#include "gpu-backends/emulator/memory.h"
#include "gpu-backends/emulator/program.h"
#include "gpu-backends/emulator/vector_unit.h"

#include <functional>

namespace leeway::emulator {

class Builder;
struct FunctionLayout;

/// May add ops after an instruction's own. They run in the lanes that it ran in.
using AfterInstruction = std::function<void(const ptx::Instruction&, const FunctionLayout&, Builder&)>;

/// Decodes one of the module's kernels. An instruction that is not supported is no error until a thread reaches it.
[[nodiscard]] Result<Program> decodeKernel(const ptx::Module& module, const ptx::Function& kernel,
                                           const DeviceMemory& memory, VectorUnit unit,
                                           const AfterInstruction& after = {});

} // namespace leeway::emulator
