#pragma once

#include "plugins/perforate-output/perforated_kernel.h"

namespace leeway::perforating {

/// Each launch is filled in at once. Where launches write one band of a buffer after another, this refuses a fill
/// that would read from a band which is still to come.
[[nodiscard]] Result<void> checkBands(const PerforatedKernel& kernel, const Facts& facts);

} // namespace leeway::perforating
