#pragma once

#include "core/explore/explorer.h"

#include <span>

// What stray doubles cost. The compiled code gives only lines, so all the fp64 work on a site's lines counts as its
// own.
namespace leeway {

struct Program;

/// Drops the `literal` sites whose lines have no fp64 instruction, and puts the others' counts in their `type`.
void countStrayDoubles(std::vector<Site>& sites, const Program& baseline);

/// Names the stray doubles of a baseline with their shares of its modelled time, if together they take a hundredth.
[[nodiscard]] std::optional<std::string> remarkOnStrayDoubles(std::span<const Site> sites, const Program& baseline,
                                                              const Performance& performance);

/// The inventory, with each stray double's share of the modelled time added to its `type`. Only if there are any is the
/// baseline profiled, and if that fails or takes long they go without.
[[nodiscard]] Inventory inventoryWithStrayTimes(Explorer& explorer, const Control& control);

} // namespace leeway
