#pragma once

#include "app/gpu_check/compare.h"

namespace leeway::gpu_check {

/// A Markdown table of the findings, the model's errors in summary, and then the problems.
[[nodiscard]] std::string reportOf(const Comparison& comparison);

} // namespace leeway::gpu_check
