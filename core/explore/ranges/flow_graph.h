#pragma once

#include "core/explore/ranges/places.h"
#include "core/explore/ranges/ranges.h"
#include "core/source/source_model.h"

namespace leeway::value_flow {

/// For each kind of flag, where the code first gives cause for it.
using Causes = std::map<ValueFlag::Kind, Location>;

/// Follows values to addresses and conditions: through arithmetic, variables, pointers, and the parameters and results
/// of helpers, whose calls are told apart. An array counts as one value, and the order of statements counts only
/// for a thread's own numbers and vectors.
/// A whole has the causes of all its members.
[[nodiscard]] std::map<Place, Causes> findReaches(const SourceModel& source);

} // namespace leeway::value_flow
