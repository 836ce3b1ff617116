// A stand-in for libcuda.so.1, with the functions that the runner uses. It is stricter than NVIDIA's: what the API
// forbids, or what would be a race on a card, is logged as a misuse.

#include "tests/cuda/double/double_device.h"

#include <cstring>
#include <set>
#include <utility>

using namespace leeway;
using namespace leeway::driver_double;

namespace {

struct Graph {
    std::vector<Operation> operations;
    std::string firstKernel;
};

struct Event {
    std::optional<double> timeUs;
};

bool initialised = false;
int contextMark = 0;
int streamMark = 0;
thread_local bool contextIsCurrent = false;
std::optional<Graph> capturing;
std::set<const void*> liveGraphs;

bool isOurs(CUstream stream) {
    return stream == reinterpret_cast<CUstream>(&streamMark);
}

CUresult enqueue(CUstream stream, Operation operation) {
    REQUIRE(isOurs(stream));
    if (capturing)
        capturing->operations.push_back(std::move(operation));
    else
        device.enqueue(std::move(operation));
    return CUDA_SUCCESS;
}

template <typename Element>
CUresult set(CUdeviceptr address, Element value, std::size_t count, std::size_t strideBytes, CUstream stream) {
    ENTER(Capture::Allowed);
    REQUIRE(count > 0 && address % sizeof value == 0 && strideBytes % sizeof value == 0);
    char* start = device.find(address, (count - 1) * strideBytes + sizeof value);
    REQUIRE(start);
    return enqueue(stream, [=] {
        for (std::size_t index = 0; index < count; ++index)
            std::memcpy(start + index * strideBytes, &value, sizeof value);
        return CUDA_SUCCESS;
    });
}

template <typename Handle>
Handle keep(Graph graph) {
    auto* kept = new Graph(std::move(graph));
    liveGraphs.insert(kept);
    return reinterpret_cast<Handle>(kept);
}

CUresult destroy(void* graph) {
    REQUIRE(liveGraphs.erase(graph) == 1);
    delete static_cast<Graph*>(graph);
    return CUDA_SUCCESS;
}

Kernel* kernelOf(CUfunction function) {
    auto* kernel = reinterpret_cast<Kernel*>(function);
    return device.holds(kernel) ? kernel : nullptr;
}

} // namespace

// Never destroyed, since a kernel may still be running at exit.
Device& driver_double::device = *new Device;

CUresult driver_double::enter(const char* function, Capture capture) {
    if (!contextIsCurrent)
        return misuse(std::string(function) + " without a context");
    if (capturing && capture == Capture::Forbidden)
        return misuse(std::string(function) + " during a capture");
    return device.fault();
}

CUresult driver_double::copy(void* to, const void* from, std::size_t bytes, CUstream stream) {
    REQUIRE(to && from && bytes > 0);
    return enqueue(stream, [=] {
        std::memcpy(to, from, bytes);
        return CUDA_SUCCESS;
    });
}

CUresult cuDriverGetVersion(int* version) {
    *version = hasTrouble("old-driver") ? 12040 : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
    REQUIRE(flags == 0);
    log("start");
    initialised = !hasTrouble("no-card");
    return initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult status, const char** name) {
    *name = status == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_NO_DEVICE";
    return status == CUDA_ERROR_ILLEGAL_ADDRESS || status == CUDA_ERROR_NO_DEVICE ? CUDA_SUCCESS
                                                                                  : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult, const char** text) {
    *text = "so says the test double";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* card, int ordinal) {
    REQUIRE(initialised && ordinal == 0);
    *card = 7;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice card) {
    REQUIRE(card == 7);
    std::snprintf(name, size, "Test Double");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char* address, int size, CUdevice card) {
    REQUIRE(card == 7 && std::cmp_greater(size, pciBusId.size()));
    address[pciBusId.copy(address, pciBusId.size())] = '\0';
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice card) {
    const std::map<CUdevice_attribute, int> values{
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, hasTrouble("old-card") ? 7 : 9},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1'500'000},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1'000'000},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 256},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 64 * 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 * 1024},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 * 1024},
        {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024}};
    REQUIRE(card == 7 && values.contains(attribute));
    *value = values.at(attribute);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice card) {
    REQUIRE(card == 7);
    *context = reinterpret_cast<CUcontext>(&contextMark);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    contextIsCurrent = context == reinterpret_cast<CUcontext>(&contextMark);
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
    ENTER();
    *stream = reinterpret_cast<CUstream>(&streamMark);
    return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
    ENTER();
    REQUIRE(isOurs(stream));
    return device.poll();
}

CUresult cuStreamSynchronize(CUstream stream) {
    ENTER();
    REQUIRE(isOurs(stream));
    return device.synchronize();
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
    ENTER();
    REQUIRE(isOurs(stream) && liveGraphs.empty());
    capturing.emplace();
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
    REQUIRE(isOurs(stream) && capturing);
    *graph = keep<CUgraph>(*std::exchange(capturing, std::nullopt));
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
    ENTER();
    REQUIRE((flags & CU_EVENT_DISABLE_TIMING) == 0);
    *event = reinterpret_cast<CUevent>(new Event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
    ENTER(Capture::Allowed);
    REQUIRE(capturing.has_value() == (flags == CU_EVENT_RECORD_EXTERNAL));
    return enqueue(stream, [event] {
        reinterpret_cast<Event*>(event)->timeUs = device.clockUs();
        return CUDA_SUCCESS;
    });
}

CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
    ENTER();
    const auto& from = reinterpret_cast<Event*>(start)->timeUs;
    const auto& to = reinterpret_cast<Event*>(end)->timeUs;
    REQUIRE(device.idle() && from && to);
    *ms = static_cast<float>((*to - *from - operationUs()) / 1e3); // Recording the first event was an operation too.
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long) {
    ENTER();
    REQUIRE(liveGraphs.contains(graph));
    *executable = keep<CUgraphExec>(*reinterpret_cast<Graph*>(graph));
    return CUDA_SUCCESS;
}

