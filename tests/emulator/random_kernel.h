#pragma once

#include "core/job/job.h"

namespace leeway::testing {

/// A job with a made-up PTX kernel, the same for a seed on every platform. It mixes uniform, affine and irregular
/// values with branches, loops, barriers, shuffles and accesses of every space and size. Its threads race, so it must
/// run on one host thread, and it may fault.
[[nodiscard]] Job randomKernelJob(std::uint32_t seed);

} // namespace leeway::testing
