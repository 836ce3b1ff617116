#pragma once

#include "core/source/syntax.h"
#include "core/technique/rewrite.h"

namespace leeway {

/// Lets the code at a barrier ask how often its thread has been there.
struct PassCounts {
    std::string isDue; ///< An expression that counts a pass, and holds on every k-th.
    /// They declare the counts in each kernel, and hand them down to the helper that has the barrier. Those for two
    /// barriers replace the same text alike, so any number of choices share the one variable.
    std::vector<Rewrite> rewrites;
};

/// `calls` are the barrier's nodes.
[[nodiscard]] tl::expected<PassCounts, Obstacle> countPasses(const Operation& barrier, std::span<const NodeId> calls,
                                                             int k, const SourceModel& source);

} // namespace leeway
