#pragma once

#include "core/explore/variant.h"

#include <algorithm>
#include <cmath>

namespace leeway {

/// Those that are faster than every variant with less error, by rising error.
[[nodiscard]] inline std::vector<const Variant*> frontOf(std::vector<const Variant*> variants) {
    std::ranges::stable_sort(variants, {}, [](const Variant* one) {
        return std::pair(one->figures.error.value_or(HUGE_VAL), -one->figures.speedup);
    });
    std::vector<const Variant*> front;
    for (const Variant* variant : variants)
        if (front.empty() || variant->figures.speedup > front.back()->figures.speedup)
            front.push_back(variant);
    return front;
}

} // namespace leeway
