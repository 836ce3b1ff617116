// The calls that choose and describe the device, and those for errors.

#include "gpu-backends/runtime/stand_in/device.h"

#include <utility>

using namespace leeway::stand_in;

namespace {

/// What all of a workload's buffers may take.
constexpr std::size_t memoryBytes = std::size_t{16} << 30;
/// The cards' table has only the bandwidth, so the memory's clock is made to fit this.
constexpr int busBits = 1024;

struct ErrorText {
    cudaError_t error;
    const char* name;
    const char* text;
};

#define LEEWAY_ERROR(error, text)                                                                                      \
    ErrorText {                                                                                                        \
        error, #error, text                                                                                            \
    }
/// All that the stand-in returns.
constexpr std::array errorTexts{
    LEEWAY_ERROR(cudaSuccess, "no error"),
    LEEWAY_ERROR(cudaErrorInvalidValue, "invalid argument"),
    LEEWAY_ERROR(cudaErrorMemoryAllocation, "out of memory"),
    LEEWAY_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    LEEWAY_ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    LEEWAY_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    LEEWAY_ERROR(cudaErrorMissingConfiguration, "a kernel was called without a launch configuration"),
    LEEWAY_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    LEEWAY_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    LEEWAY_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    LEEWAY_ERROR(cudaErrorHostMemoryAlreadyRegistered, "the memory is registered already"),
    LEEWAY_ERROR(cudaErrorHostMemoryNotRegistered, "the memory is not registered"),
};
#undef LEEWAY_ERROR

ErrorText textOf(cudaError_t error) {
    const auto* found = std::ranges::find(errorTexts, error, &ErrorText::error);
    return found == errorTexts.end() ? ErrorText{error, "cudaErrorUnknown", "unknown error"} : *found;
}

cudaDeviceProp propertiesOf(const leeway::GpuDescription& gpu) {
    cudaDeviceProp told{};
    (gpu.name + " (emulated)").copy(told.name, sizeof told.name - 1);
    told.major = gpu.computeMajor;
    told.minor = gpu.computeMinor;
    told.multiProcessorCount = gpu.smCount;
    told.totalGlobalMem = memoryBytes;
    told.totalConstMem = 64 << 10;
    told.l2CacheSize = static_cast<int>(gpu.l2Bytes);
    told.memoryBusWidth = busBits;
    told.memPitch = INT32_MAX;
    told.sharedMemPerBlock = 48 << 10;
    told.sharedMemPerBlockOptin = gpu.sharedBytesPerBlockOptIn;
    told.sharedMemPerMultiprocessor = gpu.sharedBytesPerSm;
    told.reservedSharedMemPerBlock = gpu.sharedBytesReservedPerBlock;
    told.regsPerBlock = told.regsPerMultiprocessor = gpu.registersPerSm;
    told.warpSize = leeway::emulator::warpSize;
    told.maxThreadsPerMultiProcessor = gpu.maxThreadsPerSm;
    told.maxBlocksPerMultiProcessor = gpu.maxBlocksPerSm;
    told.maxThreadsPerBlock = 1024;
    std::ranges::copy(std::array{1024, 1024, 64}, told.maxThreadsDim);
    std::ranges::copy(std::array{INT32_MAX, 65535, 65535}, told.maxGridSize);
    told.maxTexture1D = 131072;
    std::ranges::copy(std::array{131072, 65536}, told.maxTexture2D);
    std::ranges::fill(told.maxTexture3D, 16384);
    told.textureAlignment = 512;
    told.texturePitchAlignment = 32;
    told.canMapHostMemory = told.unifiedAddressing = told.managedMemory = told.concurrentManagedAccess = 1;
    told.hostRegisterSupported = told.concurrentKernels = told.asyncEngineCount = 1;
    return told;
}

/// Features that are not listed are absent.
std::size_t attributeOf(const leeway::GpuDescription& gpu, cudaDeviceAttr attribute) {
    const cudaDeviceProp told = propertiesOf(gpu);
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return told.major;
    case cudaDevAttrComputeCapabilityMinor: return told.minor;
    case cudaDevAttrMultiProcessorCount: return told.multiProcessorCount;
    case cudaDevAttrClockRate: return gpu.smClockMhz * 1000;
    case cudaDevAttrMemoryClockRate: return static_cast<std::size_t>(gpu.dramPeakGbPerS * 1e6 * 8 / (2 * busBits));
    case cudaDevAttrGlobalMemoryBusWidth: return told.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return told.l2CacheSize;
    case cudaDevAttrTotalConstantMemory: return told.totalConstMem;
    case cudaDevAttrMaxPitch: return told.memPitch;
    case cudaDevAttrMaxSharedMemoryPerBlock: return told.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return told.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return told.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return told.reservedSharedMemPerBlock;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return told.regsPerBlock;
    case cudaDevAttrWarpSize: return told.warpSize;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return told.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return told.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxThreadsPerBlock: return told.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return told.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return told.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrTextureAlignment: return told.textureAlignment;
    case cudaDevAttrTexturePitchAlignment: return told.texturePitchAlignment;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrAsyncEngineCount:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess: return 1;
    default: return 0;
    }
}

cudaError_t checkOrdinal(int ordinal) {
    return ordinal == 0 ? cudaSuccess : lastError() = cudaErrorInvalidDevice;
}

} // namespace

cudaError_t cudaGetLastError() {
    return std::exchange(lastError(), cudaSuccess);
}

cudaError_t cudaPeekAtLastError() {
    return lastError();
}

const char* cudaGetErrorName(cudaError_t error) {
    return textOf(error).name;
}

const char* cudaGetErrorString(cudaError_t error) {
    return textOf(error).text;
}

cudaError_t cudaRuntimeGetVersion(int* version) {
    return give(version, CUDART_VERSION);
}

cudaError_t cudaDriverGetVersion(int* version) {
    return give(version, CUDART_VERSION);
}

cudaError_t cudaGetDeviceCount(int* count) {
    return give(count, 1);
}

cudaError_t cudaGetDevice(int* ordinal) {
    return give(ordinal, 0);
}

cudaError_t cudaChooseDevice(int* ordinal, const cudaDeviceProp*) {
    return give(ordinal, 0);
}

cudaError_t cudaSetDevice(int ordinal) {
    return checkOrdinal(ordinal);
}

cudaError_t cudaSetDeviceFlags(unsigned) {
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
    return ordinal == 0 ? give(properties, propertiesOf(device().card().gpu)) : checkOrdinal(ordinal);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int ordinal) {
    return ordinal == 0 ? give(value, attributeOf(device().card().gpu, attribute)) : checkOrdinal(ordinal);
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
    return call([&](Device& device) {
        *free = memoryBytes;
        for (const auto& [address, allocation] : device.memory.allocations())
            *free -= std::min(*free, allocation.bytes.size());
        return give(total, memoryBytes);
    });
}

cudaError_t cudaDeviceSynchronize() {
    return cudaSuccess;
}

/// Memory stays allocated: only a program that is wrong could tell.
cudaError_t cudaDeviceReset() {
    return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit, size_t) {
    return cudaSuccess;
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) {
    return cudaSuccess;
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) {
    return cudaSuccess;
}

extern "C" cudaError_t cudaProfilerStart() {
    return cudaSuccess;
}

extern "C" cudaError_t cudaProfilerStop() {
    return cudaSuccess;
}
