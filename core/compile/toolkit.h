#pragma once

#include "core/compile/compiled.h"
#include "core/support/control.h"
#include "core/support/error.h"

namespace leeway {

namespace limits {
/// For parsing the source, and for each compile.
inline constexpr Seconds compileTime{300};
} // namespace limits

/// Compiles a request that is PTX with the toolkit's ptxas.
[[nodiscard]] Result<Compiled> compileWithPtxas(const CompileRequest& request);

/// `$LEEWAY_NVCC`, or the toolkit's.
[[nodiscard]] std::filesystem::path nvccPath();
[[nodiscard]] bool hasNvcc();

/// Whether nvcc also runs the host's compiler, to see that it accepts the file. Nothing is linked or run.
enum class HostPass { Skip, Compile };

/// Compiles with nvcc in a scratch folder. The request's relative include folders are below that.
[[nodiscard]] Result<Compiled> compileWithNvcc(const CompileRequest& request, HostPass host, const Control& control,
                                               Seconds timeLimit = limits::compileTime);

} // namespace leeway
