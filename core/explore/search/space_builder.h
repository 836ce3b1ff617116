#pragma once

#include "core/explore/occupancy/planner.h"
#include "core/explore/search/strategy/space.h"

namespace leeway::search {

/// The names that `buildSpace` can be limited to: the environment's techniques, and `tune`.
[[nodiscard]] std::vector<std::string> searchableTechniques(const Inventory& inventory);

/// The moves that are worth trying on top of `base`, from the techniques' offers, the baseline's model and the ranges
/// of its values. Those that are ruled out go to `pruned`. With no `techniques`, all are used.
[[nodiscard]] Result<Space> buildSpace(Explorer& explorer, const Plan& base, std::span<const std::string> techniques,
                                       std::vector<Pruned>& pruned, const Control& control);

} // namespace leeway::search
