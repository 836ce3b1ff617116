#pragma once

#include "core/job/texture.h"

#include <cuda_runtime_api.h>

namespace leeway::runtime {

/// What `cudaArrayGetInfo` tells.
struct ArrayInfo {
    cudaChannelFormatDesc format{};
    cudaExtent extent{};
    unsigned flags = 0;

    [[nodiscard]] std::size_t rowBytes() const;
    [[nodiscard]] std::size_t height() const { return extent.height ? extent.height : 1; }
    [[nodiscard]] std::size_t depth() const { return extent.depth ? extent.depth : 1; }
};

[[nodiscard]] std::size_t texelBytes(const cudaChannelFormatDesc& format);

/// A texture object in a job's terms, and where its texels lie.
struct TextureDescription {
    Texture texture;
    ScalarType type = ScalarType::F32;
    const void* memory = nullptr; ///< Null for an array.
    std::size_t rowBytes = 0;
    std::size_t rows = 1;
    std::size_t pitchBytes = 0;
};

/// `array` describes the resource, if that is one. Settings that CUDA ignores are given their defaults.
[[nodiscard]] Result<TextureDescription> describeTexture(const cudaResourceDesc& resource,
                                                         const cudaTextureDesc& settings, const ArrayInfo& array);

} // namespace leeway::runtime
