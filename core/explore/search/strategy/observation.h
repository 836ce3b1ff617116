#pragma once

#include "core/explore/search/strategy/space.h"

#include <cmath>

namespace leeway::search {

/// What the strategy knows of a plan that was tried.
struct Observation {
    Point point;
    /// The baseline's time or energy over the plan's. Absent if it failed, or cannot be trusted.
    std::optional<double> gain;
    std::optional<double> error; ///< Absent if it was not run, and infinite if a NaN is new.

    [[nodiscard]] bool isWithin(double budget) const { return gain && error && *error <= budget; }
};

/// What plans are ranked by. A move must gain about this much to be worth the code that it changes.
inline constexpr double priceOfMove = 0.007;

[[nodiscard]] inline double scoreOf(double gain, std::size_t moves) {
    return std::log(gain) - priceOfMove * static_cast<double>(moves);
}

} // namespace leeway::search
