#pragma once

#include "core/explore/variant.h"

namespace leeway {

/// What is known of a plan once its first form has run and been scored, before it is tuned, timed or modelled.
struct Preview {
    /// Only its plan, outputs and errors count, and `figures.time.basis`, which says where those come from.
    /// SSIM is left for later, unless it is the metric.
    Variant variant;
    /// Other schedules are still to run, and the variant will take the outputs of the worst.
    bool awaitsSchedules = false;
};

} // namespace leeway
