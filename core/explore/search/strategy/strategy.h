#pragma once

#include "core/explore/search/strategy/observation.h"

#include <functional>

namespace leeway::search {

inline constexpr std::size_t usualPlans = 60;
/// Even one machine takes a few plans at once, so that it can compile one while it runs another.
inline constexpr std::size_t narrowestRound = 3;

struct Proposal {
    Point point;
    /// If its gain turns out no larger, known plans beat it at its forecast error, and it need not be run.
    double runsAbove = 0;
};

struct Round {
    std::span<const double> budgets; ///< Of error.
    std::size_t plansInAll = 0;      ///< How many the whole search may try.
    std::size_t plansLeft = 0;
    std::size_t width = 1; ///< How many are best tried at once.
    std::uint64_t seed = 0;
    /// Whether a plan's choices go together. It is asked only about plans that would be proposed.
    std::function<bool(const Point&)> isAllowed;
};

/// The plans to try next, or none if the search is over. It depends only on its arguments, so a search goes on from
/// any set of results.
///
/// First each knob is tried alone. Then come the plans near the best ones that promise most, by the surrogate, within
/// the budgets. Last, each budget's best plan is tried without each of its moves.
[[nodiscard]] std::vector<Proposal> propose(const Space& space, std::span<const Observation> observations,
                                            const Round& round);

} // namespace leeway::search
