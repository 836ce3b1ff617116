#pragma once

#include "core/explore/variant.h"
#include "core/report/html.h"

namespace leeway::report {

/// Plots of the trade-off, the time and each kernel's occupancy, for each card that some variants' figures are from.
[[nodiscard]] Html plotsOf(std::span<const Variant> variants);

/// Those that most deserve room where there is little: the baseline, those with notes, those on the front, the rest.
[[nodiscard]] std::vector<const Variant*> byInterest(std::span<const Variant> variants);

} // namespace leeway::report
