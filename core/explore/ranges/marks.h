#pragma once

#include "core/explore/explorer.h"
#include "core/source/span.h"

namespace leeway {

/// What the emulator saw in a run of the baseline.
struct RecordedRanges {
    /// Variables that one pointer may reach share a range. A vector or a struct has that of all its members.
    std::map<VariableId, SeenValues> variables;
    std::map<VariableId, Obstacle> unwatched;
    std::vector<SeenValues> buffers; ///< In the job's order. Those that swap share a range.
};

/// Compiles the baseline with a mark on each variable that can take one, and runs that on the emulator.
[[nodiscard]] Result<RecordedRanges> recordRanges(Explorer::Parts parts, const RunOptions& options,
                                                  const Control& control);

} // namespace leeway
