#pragma once

#include "core/explore/variant.h"

#include <span>

namespace leeway {

/// Choices or plans that were ruled out without being compiled.
struct Pruned {
    std::string reason;
    std::vector<std::string> points;
};

/// Adds a point under its reason.
void addPruned(std::vector<Pruned>& pruned, const std::string& reason, std::string point);

/// What the planner found for one kernel.
struct KernelSearch {
    std::string kernel;
    Variant start;
    std::optional<Variant> merged; ///< The merge that gains most within the budget, if any gains.
    std::optional<Variant> milder; ///< One of less harmful variables alone, if that gains fewer steps.
    std::vector<Variant> rivals;   ///< Exact ways to the same steps.
    std::vector<Pruned> pruned;
    std::vector<std::string> rejected; ///< What was tried and is not listed above, a sentence each.
    /// Of all these, the plan with the most occupancy and no new spill; an exact one on a tie.
    Variant best;
    /// The fastest, where an approximation must be clearly faster than an exact plan, and that than `start`.
    Variant recommended;
    std::string advice;   ///< Both of those, in a few sentences.
    int evaluated = 0;    ///< Plans that were compiled.
    int compilations = 0; ///< Each form and cap of a plan counts.

    [[nodiscard]] const KernelFigures& figuresIn(const Variant& variant) const;
    /// `start`, the merges and the rivals.
    [[nodiscard]] std::vector<const Variant*> variants() const;
    [[nodiscard]] int prunedCount() const;
    /// For each thread, what a variant spills to shared memory, which ptxas does not count as a spill.
    [[nodiscard]] int sharedSpillBytes(const Variant& variant) const;
    /// `0 B`, `24 B + 40 B shared`.
    [[nodiscard]] std::string spillText(const Variant& variant) const;
};

/// The fastest of the searches' recommendations.
[[nodiscard]] const Variant& recommendedOf(std::span<const KernelSearch> searches);

} // namespace leeway
