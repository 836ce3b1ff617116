#pragma once

#include "core/source/source_model.h"

#include <set>

namespace leeway {

/// What changes with the type of a variable.
struct Aliases {
    /// The variable, and the others that one pointer, reference or `?:` may reach in its place. For a member, these are
    /// the whole variables.
    std::vector<VariableId> values;
    std::vector<VariableId> local; ///< The pointers and references to them in their own function.
    /// For each parameter of a helper that reaches them: the parameter, and then its aliases in the helper.
    std::set<std::vector<VariableId>> inHelpers;
};

/// What follows a variable or a member, or why it cannot be given another type.
[[nodiscard]] tl::expected<Aliases, Obstacle> aliasesOf(VariableId id, const SourceModel& source);
[[nodiscard]] std::optional<Obstacle> obstacleToRetyping(VariableId id, const SourceModel& source);

/// Those that each need a `Retype` to change all of a variable or a member, whose aliases these are.
[[nodiscard]] std::vector<VariableId> retypedPartsOf(VariableId id, const Aliases& aliases, const SourceModel& source);

} // namespace leeway
