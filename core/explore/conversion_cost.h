#pragma once

#include "core/explore/variant.h"
#include "core/model/card.h"

namespace leeway {

struct LaunchChange;

/// Models each conversion as a launch that streams through DRAM, as the patch's own do. Nothing if there is none.
[[nodiscard]] std::optional<ConversionFigure> conversionCostOf(const LaunchChange& change, const Job& declared,
                                                               const Card& card);

} // namespace leeway
