#pragma once

#include <array>
#include <cstdint>

namespace leeway {

/// 0xAARRGGBB.
using Rgb = std::uint32_t;

[[nodiscard]] constexpr Rgb opaqueRgb(unsigned red, unsigned green, unsigned blue) {
    return 0xff000000U | red << 16 | green << 8 | blue;
}

/// NaN and infinity. No map holds this colour.
inline constexpr Rgb nonFiniteRgb = 0xff00e5ff;

/// The colours of a magnitude, from none to the most.
[[nodiscard]] const std::array<Rgb, 256>& magma();

} // namespace leeway
