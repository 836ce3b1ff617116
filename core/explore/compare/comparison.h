#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// One variant held against another, in the place of the baseline.
struct Comparison {
    Variant first;
    Variant second;         ///< Its `figures.outputs` and `figures.error` are against the outputs of the first.
    std::string sourceDiff; ///< From the source as the first patches it to the second's. Empty if those are the same.
};

[[nodiscard]] Result<Comparison> compareVariants(Explorer& explorer, const Plan& first, const Plan& second,
                                                 const Control& control = {});

} // namespace leeway
