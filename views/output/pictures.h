#pragma once

#include "core/technique/perforation/perforation.h"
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
    QRgb nonFinite = 0; ///< The colour of NaN and infinity.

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
    Pyramid mask; ///< A tint on the pixels that were filled in, to lay over the variant. It may be empty.
};

/// Returns early, with unfinished pictures, when stopped. `earlier` ones lend the exact picture, if it is the same.
[[nodiscard]] Pictures preparePictures(const Array& exact, const std::optional<Array>& variant, std::uint64_t slice,
                                       QRgb nonFinite, const std::stop_token& stop = {},
                                       const Pictures* earlier = nullptr);

/// Whether any channel of an element, whose first is at a flat index, is not kept.
[[nodiscard]] bool isFilledIn(const Perforation& perforation, const Shape& shape, std::uint64_t index,
                              std::uint64_t channels);
void addMask(Pictures& pictures, const Perforation& perforation, QRgb tint, const std::stop_token& stop = {});

} // namespace leeway::views
