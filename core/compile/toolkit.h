#pragma once

#include "core/compile/compiled.h"
#include "core/support/control.h"
#include "core/technique/patch.h"

namespace leeway {

/// Compiles a request that is PTX with the toolkit's ptxas. The result has no lowered names.
[[nodiscard]] Result<Compiled> compileWithPtxas(const CompileRequest& request);

[[nodiscard]] bool hasNvcc();

/// Compiles a whole source with nvcc, host code included, as it would be with `changes` made. Nothing on disk is
/// touched. The request's text is not used, and the result has no lowered names.
[[nodiscard]] Result<Compiled> compileWithNvcc(const SourceModel& source, std::span<const FileChange> changes,
                                               const CompileRequest& request, const Control& control);

} // namespace leeway
