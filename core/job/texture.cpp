#include "core/job/texture.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

using AddressMode = Texture::AddressMode;
using Extents = std::array<std::uint32_t, 3>;

/// The CUDA programming guide's limits for every card from sm_75 on.
Extents largestExtents(const Texture& texture) {
    constexpr std::array<Extents, 4> plain{
        {{1U << 28, 1, 1}, {131072, 1, 1}, {131072, 65536, 1}, {16384, 16384, 16384}}};
    constexpr std::array<Extents, 2> layered{{{32768, 2048, 1}, {32768, 32768, 2048}}};
    return texture.layered ? layered[texture.dimensions - 1] : plain[texture.dimensions];
}

Result<void> checkLayout(const Texture& texture, const Shape& shape) {
    if (texture.channels != 1 && texture.channels != 2 && texture.channels != 4)
        return badInput({}, fmt::format("a texture has 1, 2 or 4 channels, not {}", texture.channels));
    if (texture.dimensions > 3 || (texture.layered && (texture.dimensions == 0 || texture.dimensions == 3)))
        return badInput({}, "a texture has 1, 2 or 3 dimensions, or 1 or 2 if it is layered");
    const Extents largest = largestExtents(texture);
    for (std::size_t axis = 0; axis < 3; ++axis)
        if (texture.extents[axis] == 0 || texture.extents[axis] > largest[axis])
            return badInput({}, fmt::format("the texture has {} texels along {}, and CUDA allows 1 to {}",
                                            texture.extents[axis], "xyz"[axis], largest[axis]));
    if (elementCount({texture.extents[0], texture.extents[1], texture.extents[2], texture.channels}) !=
        elementCount(shape))
        return badInput({}, "the texture's extents and channels do not make up its buffer");
    return {};
}

Result<void> checkType(const Texture& texture, ScalarType type) {
    if (sizeOf(type) == 8 || type == ScalarType::BF16)
        return badInput({}, fmt::format("a texture cannot hold {}", nameOf(type)),
                        "it holds f32, f16, or integers of up to 32 bits");
    if (texture.readsNormalized && (isFloat(type) || sizeOf(type) == 4))
        return badInput(
            {}, fmt::format("only integers of 8 or 16 bits can be read as normalized floats, not {}", nameOf(type)));
    if (texture.filter == Texture::Filter::Linear && !isFloat(type) && !texture.readsNormalized)
        return badInput({}, fmt::format("a linear filter needs floats, but the texture holds {}", nameOf(type)),
                        R"(read = "normalized_float" turns integers of 8 or 16 bits into floats)");
    return {};
}

/// CUDA takes these settings and ignores them, which is seldom what was meant.
Result<void> checkSettingsApply(const Texture& texture) {
    const auto uses = [&](AddressMode mode) { return std::ranges::count(texture.addressModes, mode) != 0; };
    const bool repeats = uses(AddressMode::Wrap) || uses(AddressMode::Mirror);
    if (texture.dimensions == 0 && (texture.filter != Texture::Filter::Point || texture.normalizedCoordinates ||
                                    repeats || uses(AddressMode::Border)))
        return badInput({}, "a texture of linear memory has no filter, address mode or normalized coordinates",
                        R"(tex1Dfetch needs none of them; for tex1D, write memory = "array")");
    if (repeats && !texture.normalizedCoordinates)
        return badInput({}, "the address modes 'wrap' and 'mirror' need normalized coordinates",
                        "add normalized = true, or write 'clamp', which is what CUDA does without them");
    return {};
}

} // namespace

Result<void> checkTexture(const Texture& texture, ScalarType type, const Shape& shape) {
    LEEWAY_TRY(checkLayout(texture, shape));
    LEEWAY_TRY(checkType(texture, type));
    return checkSettingsApply(texture);
}

} // namespace leeway
