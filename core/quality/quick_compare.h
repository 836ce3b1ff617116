#pragma once

#include "core/quality/quality.h"

namespace leeway {

/// As `compare`, but without SSIM, which takes half of its time, unless that is the metric.
[[nodiscard]] Quality compareQuickly(std::shared_ptr<const Yardstick> yardstick, const Array& output);

/// Whether what is scored of an output is a picture, and so has an SSIM.
[[nodiscard]] bool hasSsim(const Yardstick& yardstick);

} // namespace leeway
