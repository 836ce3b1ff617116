#pragma once

#include "core/job/job_result.h"

// Figures as the window and the command line both write them.
namespace leeway {

/// Three digits and a prefix in powers of 1000: `12.3 mJ`, `2.79 TB/s`, or `1.5 M` without a unit.
[[nodiscard]] std::string quantityText(double value, std::string_view unit = {});
/// In powers of 1024: `256 KiB`.
[[nodiscard]] std::string capacityText(double bytes);
/// In whole per cent, but never as none or all unless it is: `34 %`, `<1 %`.
[[nodiscard]] std::string shareText(double fraction);
/// `±18 %` for a band of 1.18. Below the figure the band is a little narrower than that says.
[[nodiscard]] std::string bandText(double band);
/// `step, 32×128 blocks of 32×8`.
[[nodiscard]] std::string shapeText(const LaunchShape& shape);

} // namespace leeway
