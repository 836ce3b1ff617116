#pragma once

#include "core/explore/exploration.h"

namespace leeway::stalls {

/// Writes a workload with a 3840×2160 colour output, `picture`, and a kernel of over 10,000 instructions, `lengthy`.
/// Returns its path.
[[nodiscard]] std::filesystem::path writeLargeWorkload(const std::filesystem::path& folder);

/// Fills the list up with copies of its last variant. Each has a plan of its own that can run, and made-up figures.
void fillUp(Exploration& exploration, std::size_t variants);

} // namespace leeway::stalls
