#pragma once

#include "core/model/trace.h"

namespace leeway::sass {
struct Listing;
}

namespace leeway {

/// Predicts the time and energy of all a job's steps, and says where they go. `resources` is by the workload's kernel
/// names. `listing` is the code's SASS, and may be null.
[[nodiscard]] Performance modelPerformance(const Card& card, const JobTrace& trace, const JobCode& code,
                                           const ResourcesByKernel& resources, const sass::Listing* listing);

} // namespace leeway
