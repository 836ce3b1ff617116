#include "core/model/occupancy.h"

#include <cuda_occupancy.h>

namespace leeway {

namespace {

constexpr int warpThreads = 32;
constexpr int maxBlockThreads = 1024;
constexpr int maxRegisters = 255;

cudaOccDeviceProp propertiesOf(const GpuDescription& gpu) {
    cudaOccDeviceProp device;
    device.computeMajor = gpu.computeMajor;
    device.computeMinor = gpu.computeMinor;
    device.maxThreadsPerBlock = maxBlockThreads;
    device.maxThreadsPerMultiprocessor = gpu.maxThreadsPerSm;
    device.regsPerBlock = gpu.registersPerSm;
    device.regsPerMultiprocessor = gpu.registersPerSm;
    device.warpSize = warpThreads;
    device.sharedMemPerBlock = std::size_t{48} * 1024;
    device.sharedMemPerMultiprocessor = gpu.sharedBytesPerSm;
    device.numSms = gpu.smCount;
    device.sharedMemPerBlockOptin = gpu.sharedBytesPerBlockOptIn;
    device.reservedSharedMemPerBlock = gpu.sharedBytesReservedPerBlock;
    return device;
}

/// Of limits that tie, the one that is hardest to lift: registers are named only if fewer of them would help.
Limiter limiterOf(const cudaOccResult& result) {
    for (const auto& [blocks, limiter] : {std::pair{result.blockLimitWarps, Limiter::Warps},
                                          {result.blockLimitBlocks, Limiter::Blocks},
                                          {result.blockLimitSharedMem, Limiter::SharedMemory},
                                          {result.blockLimitBarriers, Limiter::Barriers}})
        if (blocks == result.activeBlocksPerMultiprocessor)
            return limiter;
    return Limiter::Registers;
}

} // namespace

std::string_view nameOf(Limiter limiter) {
    constexpr std::array<std::string_view, 5> names{"warps", "registers", "shared", "blocks", "barriers"};
    return names[static_cast<std::size_t>(limiter)];
}

Occupancy computeOccupancy(const Card& card, const KernelResources& resources, int blockThreads,
                           int dynamicSharedBytes) {
    const cudaOccDeviceProp device = propertiesOf(card.gpu);
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = maxBlockThreads;
    kernel.numRegs = resources.registers;
    kernel.sharedSizeBytes = resources.staticSharedBytes;
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = dynamicSharedBytes;
    kernel.numBlockBarriers = resources.barriers;
    const cudaOccDeviceState state;
    cudaOccResult result{};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, blockThreads, dynamicSharedBytes) !=
        CUDA_OCC_SUCCESS)
        return {};
    const int warps = result.activeBlocksPerMultiprocessor * ((blockThreads + warpThreads - 1) / warpThreads);
    return {.blocksPerSm = result.activeBlocksPerMultiprocessor,
            .warpsPerSm = warps,
            .fraction = static_cast<double>(warps) * warpThreads / card.gpu.maxThreadsPerSm,
            .limitedBy = limiterOf(result)};
}

std::vector<OccupancyStep> occupancySteps(const Card& card, const KernelResources& resources, int blockThreads,
                                          int dynamicSharedBytes) {
    std::vector<OccupancyStep> steps;
    KernelResources varied = resources;
    for (varied.registers = 1; varied.registers <= maxRegisters; ++varied.registers) {
        const double fraction = computeOccupancy(card, varied, blockThreads, dynamicSharedBytes).fraction;
        if (steps.empty() || steps.back().fraction != fraction)
            steps.push_back({.fraction = fraction});
        steps.back().maxRegisters = varied.registers;
    }
    return steps;
}

} // namespace leeway
