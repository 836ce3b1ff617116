#pragma once

#include "core/source/host_code.h"
#include "core/technique/technique.h"

#include <set>

namespace leeway {

/// Buffers that must have one type, since they swap, are copied to each other or reach the same pointer.
struct BufferGroup {
    std::vector<std::string> names; ///< In the workload's order.
    ScalarType declared = ScalarType::F32;
    std::set<HolderId> holders; ///< All that point at them in device code.
};

/// The group of a buffer, or why it cannot be stored in another type.
[[nodiscard]] tl::expected<BufferGroup, Obstacle> groupOf(const Site& buffer, const Facts& facts);

} // namespace leeway
