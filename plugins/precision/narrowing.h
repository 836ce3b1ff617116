#pragma once

#include "core/source/syntax.h"
#include "core/technique/rewrite.h"

#include <set>

namespace leeway {

struct NarrowingRequest {
    ScalarType format = ScalarType::F32;
    std::set<NodeId> nodes;       ///< The calculations among these compute in the format, if their own type is wider.
    std::set<VariableId> retyped; ///< The variables and members that the same choice stores in the format.
    std::set<VariableId> plainFloats; ///< Those of them that it declares `float`.
};

struct Narrowing {
    std::vector<Rewrite> rewrites;
    bool needsHeader = false;       ///< leeway_narrow.cuh
    std::vector<Obstacle> leftWide; ///< The calculations that cannot be changed.
};

/// Edits expressions so that calculations compute in a narrower format. Wherever the type of a result decides
/// something, it is converted back, so that all other code means what it did.
[[nodiscard]] Narrowing narrowCalculations(const NarrowingRequest& request, const SourceModel& source);

} // namespace leeway
