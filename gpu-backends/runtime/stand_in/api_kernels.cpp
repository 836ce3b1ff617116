// The calls that register kernels and variables, ask about kernels, and launch them.

#include "core/capture/recording/program_side.h"
#include "core/model/occupancy.h"
#include "gpu-backends/runtime/hidden_api.h"
#include "gpu-backends/runtime/stand_in/device.h"

using namespace leeway::stand_in;

namespace {

/// Only ptxas knows how many a kernel needs.
constexpr int assumedRegisters = 32;

struct Configuration {
    dim3 grid;
    dim3 block;
    std::size_t sharedBytes = 0;
    cudaStream_t stream = nullptr;
};

/// A launch's arguments may themselves launch kernels.
thread_local std::vector<Configuration> configurations;

Module* moduleOf(void** handle) {
    return reinterpret_cast<Module*>(handle);
}

template <typename Work>
cudaError_t withKernel(const void* function, Work work) {
    return call([&](Device& device) {
        Kernel* kernel = device.decoded(function);
        return kernel ? work(*kernel) : cudaErrorInvalidDeviceFunction;
    });
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void** __cudaRegisterFatBinary(void* wrapper) {
    const std::scoped_lock lock(deviceMutex());
    return reinterpret_cast<void**>(&device().modules.emplace_back(Module{wrapper}));
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

char __cudaInitModule(void**) {
    return 1;
}

void __cudaRegisterFunction(void** module, const char* function, char*, const char* name, int, uint3*, uint3*, dim3*,
                            dim3*, int*) {
    const std::scoped_lock lock(deviceMutex());
    device().kernels.try_emplace(function, Kernel{moduleOf(module), name});
}

void __cudaRegisterVar(void** module, char* shadow, char*, const char* name, int, size_t, int, int) {
    const std::scoped_lock lock(deviceMutex());
    device().symbols.try_emplace(shadow, Symbol{moduleOf(module), name});
}

void __cudaRegisterManagedVar(void** module, void** pointer, char*, const char* name, int, size_t, int, int) {
    const std::scoped_lock lock(deviceMutex());
    const auto* shadow = static_cast<const void*>(pointer);
    device().symbols.try_emplace(shadow, Symbol{moduleOf(module), name, pointer});
    std::ignore = device().locate(shadow);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    configurations.push_back({grid, block, sharedBytes, stream});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* sharedBytes, void* stream) {
    if (configurations.empty())
        return lastError() = cudaErrorMissingConfiguration;
    const Configuration last = configurations.back();
    configurations.pop_back();
    *grid = last.grid;
    *block = last.block;
    *sharedBytes = last.sharedBytes;
    return give(static_cast<cudaStream_t*>(stream), last.stream);
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return give(kernel, const_cast<void*>(function));
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

/// What a program calls in place of each function of CUDA's libraries that the stand-in lacks.
extern "C" void leewayUnsupported(const char* function) {
    leeway::capture::endProgram(leeway::capture::unsupportedCall(function));
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t sharedBytes,
                             cudaStream_t) {
    return call([&](Device& device) { return device.launch(function, grid, block, arguments, sharedBytes); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
    return cudaLaunchKernel(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes, nullptr);
}

cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* size) {
    return withKernel(function, [&](const Kernel& kernel) {
        const auto& parameters = kernel.program->parameters;
        if (index >= parameters.size())
            return cudaErrorInvalidValue;
        *offset = parameters[index].offsetBytes;
        return give(size, parameters[index].sizeBytes);
    });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
    return withKernel(function, [&](const Kernel& kernel) {
        cudaFuncAttributes found{};
        found.sharedSizeBytes = kernel.program->staticSharedBytes;
        found.localSizeBytes = kernel.program->localBytes;
        found.maxThreadsPerBlock = static_cast<int>(kernel.program->kernel->maxThreads.value_or(1024));
        found.numRegs = assumedRegisters;
        found.ptxVersion = found.binaryVersion = device().card().gpu.architecture();
        found.maxDynamicSharedSizeBytes =
            static_cast<int>(kernel.maxSharedBytes ? kernel.maxSharedBytes : (48 << 10) - found.sharedSizeBytes);
        return give(attributes, found);
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
    return withKernel(function, [&](Kernel& kernel) {
        if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
            return cudaSuccess;
        if (value < 0 || value > device().card().gpu.sharedBytesPerBlockOptIn)
            return cudaErrorInvalidValue;
        return give(&kernel.maxSharedBytes, value);
    });
}

cudaError_t cudaFuncSetCacheConfig(const void*, cudaFuncCache) {
    return cudaSuccess;
}

cudaError_t cudaFuncSetSharedMemConfig(const void*, cudaSharedMemConfig) {
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t sharedBytes) {
    return withKernel(function, [&](const Kernel& kernel) {
        if (threads <= 0)
            return cudaErrorInvalidValue;
        const leeway::KernelResources resources{
            .registers = assumedRegisters, .staticSharedBytes = static_cast<int>(kernel.program->staticSharedBytes)};
        return give(blocks,
                    computeOccupancy(device().card(), resources, threads, static_cast<int>(sharedBytes)).blocksPerSm);
    });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t sharedBytes, unsigned) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}
