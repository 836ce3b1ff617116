#pragma once

#include "core/source/source_model.h"
#include "core/source/syntax.h"

namespace leeway::packing {

/// Why one thread cannot do the work of several in a kernel, whatever is done to its statements.
[[nodiscard]] std::optional<Obstacle> obstacleToLanes(const SourceModel& source, InstanceId kernel);

[[nodiscard]] bool isBarrier(const Syntax::Node& node);
/// Whether a call changes memory, so that it must be made once for each lane.
[[nodiscard]] bool hasEffect(const Syntax& syntax, NodeId call);
/// The local variable or parameter that a place is, or is a part of. Nothing for a place in memory.
[[nodiscard]] std::optional<NameId> localOf(const Syntax& syntax, NodeId place);

} // namespace leeway::packing
