// The arrays and texture objects of the driver's test double.

#include "tests/cuda/double/double_device.h"

#include <algorithm>

using namespace leeway;
using namespace leeway::driver_double;

namespace {

const std::map<CUarray_format, ScalarType> types{
    {CU_AD_FORMAT_FLOAT, ScalarType::F32},        {CU_AD_FORMAT_HALF, ScalarType::F16},
    {CU_AD_FORMAT_SIGNED_INT8, ScalarType::I8},   {CU_AD_FORMAT_UNSIGNED_INT8, ScalarType::U8},
    {CU_AD_FORMAT_SIGNED_INT16, ScalarType::I16}, {CU_AD_FORMAT_UNSIGNED_INT16, ScalarType::U16},
    {CU_AD_FORMAT_SIGNED_INT32, ScalarType::I32}, {CU_AD_FORMAT_UNSIGNED_INT32, ScalarType::U32}};
const std::map<CUaddress_mode, Texture::AddressMode> modes{{CU_TR_ADDRESS_MODE_WRAP, Texture::AddressMode::Wrap},
                                                           {CU_TR_ADDRESS_MODE_CLAMP, Texture::AddressMode::Clamp},
                                                           {CU_TR_ADDRESS_MODE_MIRROR, Texture::AddressMode::Mirror},
                                                           {CU_TR_ADDRESS_MODE_BORDER, Texture::AddressMode::Border}};

struct DeviceArray {
    CUDA_ARRAY3D_DESCRIPTOR shape;
    TextureObject contents;

    [[nodiscard]] std::size_t rowBytes() const { return shape.Width * shape.NumChannels * sizeOf(contents.type); }
    [[nodiscard]] std::size_t rows() const { return std::max<std::size_t>(shape.Height, 1); }
    [[nodiscard]] std::size_t slices() const { return std::max<std::size_t>(shape.Depth, 1); }
    [[nodiscard]] std::size_t bytes() const { return rowBytes() * rows() * slices(); }
};

std::map<CUarray, DeviceArray> arrays;
CUtexObject lastHandle = 0x7e500000000000;

} // namespace

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
    ENTER();
    const bool layered = shape->Flags & CUDA_ARRAY3D_LAYERED;
    REQUIRE(types.contains(shape->Format) && shape->Width > 0);
    REQUIRE(layered ? shape->Depth > 0 : shape->Height > 0 || shape->Depth == 0);
    REQUIRE(!(shape->Flags & CUDA_ARRAY3D_TEXTURE_GATHER) || (shape->Height > 0 && shape->Depth == 0));
    DeviceArray made{*shape, {0, types.at(shape->Format), {.layered = layered, .channels = shape->NumChannels}}};
    Texture& texture = made.contents.texture;
    for (const std::size_t extent : {shape->Width, shape->Height, shape->Depth})
        if (extent > 0)
            texture.extents[texture.dimensions++] = extent;
    texture.dimensions -= layered;
    made.contents.allocation = device.allocate(made.bytes());
    *array = reinterpret_cast<CUarray>(made.contents.allocation);
    arrays[*array] = made;
    return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) {
    ENTER();
    device.synchronize();
    REQUIRE(arrays.contains(array));
    const CUdeviceptr allocation = arrays.extract(array).mapped().contents.allocation;
    for (const auto& [handle, object] : device.textures)
        REQUIRE(object.allocation != allocation);
    device.free(allocation);
    return CUDA_SUCCESS;
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* what, CUstream stream) {
    ENTER(Capture::Allowed);
    REQUIRE(what->srcMemoryType == CU_MEMORYTYPE_DEVICE && what->dstMemoryType == CU_MEMORYTYPE_ARRAY);
    REQUIRE(arrays.contains(what->dstArray));
    const DeviceArray& array = arrays.at(what->dstArray);
    REQUIRE(what->WidthInBytes == array.rowBytes() && what->Height == array.rows() && what->Depth == array.slices());
    REQUIRE(what->srcPitch == what->WidthInBytes && what->srcHeight == what->Height);
    return copy(device.find(array.contents.allocation, array.bytes()), device.find(what->srcDevice, array.bytes()),
                array.bytes(), stream);
}

CUresult cuTexObjectCreate(CUtexObject* handle, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* sampling,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
    ENTER();
    REQUIRE(!view && device.synchronize() == CUDA_SUCCESS);
    TextureObject object;
    Texture& texture = object.texture;
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR) {
        const auto& linear = resource->res.linear;
        REQUIRE(types.contains(linear.format) && device.find(linear.devPtr, linear.sizeInBytes));
        object = {linear.devPtr, types.at(linear.format), {.channels = linear.numChannels}};
        texture.extents[0] = linear.sizeInBytes / sizeOf(object.type) / linear.numChannels;
    } else {
        REQUIRE(resource->resType == CU_RESOURCE_TYPE_ARRAY && arrays.contains(resource->res.array.hArray));
        object = arrays.at(resource->res.array.hArray).contents;
    }
    for (std::size_t axis = 0; axis < texture.addressModes.size(); ++axis)
        texture.addressModes[axis] = modes.at(sampling->addressMode[axis]);
    texture.filter =
        sampling->filterMode == CU_TR_FILTER_MODE_LINEAR ? Texture::Filter::Linear : Texture::Filter::Point;
    texture.normalizedCoordinates = sampling->flags & CU_TRSF_NORMALIZED_COORDINATES;
    // Without the flag, the driver promotes the integers that it can.
    texture.readsNormalized =
        !isFloat(object.type) && sizeOf(object.type) < 4 && !(sampling->flags & CU_TRSF_READ_AS_INTEGER);
    *handle = ++lastHandle;
    device.textures[*handle] = object;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectDestroy(CUtexObject handle) {
    ENTER();
    device.synchronize();
    REQUIRE(device.textures.contains(handle) && device.find(device.textures.at(handle).allocation, 1));
    device.textures.erase(handle);
    return CUDA_SUCCESS;
}
