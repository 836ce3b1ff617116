#pragma once

#include "core/explore/occupancy/planner.h"

#include <span>

namespace leeway {

struct Build;

/// A variable that holds registers where they are scarcest.
struct Candidate {
    /// In the order of the error that rounding usually does. A transient value, which one iteration of a loop makes and
    /// uses up, comes last for another reason: ptxas could as well have made it later.
    enum class Harm { ReadOnly, Rewritten, Accumulator, Transient };
    std::string site;
    std::string format; ///< `f16`, or `bf16` where its values need the range.
    Harm harm = Harm::ReadOnly;
    double registers = 0;      ///< That it holds there, on average.
    double cost = 0;           ///< Conversions for each of those registers, with those in loops weighing more.
    bool mayNeedRange = false; ///< Many of its values are too small for f16, but not all: only a run can tell.

    bool operator==(const Candidate&) const = default;
};

/// The variables of a kernel that are worth merging in a build: the least harmful first, and of those the ones that
/// free most registers for the fewest conversions. The other variables and formats are added to `pruned`.
[[nodiscard]] Result<std::vector<Candidate>> findCandidates(Explorer& explorer, const Build& build,
                                                            const std::string& kernel, std::vector<Pruned>& pruned,
                                                            const Control& control);

/// The variables that `merge` is offered for in a kernel and its helpers. Members are left to their whole.
[[nodiscard]] std::vector<const Site*> mergeableSitesOf(Explorer& explorer, const std::string& kernel);

/// `base` with one `merge` for each format.
[[nodiscard]] Plan planOf(Plan base, std::span<const Candidate> candidates);

} // namespace leeway
