#pragma once

#include "core/source/syntax.h"
#include "core/technique/technique.h"

#include <set>

namespace leeway {

enum class Math { Wide, Narrow };

/// What a site of `precision` stands for.
struct PrecisionScope {
    std::vector<VariableId> variables; ///< To store in the new format. None has an obstacle to that.
    std::set<NodeId> nodes;            ///< The calculations among these are those that `math=narrow` computes in it.
    std::vector<FunctionId> leftOut;   ///< Helpers that it calls, but that cannot change or that other code shares.
};

/// `chosen` are all the sites of the choice: a helper changes if only they reach it.
[[nodiscard]] PrecisionScope scopeOf(const Site& site, std::span<const Site* const> chosen, Math math,
                                     const SourceModel& source);

/// The widest type that a scope stores or computes in, if it has any floating-point variable or calculation.
[[nodiscard]] std::optional<ScalarType> widestIn(const PrecisionScope& scope, const SourceModel& source);

} // namespace leeway
