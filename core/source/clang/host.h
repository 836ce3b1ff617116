#pragma once

#include "core/source/clang/top_level.h"
#include "core/source/host_code.h"

#include <span>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace leeway::parsing {

/// `model` has its functions already. Host code may have errors, or lie behind an `#if` that was not entered: a holder
/// or a kernel that such code names is marked as one that cannot be followed.
[[nodiscard]] HostCode describeHostCode(const clang::ASTContext& context,
                                        std::span<const clang::FunctionDecl* const> kernels, const TopLevel& level,
                                        const SourceText& text, const SourceModel& model);

} // namespace leeway::parsing
