#pragma once

#include "plugins/perforate-loop/steering.h"

namespace leeway::looping {

/// Whether the threads that meet in a loop surely make the same number of trips, and so skip the same iterations:
/// those of the block if it holds a barrier, and those of the warp if it holds only shuffles and votes.
///
/// A block's rows are taken to be whole warps. Where they are not, shuffles in a loop that depends on the row can only
/// be among the lanes of one row, and those agree.
[[nodiscard]] bool threadsAgree(const SourceModel& source, LoopId id, const Steering& steering);

} // namespace leeway::looping
