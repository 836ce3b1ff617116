#pragma once

#include "core/technique/buffer_loads.h"

namespace leeway::perforate_input {

/// A buffer's extents as `int` operands that hold at the start of a kernel, so that a patch suits other sizes too.
/// A formula is taken only if it gives the extent in every launch of the workload, at both its sizes.
[[nodiscard]] tl::expected<std::vector<std::string>, Obstacle> extentsIn(const BufferLoads::Reader& reader,
                                                                         const BufferLoads& loads, const Facts& facts);

} // namespace leeway::perforate_input
