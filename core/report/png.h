#pragma once

#include "core/display/pixels.h"
#include "core/report/html.h"

namespace leeway::report {

/// A `data:` address that holds the picture as a PNG.
[[nodiscard]] Html pngAddressOf(Raster<const Rgb> image);

} // namespace leeway::report
