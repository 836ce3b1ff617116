#pragma once

#include "core/model/performance.h"
#include "core/source/variable.h"

#include <span>

namespace leeway::swizzle {

/// Where the elements of a shared array lie.
struct Layout {
    enum class Kind {
        Plain,
        PaddedRows, ///< Each row is `amount` elements longer.
        Gaps,       ///< `amount` elements are left out after every 2^shift.
        Xor,        ///< The index, shifted right and masked with `amount`, is xored into itself.
    };
    Kind kind = Kind::Plain;
    std::uint32_t shift = 0;
    std::uint32_t amount = 0;

    [[nodiscard]] std::uint32_t placeOf(std::uint32_t index, const SharedArray& array) const;
    [[nodiscard]] int extraBytes(const SharedArray& array) const;
};

// The cheapest and most usual come first.
[[nodiscard]] std::vector<Layout> paddedLayouts(const SharedArray& array);
[[nodiscard]] std::vector<Layout> xorLayouts(const SharedArray& array);

/// The passes through shared memory that the baseline's accesses would take in a layout.
[[nodiscard]] double passesOf(std::span<const SharedPattern> patterns, const Layout& layout, const SharedArray& array);

} // namespace leeway::swizzle
