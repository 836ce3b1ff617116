#pragma once

#include "core/display/array_form.h"
#include "core/display/colour_map.h"

// One slice of an output as pixels, for the window and for reports.
namespace leeway {

/// Pixels that something else owns.
template <typename Pixel>
struct Raster {
    Pixel* pixels = nullptr;
    std::size_t width = 0;
    std::size_t height = 0;
    std::size_t stride = 0; ///< In pixels, from one row to the next.

    [[nodiscard]] std::span<Pixel> row(std::size_t y) const { return {pixels + y * stride, width}; }
};

/// The values that are drawn as black and as white.
struct ShownRange {
    double black = 0;
    double white = 1;
};

/// For all of an array's slices.
[[nodiscard]] ShownRange shownRangeOf(const Array& values);

/// Says whether any value is NaN or infinite. `image` has the size of the slice.
bool drawValues(const Array& values, std::uint64_t slice, ShownRange range, Rgb nonFinite, Raster<Rgb> image);

/// In an error map, the levels below this one are magnitudes, from 0 to the largest.
inline constexpr std::uint8_t nonFiniteLevel = 255;

struct ErrorLevels {
    double largest = 0;
    std::array<std::uint64_t, 64> histogram{}; ///< Of the pixels' errors, from 0 to the largest.
};

/// Gives each pixel the level of its largest difference over the channels.
ErrorLevels drawErrors(const Array& exact, const Array& variant, std::uint64_t slice, Raster<std::uint8_t> map);

/// The colour of each level of an error map.
[[nodiscard]] std::array<Rgb, 256> errorColours(Rgb nonFinite);

/// Each pixel of `half`, whose sides are rounded up, is the mean of the four that it covers.
void halve(Raster<const Rgb> image, Raster<Rgb> half);
/// Each level is the highest of the four, so that no error hides in a small map.
void halve(Raster<const std::uint8_t> map, Raster<std::uint8_t> half);

} // namespace leeway
