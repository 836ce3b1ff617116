// The runtime's calls that the recorder hears of. Each goes on to the runtime behind it; all others go there directly.

#include "gpu-backends/runtime/recorder/real_runtime.h"
#include "gpu-backends/runtime/recorder/recorder.h"

#include <mutex>

namespace {

using leeway::recorder::Recorder;
using Perform = Recorder::Perform;

/// Lets `record` make the call, unless this thread is in the recorder already: a runtime may call its own functions.
cudaError_t recorded(const Perform& perform, const std::function<cudaError_t(Recorder&)>& record) {
    // They live to the end of the process, since a program may call the runtime from its destructors.
    static auto* const mutex = new std::mutex;
    static auto* const recorder = new Recorder;
    thread_local bool isInside = false;
    if (isInside)
        return perform();
    const std::scoped_lock lock(*mutex);
    isInside = true;
    const cudaError_t status = record(*recorder);
    isInside = false;
    return status;
}

/// Tells the recorder of a call, once that has succeeded.
cudaError_t noted(const Perform& perform, const std::function<void(Recorder&)>& note) {
    return recorded(perform, [&](Recorder& recorder) {
        const cudaError_t status = perform();
        if (status == cudaSuccess)
            note(recorder);
        return status;
    });
}

void note(const std::function<void(Recorder&)>& tell) {
    noted([] { return cudaSuccess; }, tell);
}

cudaError_t allocation(void** pointer, const leeway::capture::Allocated& made, const Perform& perform) {
    return noted(perform, [&](Recorder& recorder) { recorder.allocated(made, *pointer); });
}

cudaError_t release(void* pointer, const Perform& perform) {
    return noted(perform, [&](Recorder& recorder) { recorder.freed(pointer); });
}

cudaError_t copy(void* to, const void* from, std::size_t sizeBytes, const Perform& perform) {
    return recorded(perform, [&](Recorder& recorder) { return recorder.copy(to, from, sizeBytes, perform); });
}

/// The address of a place in a variable, or null.
char* placeIn(const void* symbol, std::size_t offset) {
    char* start = nullptr;
    note([&](Recorder& recorder) { start = recorder.locate(symbol); });
    return start ? start + offset : nullptr;
}

cudaError_t launch(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes,
                   const Perform& perform) {
    const leeway::LaunchShape shape{
        {}, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, static_cast<std::uint32_t>(sharedBytes)};
    return recorded(perform, [&](Recorder& recorder) { return recorder.launch(function, shape, arguments, perform); });
}

[[noreturn]] void refuse(const std::string& function, const std::string& what) {
    leeway::capture::endProgram({leeway::ErrorKind::BackendFailure,
                                 {},
                                 "the program calls " + function + ", and a workload cannot hold " + what,
                                 "launch the kernels one by one, with <<<…>>>"});
}

} // namespace

#define PERFORM(name, ...) [&] { return LEEWAY_NEXT(name)(__VA_ARGS__); }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
void __cudaRegisterFunction(void** module, const char* function, char* deviceFunction, const char* name, int limit,
                            uint3* thread, uint3* block, dim3* blockSize, dim3* gridSize, int* warpSize) {
    LEEWAY_NEXT(__cudaRegisterFunction)
    (module, function, deviceFunction, name, limit, thread, block, blockSize, gridSize, warpSize);
    note([&](Recorder& recorder) { recorder.addKernel(module, function, name); });
}

void __cudaRegisterVar(void** module, char* shadow, char* address, const char* name, int isExtern, size_t size,
                       int isConstant, int isGlobal) {
    LEEWAY_NEXT(__cudaRegisterVar)(module, shadow, address, name, isExtern, size, isConstant, isGlobal);
    note([&](Recorder& recorder) { recorder.addSymbol(module, shadow, name, size, false); });
}

void __cudaRegisterManagedVar(void** module, void** pointer, char* address, const char* name, int isExtern, size_t size,
                              int isConstant, int isGlobal) {
    LEEWAY_NEXT(__cudaRegisterManagedVar)(module, pointer, address, name, isExtern, size, isConstant, isGlobal);
    note([&](Recorder& recorder) { recorder.addSymbol(module, static_cast<const void*>(pointer), name, size, true); });
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* function) {
    return noted(PERFORM(__cudaGetKernel, kernel, function),
                 [&](Recorder& recorder) { recorder.addHandle(*kernel, function); });
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                               cudaStream_t stream) {
    return launch(kernel, grid, block, arguments, shared,
                  PERFORM(__cudaLaunchKernel, kernel, grid, block, arguments, shared, stream));
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                             cudaStream_t stream) {
    return launch(function, grid, block, arguments, shared,
                  PERFORM(cudaLaunchKernel, function, grid, block, arguments, shared, stream));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
    return launch(function, config->gridDim, config->blockDim, arguments, config->dynamicSmemBytes,
                  PERFORM(cudaLaunchKernelExC, config, function, arguments));
}

cudaError_t cudaLaunchCooperativeKernel(const void*, dim3, dim3, void**, size_t, cudaStream_t) {
    refuse("cudaLaunchCooperativeKernel", "a cooperative launch");
}

