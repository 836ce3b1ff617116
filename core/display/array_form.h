#pragma once

#include "core/job/array.h"

namespace leeway {

/// How an array is shown. Axes of length 1 are ignored, a last axis of 2 to 4 holds channels, the one or two axes
/// before that make a vector or a picture, and any others are numbered as slices.
struct ArrayForm {
    std::uint64_t slices = 1;
    std::uint64_t height = 1; ///< 1 for a vector.
    std::uint64_t width = 1;
    std::uint64_t channels = 1;

    [[nodiscard]] static ArrayForm of(const Shape& shape);
    [[nodiscard]] bool isPicture() const { return height > 1; }
    [[nodiscard]] std::uint64_t sliceSize() const { return height * width * channels; }
    /// The flat index of an element's first channel.
    [[nodiscard]] std::uint64_t indexOf(std::uint64_t slice, std::uint64_t y, std::uint64_t x) const {
        return ((slice * height + y) * width + x) * channels;
    }
    bool operator==(const ArrayForm&) const = default;
};

/// Variant minus exact; 0 where both are the same NaN or infinity, and NaN where only one is.
[[nodiscard]] double differenceOf(double exact, double variant);

} // namespace leeway
