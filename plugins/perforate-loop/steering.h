#pragma once

#include "core/source/syntax.h"
#include "core/technique/code.h"

namespace leeway::looping {

/// What a loop must still do in an iteration that is skipped, so that the iterations that run see the counters that
/// they always saw, and the loop ends when it always did.
struct Steering {
    /// The last of the statements at the start of the body that may leave the loop. An iteration begins after it.
    std::optional<Span> lead;
    Code steps; ///< Statements, each with a space before it.
    /// An expression that counts the iterations beforehand, by running the steering alone on copies of its variables.
    std::optional<Code> trips;
    /// The loop's carried values, without those that the steps keep exact.
    std::vector<CarriedValue> carried;
    /// The conditions on which the steps jump, in all instances of the function.
    std::vector<NodeId> tests;
};

/// A loop that its header moves on has no steps, unless `keepsInductions` is set and its body steps a variable that it
/// also reads, such as a second index or a pointer. A loop that its body moves on always keeps those.
[[nodiscard]] tl::expected<Steering, Obstacle> steeringOf(const SourceModel& source, LoopId id, bool keepsInductions);

/// A loop's node in each instance of its function.
[[nodiscard]] std::vector<NodeId> nodesOf(const Syntax& syntax, LoopId id);

} // namespace leeway::looping