cudaError_t cudaStreamBeginCapture(cudaStream_t, cudaStreamCaptureMode) {
    refuse("cudaStreamBeginCapture", "a CUDA graph");
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t, cudaStream_t) {
    refuse("cudaGraphLaunch", "a CUDA graph");
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
    return allocation(pointer, {.sizeBytes = size}, PERFORM(cudaMalloc, pointer, size));
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
    return allocation(pointer, {.sizeBytes = size}, PERFORM(cudaMallocAsync, pointer, size, stream));
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
    return allocation(pointer, {.sizeBytes = size, .isSharedWithHost = true},
                      PERFORM(cudaMallocManaged, pointer, size, flags));
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
    return allocation(pointer, {.sizeBytes = size, .isSharedWithHost = true}, PERFORM(cudaMallocHost, pointer, size));
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
    return allocation(pointer, {.sizeBytes = size, .isSharedWithHost = true},
                      PERFORM(cudaHostAlloc, pointer, size, flags));
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    return noted(PERFORM(cudaMallocPitch, pointer, pitch, width, height), [&](Recorder& recorder) {
        recorder.allocated({.sizeBytes = *pitch * height, .pitchBytes = *pitch}, *pointer);
    });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* rows, cudaExtent extent) {
    return noted(PERFORM(cudaMalloc3D, rows, extent), [&](Recorder& recorder) {
        recorder.allocated({.sizeBytes = rows->pitch * extent.height * extent.depth, .pitchBytes = rows->pitch},
                           rows->ptr);
    });
}

cudaError_t cudaHostRegister(void* host, size_t size, unsigned flags) {
    return noted(PERFORM(cudaHostRegister, host, size, flags), [&](Recorder& recorder) {
        void* pointer = nullptr;
        LEEWAY_NEXT(cudaHostGetDevicePointer)(&pointer, host, 0);
        recorder.allocated({.sizeBytes = size, .isSharedWithHost = true}, pointer);
    });
}

cudaError_t cudaHostUnregister(void* host) {
    void* pointer = nullptr;
    LEEWAY_NEXT(cudaHostGetDevicePointer)(&pointer, host, 0);
    return release(pointer, PERFORM(cudaHostUnregister, host));
}

cudaError_t cudaFree(void* pointer) {
    return release(pointer, PERFORM(cudaFree, pointer));
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
    return release(pointer, PERFORM(cudaFreeAsync, pointer, stream));
}

cudaError_t cudaFreeHost(void* pointer) {
    return release(pointer, PERFORM(cudaFreeHost, pointer));
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t count, cudaMemcpyKind kind) {
    return copy(to, from, count, PERFORM(cudaMemcpy, to, from, count, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy(to, from, count, PERFORM(cudaMemcpyAsync, to, from, count, kind, stream));
}

// Rows with gaps between them never count as all of an allocation.

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
    return copy(to, from, width * height, PERFORM(cudaMemcpy2D, to, toPitch, from, fromPitch, width, height, kind));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
    return copy(to, from, width * height,
                PERFORM(cudaMemcpy2DAsync, to, toPitch, from, fromPitch, width, height, kind, stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parts) {
    const auto [width, height, depth] = parts->extent;
    return copy(parts->dstPtr.ptr, parts->srcPtr.ptr, width * height * depth, PERFORM(cudaMemcpy3D, parts));
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parts, cudaStream_t stream) {
    const auto [width, height, depth] = parts->extent;
    return copy(parts->dstPtr.ptr, parts->srcPtr.ptr, width * height * depth,
                PERFORM(cudaMemcpy3DAsync, parts, stream));
}

cudaError_t cudaMemset(void* to, int value, size_t count) {
    return copy(to, nullptr, count, PERFORM(cudaMemset, to, value, count));
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t count, cudaStream_t stream) {
    return copy(to, nullptr, count, PERFORM(cudaMemsetAsync, to, value, count, stream));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t count, size_t offset, cudaMemcpyKind kind) {
    return copy(placeIn(symbol, offset), from, count, PERFORM(cudaMemcpyToSymbol, symbol, from, count, offset, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
    return copy(placeIn(symbol, offset), from, count,
                PERFORM(cudaMemcpyToSymbolAsync, symbol, from, count, offset, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
    return copy(to, placeIn(symbol, offset), count, PERFORM(cudaMemcpyFromSymbol, to, symbol, count, offset, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
    return copy(to, placeIn(symbol, offset), count,
                PERFORM(cudaMemcpyFromSymbolAsync, to, symbol, count, offset, kind, stream));
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    placeIn(symbol, 0);
    return LEEWAY_NEXT(cudaGetSymbolAddress)(pointer, symbol);
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* settings, const cudaResourceViewDesc* view) {
    return noted(PERFORM(cudaCreateTextureObject, texture, resource, settings, view),
                 [&](Recorder& recorder) { recorder.memory().addTexture(*texture, *resource, *settings); });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
    return noted(PERFORM(cudaDestroyTextureObject, texture),
                 [&](Recorder& recorder) { recorder.memory().removeTexture(texture); });
}

#undef PERFORM
