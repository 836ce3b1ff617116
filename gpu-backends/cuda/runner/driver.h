#pragma once

#include "core/support/error.h"

#include <cuda.h>

// Every driver function that the runner calls. cuda.h maps some names to versioned ones, here and at each use alike.
// clang-format off
#define LEEWAY_DRIVER_FUNCTIONS(X) \
    X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDeviceGetPCIBusId) \
    X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuStreamCreate) X(cuStreamQuery) X(cuStreamSynchronize) \
    X(cuStreamBeginCapture) X(cuStreamEndCapture) X(cuEventCreate) X(cuEventRecordWithFlags) X(cuEventElapsedTime) \
    X(cuGraphInstantiate) X(cuGraphUpload) X(cuGraphLaunch) X(cuGraphDestroy) X(cuGraphExecDestroy) \
    X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncGetAttribute) \
    X(cuFuncSetAttribute) X(cuFuncGetParamInfo) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) X(cuLaunchKernel) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuMemsetD16Async) X(cuMemsetD32Async) X(cuMemsetD2D32Async) X(cuArray3DCreate) X(cuArrayDestroy) \
    X(cuMemcpy3DAsync) X(cuTexObjectCreate) X(cuTexObjectDestroy)
// clang-format on

namespace leeway::cuda {

/// NVIDIA's driver API, loaded at run time so that the runner starts, and can say what is wrong, where there is none.
struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define LEEWAY_DECLARE(name) decltype(&::name) name = nullptr;
    LEEWAY_DRIVER_FUNCTIONS(LEEWAY_DECLARE)
#undef LEEWAY_DECLARE
    int cudaVersion = 0;

    /// Loads and initialises `libcuda.so.1`, which stays for the life of the process.
    [[nodiscard]] static Result<Driver> load();

    /// "an illegal memory access was encountered (CUDA_ERROR_ILLEGAL_ADDRESS)"
    [[nodiscard]] std::string describe(CUresult status) const;
    /// A status other than success is a backend failure: "cannot ACTION: …".
    [[nodiscard]] Result<void> check(CUresult status, std::string_view action) const;
};

} // namespace leeway::cuda
