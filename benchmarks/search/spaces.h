#pragma once

#include "core/explore/explorer.h"
#include "core/explore/search/strategy/observation.h"

namespace leeway::search {

/// A space, and what every one of its plans gives.
struct Enumerated {
    Space space;
    std::map<Point, Observation> plans;
};

/// Draws a space of at least 1,000 plans from the one that `leeway explore` would search, and screens all of them.
/// `table` keeps the results, so that only those that it lacks are worked out.
[[nodiscard]] Result<Enumerated> enumerate(Explorer& explorer, std::vector<std::string> techniques,
                                           const std::filesystem::path& table);

} // namespace leeway::search
