#pragma once

#include "core/job/job.h"

namespace leeway {

/// The job with each repeat run once at most. Swaps become copies through spare buffers at the end of the list, so a
/// buffer's storage always has the buffer's index.
[[nodiscard]] Job firstPassOf(Job job);

} // namespace leeway
