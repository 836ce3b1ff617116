#pragma once

#include "core/compile/compiled.h"
#include "core/support/error.h"

namespace leeway {

/// Compiles CUDA source with NVRTC. Several threads may call it at once. The working folder must be `/`.
/// This is in a library of its own, which only the compile worker links.
[[nodiscard]] Result<Compiled> compileWithNvrtc(const CompileRequest& request);

} // namespace leeway
