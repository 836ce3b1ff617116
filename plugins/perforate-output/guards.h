#pragma once

#include "plugins/perforate-output/slicer.h"

namespace leeway::perforating {

/// The span of a statement, with any `#pragma unroll` before it.
[[nodiscard]] Span spanOfStatement(const Writer& writer, NodeId statement);

/// Puts lines before and after some statements of one block, or one that stands alone as a branch or a loop's body.
[[nodiscard]] SurroundStatements surround(const Writer& writer, NodeId first, NodeId last, std::vector<Code> before,
                                          std::vector<Code> after = {});

/// Puts lines at the start of the kernel's body or of a loop's.
[[nodiscard]] SurroundStatements atStartOf(const Writer& writer, NodeId body, std::vector<Code> lines);

/// What must run in one pass through `body` even if its element is skipped: barriers, the loading of shared tiles,
/// other outputs, and what later iterations use. `body` is the kernel's or a loop's.
[[nodiscard]] Slice neededAnyway(const Writer& writer, const Slicer& slicer, NodeId body);

/// Makes all else in `body` depend on a condition, which is worked out at its start.
[[nodiscard]] std::vector<Rewrite> guardsFor(const Writer& writer, const Slicer& slicer, NodeId body,
                                             const std::string& condition);

/// Makes one store depend on a condition.
[[nodiscard]] Rewrite guardFor(const Writer& writer, const Slicer& slicer, const Store& store,
                               const std::string& condition);

} // namespace leeway::perforating
