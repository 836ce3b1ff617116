#pragma once

#include "core/job/job.h"

namespace leeway {

/// For each buffer, one that stands for it and for all those with which it exchanges its storage.
[[nodiscard]] std::vector<BufferIndex> swapGroupsOf(const Job& job);

} // namespace leeway
