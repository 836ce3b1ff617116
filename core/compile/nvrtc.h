#pragma once

#include "core/compile/compiled.h"
#include "core/support/error.h"

namespace leeway {

/// Compiles CUDA source with NVRTC. Several threads may call it at once. The working folder must be `/`.
/// Slow headers are precompiled into `scratch`, unless that is empty. It is the same in every call.
/// This is in a library of its own, which only the compile worker links.
[[nodiscard]] Result<Compiled> compileWithNvrtc(const CompileRequest& request, const std::filesystem::path& scratch);

} // namespace leeway
