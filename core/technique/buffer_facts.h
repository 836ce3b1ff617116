#pragma once

#include "core/access/pattern.h"

#include <map>

namespace leeway {

/// What the source says of the workload's buffers.
struct BufferFacts {
    std::vector<BufferAccess> accesses; ///< Not checked against a trace.
    /// By the buffer's name: where its values become an index or a loop's bound, or decide who reaches a barrier.
    std::map<std::string, Location> steers;
};

} // namespace leeway
