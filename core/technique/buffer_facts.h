#pragma once

#include "core/access/pattern.h"

#include <map>

namespace leeway {

struct Facts;

/// What the source says of the workload's buffers.
struct BufferFacts {
    std::vector<BufferAccess> accesses; ///< Not checked against a trace.
    /// By the buffer's name: where its values become an index or a loop's bound, or decide who reaches a barrier.
    std::map<std::string, Location> steers;
};

/// Whether it is small, and every kernel that reads it does so in the `full` pattern.
[[nodiscard]] bool isTableOfWeights(const std::string& buffer, const Facts& facts);
/// Why no load of such a buffer is left out.
inline constexpr std::string_view weightsReason = "its pattern is full: all threads read the same elements, which stay "
                                                  "in the cache, and an error would reach them all";

} // namespace leeway
