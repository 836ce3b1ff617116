#pragma once

#include "core/explore/ranges/places.h"

#include <map>

namespace leeway::value_flow {

/// The places that floating-point values are added to, each with the first such sum.
struct Sums {
    std::map<Place, Location> repeated; ///< The same element, in a loop or atomically.
    std::map<Place, Location> all;
};

[[nodiscard]] Sums findSums(const Syntax& syntax);

} // namespace leeway::value_flow
