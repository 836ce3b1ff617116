#pragma once

#include "core/job/array.h"
#include "core/support/error.h"

namespace leeway {

/// How a texture object reads a buffer, whose type is that of each channel.
struct Texture {
    enum class Filter { Point, Linear };
    enum class AddressMode { Clamp, Wrap, Mirror, Border };

    /// Of a CUDA array, which holds the buffer as it was at the start of the launch. 0 is linear memory.
    std::uint32_t dimensions = 0;
    bool layered = false;                          ///< The extent after the last dimension counts layers.
    std::array<std::uint32_t, 3> extents{1, 1, 1}; ///< In texels, fastest first.
    std::uint32_t channels = 1;
    Filter filter = Filter::Point;
    std::array<AddressMode, 3> addressModes{};
    bool normalizedCoordinates = false;
    bool readsNormalized = false; ///< Integers come as floats from 0 or -1 to 1.

    auto operator<=>(const Texture&) const = default;
};

/// As workloads spell them, in the order of their enums.
inline constexpr std::array<std::string_view, 2> filterNames{"point", "linear"};
inline constexpr std::array<std::string_view, 4> addressModeNames{"clamp", "wrap", "mirror", "border"};

/// Whether CUDA would make this texture of such a buffer, and heed all of its settings. The error has no place.
[[nodiscard]] Result<void> checkTexture(const Texture& texture, ScalarType type, const Shape& shape);

} // namespace leeway
