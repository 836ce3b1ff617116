#pragma once

#include "core/source/source_model.h"
#include "core/source/syntax.h"

namespace leeway {

/// An expression that is computed in double although nothing that it reads or writes is one: a constant such as `0.5`
/// or `M_PI` widens it, or a maths function that is given an integer, as in `pow(x, 2)`.
struct StrayDouble {
    Location where; ///< Of its first cause.
    int lastLine = 0;
    std::vector<std::string> causes;  ///< As written: `0.5`, `M_PI`, `pow()`.
    std::vector<Location> places;     ///< Of its causes and its calculations.
    std::vector<NodeId> calculations; ///< In all instances of its function.
};

/// In source order. Left out is a single operation that gives the same in float, which the compiler does in float.
[[nodiscard]] std::vector<StrayDouble> findStrayDoubles(FunctionId function, const SourceModel& source);

} // namespace leeway
