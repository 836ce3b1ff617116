#pragma once

#include "core/explore/ranges/ranges.h"
#include "core/source/source_model.h"

namespace leeway {

/// The flags that need no run, in the order of their kinds.
struct SourceFlags {
    std::vector<std::vector<ValueFlag>> variables; ///< By VariableId.
    std::vector<std::vector<ValueFlag>> buffers;   ///< In the job's order.
};

/// A value is not followed from one launch to the next.
[[nodiscard]] SourceFlags sourceFlagsOf(const SourceModel& source, const Job& job);

} // namespace leeway
