#pragma once

#include "core/source/clang/top_level.h"
#include "core/workload/workload.h"

#include <span>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace leeway::parsing {

/// Fills in the model's kernels, functions, variables, loops and operations.
/// `kernels` has the definition for each of `names`.
void describeFunctions(std::span<const NameUse> names, std::span<const clang::FunctionDecl* const> kernels,
                       const TopLevel& level, const SourceText& text, SourceModel& model);

} // namespace leeway::parsing
