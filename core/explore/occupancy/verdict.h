#pragma once

#include "core/explore/occupancy/kernel_search.h"

namespace leeway {

/// Whether a kernel has more occupancy and spills no more, or has as much and spills less.
[[nodiscard]] bool gainsOn(const KernelFigures& kernel, const KernelFigures& other);

/// Fills in a search's `best`, `recommended` and `advice`. `obstacle` says why no merge gains, if none does.
void judge(KernelSearch& search, const std::string& obstacle);

} // namespace leeway
