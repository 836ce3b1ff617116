#pragma once

#include "views/output/array_form.h"

#include <QImage>

#include <stop_token>

namespace leeway::views {

/// An image, then the same at half the size, and so on.
using Pyramid = std::vector<QImage>;

/// One slice of an output, ready to paint.
struct Pictures {
    Array exactValues;
    std::optional<Array> variantValues; ///< Absent with an empty plan.
    ArrayForm form;
    std::uint64_t slice = 0;

    /// The values drawn as black and as white, which are the same for both and for every slice.
    double black = 0;
    double white = 1;
    Pyramid exact;
    Pyramid variant;
    /// Each pixel's largest difference over its channels. A smaller level keeps the largest of the pixels that it
    /// covers, and NaN and infinity above all, so that no error hides when zoomed out.
    Pyramid error;
    double largestError = 0;
    std::array<std::uint64_t, 64> histogram{}; ///< Of the pixels' errors, from 0 to the largest.
    bool hasNonFinite = false;
    SideNames sides;
};

/// Returns early, with unfinished pictures, when stopped.
[[nodiscard]] Pictures preparePictures(const Array& exact, const std::optional<Array>& variant, std::uint64_t slice,
                                       QRgb nonFinite, const std::stop_token& stop = {});

} // namespace leeway::views