CUresult cuGraphUpload(CUgraphExec graph, CUstream stream) {
    ENTER();
    REQUIRE(liveGraphs.contains(graph) && isOurs(stream));
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
    ENTER();
    REQUIRE(liveGraphs.contains(graph) && isOurs(stream));
    log("graph " + reinterpret_cast<Graph*>(graph)->firstKernel);
    device.watts = 50.0 * static_cast<double>(reinterpret_cast<Graph*>(graph)->firstKernel.size());
    for (const Operation& operation : reinterpret_cast<Graph*>(graph)->operations)
        device.enqueue(operation);
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
    return destroy(graph);
}

CUresult cuGraphExecDestroy(CUgraphExec graph) {
    return destroy(graph);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned, CUjit_option*, void**) {
    ENTER();
    // The emulator cannot run machine code, so every cubin is for another card.
    if (std::strncmp(static_cast<const char*>(image), "\177ELF", 4) == 0)
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    *module = reinterpret_cast<CUmodule>(device.load(static_cast<const char*>(image)));
    return *module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule module) {
    ENTER();
    device.synchronize();
    REQUIRE(device.unload(reinterpret_cast<LoadedModule*>(module)));
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    ENTER();
    auto& kernels = reinterpret_cast<LoadedModule*>(module)->kernels;
    if (!kernels.contains(name))
        return CUDA_ERROR_NOT_FOUND;
    *function = reinterpret_cast<CUfunction>(&kernels.at(name));
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
    ENTER();
    const auto& variables = reinterpret_cast<LoadedModule*>(module)->variables;
    if (!variables.contains(name))
        return CUDA_ERROR_NOT_FOUND;
    *address = variables.at(name);
    *bytes = device.sizeOf(*address);
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    ENTER();
    const Kernel* kernel = kernelOf(function);
    REQUIRE(kernel);
    const std::map<CUfunction_attribute, int> values{
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel->maxThreads},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel->maxDynamicSharedBytes},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, 1},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 0},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 0}};
    REQUIRE(values.contains(attribute));
    *value = values.at(attribute);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    ENTER();
    REQUIRE(kernelOf(function) && attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= 227 * 1024);
    kernelOf(function)->maxDynamicSharedBytes = value;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t*, size_t* bytes) {
    ENTER();
    REQUIRE(kernelOf(function));
    if (index >= kernelOf(function)->parameterBytes.size())
        return CUDA_ERROR_INVALID_VALUE;
    *bytes = kernelOf(function)->parameterBytes[index];
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads, size_t) {
    ENTER();
    REQUIRE(kernelOf(function) && threads > 0);
    *blocks = std::min(32, 64 / ((threads + 31) / 32));
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned sharedBytes, CUstream stream, void** parameters,
                        void** extra) {
    ENTER(Capture::Allowed);
    const Kernel* kernel = kernelOf(function);
    REQUIRE(kernel && !extra);
    const LaunchShape shape{kernel->name, {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes};
    REQUIRE(std::cmp_less_equal(shape.block.volume(), kernel->maxThreads));
    REQUIRE(std::cmp_less_equal(sharedBytes, kernel->maxDynamicSharedBytes));
    if (hasTrouble("crash:" + kernel->name))
        std::_Exit(9);
    if (capturing && hasTrouble("flaky:" + kernel->name))
        return enqueue(stream, [] { return CUDA_ERROR_ILLEGAL_ADDRESS; });
    if (capturing && capturing->firstKernel.empty())
        capturing->firstKernel = kernel->name;
    std::vector<std::vector<std::uint8_t>> arguments;
    for (const std::size_t bytes : kernel->parameterBytes) {
        const auto* start = static_cast<const std::uint8_t*>(parameters[arguments.size()]);
        arguments.emplace_back(start, start + bytes);
    }
    return enqueue(stream, [=] { return device.execute(*kernel, shape, arguments); });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    ENTER();
    REQUIRE(bytes > 0);
    *address = device.allocate(bytes);
    return *address != 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr address) {
    ENTER();
    device.synchronize();
    REQUIRE(device.free(address));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    ENTER();
    return copy(device.find(to, bytes), from, bytes, stream);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    ENTER();
    return copy(to, device.find(from, bytes), bytes, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    ENTER(Capture::Allowed);
    return copy(device.find(to, bytes), device.find(from, bytes), bytes, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
    return set(address, value, count, sizeof value, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count, CUstream stream) {
    return set(address, value, count, sizeof value, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
    return set(address, value, count, sizeof value, stream);
}

CUresult cuMemsetD2D32Async(CUdeviceptr address, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
    REQUIRE(width == 1);
    return set(address, value, height, pitch, stream);
}
