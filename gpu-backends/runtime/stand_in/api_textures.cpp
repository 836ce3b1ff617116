// The calls for CUDA arrays and texture objects. An array is linear memory with no gaps between its rows.

#include "core/capture/recording/program_side.h"
#include "gpu-backends/runtime/stand_in/device.h"

using namespace leeway::stand_in;

struct cudaArray { // NOLINT(readability-identifier-naming): the toolkit declares it.
    leeway::runtime::ArrayInfo info;
    void* texels = nullptr;

    [[nodiscard]] char* at(std::size_t xBytes, std::size_t y) const {
        return static_cast<char*>(texels) + y * info.rowBytes() + xBytes;
    }
};

namespace {

/// One side of a copy in three dimensions.
struct Volume {
    char* first = nullptr;
    std::size_t pitch = 0;
    std::size_t slicePitch = 0;

    Volume(cudaArray_const_t array, const cudaPitchedPtr& linear, const cudaPos& position)
        : pitch(array ? array->info.rowBytes() : linear.pitch),
          slicePitch(pitch * (array ? array->info.height() : linear.ysize)) {
        const std::size_t xBytes = position.x * (array ? leeway::runtime::texelBytes(array->info.format) : 1);
        first = static_cast<char*>(array ? array->texels : linear.ptr) + position.z * slicePitch + position.y * pitch +
                xBytes;
    }
};

} // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                              unsigned flags) {
    cudaArray made{{*format, extent, flags}};
    const cudaError_t status = cudaMalloc(&made.texels, made.info.rowBytes() * made.info.height() * made.info.depth());
    return status == cudaSuccess ? give(array, new cudaArray(made)) : status;
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
    return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

cudaError_t cudaFreeArray(cudaArray_t array) {
    const std::unique_ptr<cudaArray> owned(array);
    return array ? cudaFree(array->texels) : cudaSuccess;
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
    if (!array)
        return lastError() = cudaErrorInvalidResourceHandle;
    if (format)
        *format = array->info.format;
    if (extent)
        *extent = array->info.extent;
    if (flags)
        *flags = array->info.flags;
    return cudaSuccess;
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
    return cudaArrayGetInfo(format, nullptr, nullptr, const_cast<cudaArray_t>(array));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return cudaMemcpy2D(to->at(x, y), to->info.rowBytes(), from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy2DToArray(to, x, y, from, pitch, width, height, kind);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, pitch, from->at(x, y), from->info.rowBytes(), width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t count, cudaMemcpyKind kind) {
    return cudaMemcpy(to->at(x, y), from, count, kind);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t count,
                                cudaMemcpyKind kind) {
    return cudaMemcpy(to, from->at(x, y), count, kind);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
    const Volume from(copy->srcArray, copy->srcPtr, copy->srcPos);
    const Volume to(copy->dstArray, copy->dstPtr, copy->dstPos);
    const cudaArray* array = copy->srcArray ? copy->srcArray : copy->dstArray;
    const std::size_t width = copy->extent.width * (array ? leeway::runtime::texelBytes(array->info.format) : 1);
    cudaError_t status = cudaSuccess;
    for (std::size_t z = 0; z < copy->extent.depth && status == cudaSuccess; ++z)
        status = cudaMemcpy2D(to.first + z * to.slicePitch, to.pitch, from.first + z * from.slicePitch, from.pitch,
                              width, copy->extent.height, copy->kind);
    return status;
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t) {
    return cudaMemcpy3D(copy);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* settings, const cudaResourceViewDesc* view) {
    if (view)
        leeway::capture::endProgram(leeway::capture::unsupportedCall("cudaCreateTextureObject with a resource view"));
    return call([&](Device& device) {
        const cudaArray* array = resource->resType == cudaResourceTypeArray ? resource->res.array.array : nullptr;
        const auto described = leeway::capture::orEndProgram(
            leeway::runtime::describeTexture(*resource, *settings, array ? array->info : leeway::runtime::ArrayInfo{}));
        return give(texture, device.makeTexture(described, array ? array->texels : described.memory));
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return call([&](Device& device) {
        device.destroyTexture(texture);
        return cudaSuccess;
    });
}
