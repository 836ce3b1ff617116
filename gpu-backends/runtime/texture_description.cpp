#include "gpu-backends/runtime/texture_description.h"

#include <algorithm>

namespace leeway::runtime {

namespace {

void applySettings(const cudaTextureDesc& settings, Texture& texture) {
    using Mode = Texture::AddressMode;
    texture.readsNormalized = settings.readMode == cudaReadModeNormalizedFloat;
    if (texture.dimensions == 0)
        return;
    texture.normalizedCoordinates = settings.normalizedCoords != 0;
    if (settings.filterMode == cudaFilterModeLinear)
        texture.filter = Texture::Filter::Linear;
    for (std::size_t axis = 0; axis < texture.dimensions; ++axis) {
        const cudaTextureAddressMode mode = settings.addressMode[axis];
        if (mode == cudaAddressModeBorder)
            texture.addressModes[axis] = Mode::Border;
        else if (mode != cudaAddressModeClamp && texture.normalizedCoordinates)
            texture.addressModes[axis] = mode == cudaAddressModeWrap ? Mode::Wrap : Mode::Mirror;
    }
}

std::optional<ScalarType> channelTypeOf(const cudaChannelFormatDesc& format) {
    if (format.f > cudaChannelFormatKindFloat)
        return std::nullopt;
    return scalarTypeNamed("iuf"[format.f] + std::to_string(format.x));
}

} // namespace

std::size_t texelBytes(const cudaChannelFormatDesc& format) {
    return static_cast<std::size_t>(format.x + format.y + format.z + format.w) / 8;
}

std::size_t ArrayInfo::rowBytes() const {
    return extent.width * texelBytes(format);
}

Result<TextureDescription> describeTexture(const cudaResourceDesc& resource, const cudaTextureDesc& settings,
                                           const ArrayInfo& array) {
    TextureDescription described;
    Texture& texture = described.texture;
    ArrayInfo texels = array;
    if (resource.resType == cudaResourceTypeLinear) {
        const auto& linear = resource.res.linear;
        texels = {linear.desc, {linear.sizeInBytes / std::max<std::size_t>(texelBytes(linear.desc), 1), 0, 0}};
        described.memory = linear.devPtr;
    } else if (resource.resType == cudaResourceTypePitch2D) {
        const auto& pitched = resource.res.pitch2D;
        texels = {pitched.desc, {pitched.width, pitched.height, 0}};
        described.memory = pitched.devPtr;
        described.pitchBytes = pitched.pitchInBytes;
        texture.dimensions = 2;
    } else if (resource.resType == cudaResourceTypeArray && (array.flags & cudaArrayCubemap) == 0) {
        texture.layered = (array.flags & cudaArrayLayered) != 0;
        texture.dimensions = 1 + (array.extent.height != 0) + (array.extent.depth != 0 && !texture.layered);
    } else {
        return badInput({}, "textures of mipmaps and cube maps are not supported");
    }
    const std::optional<ScalarType> type = channelTypeOf(texels.format);
    if (!type)
        return badInput({}, "the texture's channel format is not supported");
    described.type = *type;
    described.rowBytes = texels.rowBytes();
    described.rows = texels.height() * texels.depth();
    described.pitchBytes = std::max(described.pitchBytes, described.rowBytes);
    texture.channels = texelBytes(texels.format) / sizeOf(*type);
    texture.extents = {static_cast<std::uint32_t>(texels.extent.width), static_cast<std::uint32_t>(texels.height()),
                       static_cast<std::uint32_t>(texels.depth())};
    if (texture.layered && texture.dimensions == 1)
        std::swap(texture.extents[1], texture.extents[2]);
    applySettings(settings, texture);
    texture.readsNormalized &= !isFloat(*type);
    LEEWAY_TRY(checkTexture(texture, *type, {described.rowBytes * described.rows / sizeOf(*type)}));
    return described;
}

} // namespace leeway::runtime
