#include "gpu-backends/cuda/runner/textures.h"

#include <algorithm>

namespace leeway::cuda {

namespace {

/// The job's check has refused the other types.
CUarray_format formatOf(ScalarType type) {
    switch (type) {
    case ScalarType::F16: return CU_AD_FORMAT_HALF;
    case ScalarType::I8: return CU_AD_FORMAT_SIGNED_INT8;
    case ScalarType::U8: return CU_AD_FORMAT_UNSIGNED_INT8;
    case ScalarType::I16: return CU_AD_FORMAT_SIGNED_INT16;
    case ScalarType::U16: return CU_AD_FORMAT_UNSIGNED_INT16;
    case ScalarType::I32: return CU_AD_FORMAT_SIGNED_INT32;
    case ScalarType::U32: return CU_AD_FORMAT_UNSIGNED_INT32;
    default: return CU_AD_FORMAT_FLOAT;
    }
}

CUDA_TEXTURE_DESC samplingOf(const Texture& texture, ScalarType type) {
    // In the order of Texture::AddressMode.
    constexpr std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_MIRROR,
                               CU_TR_ADDRESS_MODE_BORDER};
    CUDA_TEXTURE_DESC sampling{};
    for (std::size_t axis = 0; axis < texture.addressModes.size(); ++axis)
        sampling.addressMode[axis] = modes[static_cast<std::size_t>(texture.addressModes[axis])];
    sampling.filterMode =
        texture.filter == Texture::Filter::Linear ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    sampling.flags = (texture.normalizedCoordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0) |
                     (isFloat(type) || texture.readsNormalized ? 0 : CU_TRSF_READ_AS_INTEGER);
    return sampling;
}

} // namespace

void Textures::destroyAll() {
    for (const auto& [key, object] : m_objects) {
        if (object.handle)
            m_gpu.driver().cuTexObjectDestroy(object.handle);
        if (object.array)
            m_gpu.driver().cuArrayDestroy(object.array);
    }
    m_objects.clear();
}

Result<void> Textures::makeArray(Object& object, CUdeviceptr buffer, ScalarType type, const Texture& texture) {
    constexpr std::uint32_t largestForGather = 32768;
    const auto [x, y, z] = texture.extents;
    CUDA_ARRAY3D_DESCRIPTOR shape{.Width = x,
                                  .Height = texture.dimensions > 1 ? y : 0,
                                  .Depth = texture.dimensions > 2 ? z : 0,
                                  .Format = formatOf(type),
                                  .NumChannels = texture.channels};
    if (texture.layered) {
        shape.Depth = texture.extents[texture.dimensions];
        shape.Flags = CUDA_ARRAY3D_LAYERED;
    } else if (texture.dimensions == 2 && std::max(x, y) <= largestForGather) {
        shape.Flags = CUDA_ARRAY3D_TEXTURE_GATHER;
    }
    LEEWAY_TRY(
        m_gpu.driver().check(m_gpu.driver().cuArray3DCreate(&object.array, &shape), "allocate a texture's array"));
    CUDA_MEMCPY3D& copy = object.copy;
    copy.srcDevice = buffer;
    copy.dstArray = object.array;
    copy.srcPitch = copy.WidthInBytes = sizeOf(type) * texture.channels * x;
    copy.srcHeight = copy.Height = std::max<std::size_t>(shape.Height, 1);
    copy.Depth = std::max<std::size_t>(shape.Depth, 1);
    return {};
}

Result<Textures::Object*> Textures::find(DeviceRange buffer, ScalarType type, const Texture& texture) {
    Object& object = m_objects[{buffer.address, texture}];
    if (object.handle)
        return &object;
    CUDA_RESOURCE_DESC resource{};
    if (texture.dimensions == 0) {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {buffer.address, formatOf(type), texture.channels, buffer.bytes};
    } else {
        LEEWAY_TRY(makeArray(object, buffer.address, type, texture));
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = object.array;
    }
    const CUDA_TEXTURE_DESC sampling = samplingOf(texture, type);
    LEEWAY_TRY(m_gpu.driver().check(m_gpu.driver().cuTexObjectCreate(&object.handle, &resource, &sampling, nullptr),
                                    "create a texture object"));
    return &object;
}

Result<void> Textures::refresh(const Object& object) {
    return m_gpu.driver().check(m_gpu.driver().cuMemcpy3DAsync(&object.copy, m_gpu.stream()),
                                "copy a buffer to its texture's array");
}

void Textures::markStale(DeviceRange buffer) {
    for (auto& [key, object] : m_objects)
        object.isStale |= key.first == buffer.address;
}

} // namespace leeway::cuda
