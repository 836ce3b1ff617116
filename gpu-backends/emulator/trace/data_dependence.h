#pragma once

#include "core/ptx/module.h"

namespace leeway::emulator {

/// Whether a value from a buffer may decide a branch or an address anywhere in the module. If not, a trace is the
/// same whatever the buffers hold. It errs towards true.
[[nodiscard]] bool dependsOnData(const ptx::Module& module);

} // namespace leeway::emulator
