#pragma once

#include "core/capture/workload/history.h"

namespace leeway::capture {

/// The extents that `count` elements seem to have, from how a kernel indexes the pointer that it was given them by, or
/// else from a launch in two dimensions. Empty if neither tells.
[[nodiscard]] Shape extentsSeenIn(const History::Use& use, std::uint64_t count, const SourceModel& model);

} // namespace leeway::capture
