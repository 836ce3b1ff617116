#pragma once

#include <leeway/plugin.h>

namespace lookup {

/// The metric `p99`: the absolute error that 99% of the elements stay within, over the baseline's largest magnitude.
[[nodiscard]] std::shared_ptr<const leeway::plugin::Metric> makePercentile();

} // namespace lookup
