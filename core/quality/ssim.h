#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace leeway {

/// The side of the window in which SSIM compares. A picture must be at least as large.
inline constexpr std::size_t ssimWindow = 11;

struct PictureSize {
    std::size_t height = 0;
    std::size_t width = 0;
    std::size_t channels = 1; ///< Interleaved.
};

/// Gives one row of both pictures, less `offset` and divided by the range of values, so that both are near [-1, 1].
/// Several threads call it at once.
using RowReader = std::function<void(std::size_t row, std::span<double> baseline, std::span<double> variant)>;

/// The mean of 1 − SSIM (Wang, Bovik, Sheikh and Simoncelli, 2004) over the channels and the windows that lie inside
/// the picture, with a Gaussian window of σ = 1.5. `offset` is in units of the range.
[[nodiscard]] double meanSsimLoss(const PictureSize& size, double offset, const RowReader& readRow);

} // namespace leeway
