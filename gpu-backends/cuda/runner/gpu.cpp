#include "gpu-backends/cuda/runner/gpu.h"

#include <fmt/core.h>

#include <cstring>
#include <future>
#include <thread>

namespace leeway::cuda {

std::optional<std::string> Gpu::address(const Driver& driver) {
    CUdevice device = 0;
    std::array<char, 32> text{};
    if (driver.cuDeviceGet(&device, 0) != CUDA_SUCCESS ||
        driver.cuDeviceGetPCIBusId(text.data(), text.size(), device) != CUDA_SUCCESS)
        return std::nullopt;
    return text.data();
}

Result<Gpu> Gpu::open(const Driver& driver) {
    Gpu gpu(driver);
    const Driver& api = gpu.m_driver;
    CUdevice device = 0;
    LEEWAY_TRY(api.check(api.cuDeviceGet(&device, 0), "find a card"));
    LEEWAY_TRY(gpu.describe(device));
    if (const GpuDescription& card = gpu.m_description; card.architecture() < 75)
        return failure(ErrorKind::BackendFailure,
                       fmt::format("the {} has compute capability {}.{}, but CUDA 13 needs 7.5 or more", card.name,
                                   card.computeMajor, card.computeMinor),
                       "use --backend emulator");
    CUcontext context = nullptr;
    LEEWAY_TRY(api.check(api.cuDevicePrimaryCtxRetain(&context, device), "open the card"));
    LEEWAY_TRY(api.check(api.cuCtxSetCurrent(context), "open the card"));
    LEEWAY_TRY(api.check(api.cuStreamCreate(&gpu.m_stream, CU_STREAM_NON_BLOCKING), "create a stream"));
    for (CUevent* event : {&gpu.m_start, &gpu.m_end})
        LEEWAY_TRY(api.check(api.cuEventCreate(event, CU_EVENT_DEFAULT), "create an event"));
    gpu.m_flushed.bytes = 2 * gpu.m_description.l2Bytes;
    LEEWAY_TRY(api.check(api.cuMemAlloc(&gpu.m_flushed.address, gpu.m_flushed.bytes), "allocate memory on the card"));
    // NVML numbers the cards in its own way, and knows nothing of CUDA_VISIBLE_DEVICES.
    if (const std::optional<std::string> pci = address(api))
        gpu.m_sensor = PowerSensor::open(pci->c_str());
    return gpu;
}

Result<void> Gpu::describe(CUdevice device) {
    std::array<char, 256> name{};
    LEEWAY_TRY(m_driver.check(m_driver.cuDeviceGetName(name.data(), name.size() - 1, device), "name the card"));
    GpuDescription& card = m_description;
    int clockKhz = 0;
    int memoryClockKhz = 0;
    int busBits = 0;
    int l2Bytes = 0;
    for (const auto& [attribute, value] :
         {std::pair{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &card.computeMajor},
          {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &card.computeMinor},
          {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &card.smCount},
          {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &clockKhz},
          {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &memoryClockKhz},
          {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, &busBits},
          {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &l2Bytes},
          {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, &card.registersPerSm},
          {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, &card.maxThreadsPerSm},
          {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, &card.maxBlocksPerSm},
          {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, &card.sharedBytesPerSm},
          {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &card.sharedBytesPerBlockOptIn},
          {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, &card.sharedBytesReservedPerBlock}})
        LEEWAY_TRY(m_driver.check(m_driver.cuDeviceGetAttribute(value, attribute, device), "describe the card"));
    card.name = name.data();
    card.smClockMhz = clockKhz / 1000;
    card.dramPeakGbPerS = 2.0 * memoryClockKhz * busBits / 8 / 1e6;
    card.l2Bytes = l2Bytes;
    card.driverCudaVersion = m_driver.cudaVersion;
    return {};
}

Result<void> Gpu::copy(CUdeviceptr from, DeviceRange to) {
    if (to.bytes == 0)
        return {};
    return m_driver.check(m_driver.cuMemcpyDtoDAsync(to.address, from, to.bytes, m_stream), "copy a buffer");
}

Result<void> Gpu::fill(DeviceRange range, std::span<const std::byte> element) {
    if (range.bytes == 0)
        return {};
    std::array<std::uint32_t, 2> words{};
    std::memcpy(words.data(), element.data(), element.size());
    const auto check = [&](CUresult status) { return m_driver.check(status, "fill a buffer"); };
    if (element.size() == 1)
        return check(m_driver.cuMemsetD8Async(range.address, words[0], range.bytes, m_stream));
    if (element.size() == 2)
        return check(m_driver.cuMemsetD16Async(range.address, words[0], range.bytes / 2, m_stream));
    LEEWAY_TRY(check(m_driver.cuMemsetD32Async(range.address, words[0], range.bytes / 4, m_stream)));
    if (element.size() == 4 || words[0] == words[1])
        return {};
    // The driver sets 32 bits at most, so the high words are set as one column of a two-column table.
    return check(m_driver.cuMemsetD2D32Async(range.address + 4, 8, words[1], 1, range.bytes / 8, m_stream));
}

Result<void> Gpu::zero(DeviceRange range) {
    return fill(range, std::array<std::byte, 1>{});
}

Result<void> Gpu::upload(std::span<const std::byte> from, CUdeviceptr to) {
    if (!from.empty())
        LEEWAY_TRY(m_driver.check(m_driver.cuMemcpyHtoDAsync(to, from.data(), from.size(), m_stream),
                                  "send data to the card"));
    return m_driver.check(m_driver.cuStreamSynchronize(m_stream), "send data to the card");
}

Result<void> Gpu::download(CUdeviceptr from, std::span<std::byte> to) {
    if (!to.empty())
        LEEWAY_TRY(m_driver.check(m_driver.cuMemcpyDtoHAsync(to.data(), from, to.size(), m_stream),
                                  "fetch data from the card"));
    return m_driver.check(m_driver.cuStreamSynchronize(m_stream), "fetch data from the card");
}

Result<void> Gpu::wait(std::string_view subject, const Stopwatch& clock, Seconds timeout) {
    const Stopwatch waited;
    CUresult status = m_driver.cuStreamQuery(m_stream);
    for (; status == CUDA_ERROR_NOT_READY && clock.elapsed() <= timeout; status = m_driver.cuStreamQuery(m_stream))
        if (waited.elapsedMs() > 1)
            std::this_thread::sleep_for(std::chrono::microseconds(200));
    if (status != CUDA_ERROR_NOT_READY)
        status = m_driver.cuStreamSynchronize(m_stream); // This is what makes the driver print the kernels' output.
    m_usable = status == CUDA_SUCCESS;
    if (status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY)
        return failure(ErrorKind::KernelFault, fmt::format("{} faulted: {}", subject, m_driver.describe(status)),
                       "run it with --backend emulator to see the line and the thread");
    if (clock.elapsed() > timeout)
        return failure(ErrorKind::Timeout, fmt::format("{} was still running after {:g} s", subject, timeout.count()),
                       "look for an endless loop, or raise --timeout");
    return {};
}

Result<CUgraphExec> Gpu::capture(const std::function<Result<void>()>& enqueue) {
    const auto check = [&](CUresult status) { return m_driver.check(status, "make a graph of the steps"); };
    const auto record = [&](CUevent event) {
        return check(m_driver.cuEventRecordWithFlags(event, m_stream, CU_EVENT_RECORD_EXTERNAL));
    };
    LEEWAY_TRY(check(m_driver.cuStreamBeginCapture(m_stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)));
    const Result<void> queued = record(m_start).and_then(enqueue).and_then([&] { return record(m_end); });
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    CUresult status = m_driver.cuStreamEndCapture(m_stream, &graph);
    if (queued && status == CUDA_SUCCESS)
        status = m_driver.cuGraphInstantiate(&executable, graph, 0);
    if (graph)
        m_driver.cuGraphDestroy(graph);
    LEEWAY_TRY(queued);
    LEEWAY_TRY(check(status));
    return executable;
}

Result<double> Gpu::withGraph(const std::function<Result<void>()>& enqueue,
                              const std::function<Result<void>(CUgraphExec)>& run) {
    CUgraphExec graph = LEEWAY_TRY(capture(enqueue));
    const Result<void> ran =
        m_driver.check(m_driver.cuGraphUpload(graph, m_stream), "upload a graph").and_then([&] { return run(graph); });
    if (m_usable)
        m_driver.cuGraphExecDestroy(graph);
    LEEWAY_TRY(ran);
    float ms = 0;
    LEEWAY_TRY(m_driver.check(m_driver.cuEventElapsedTime(&ms, m_start, m_end), "read the time"));
    return ms;
}

Result<void> Gpu::launch(CUgraphExec graph) {
    return m_driver.check(m_driver.cuGraphLaunch(graph, m_stream), "launch a graph");
}

Result<double> Gpu::time(const std::function<Result<void>()>& enqueue, const Stopwatch& clock, Seconds timeout) {
    return withGraph(enqueue, [&](CUgraphExec graph) {
        return launch(graph).and_then([&] { return wait("a timed repeat of the steps", clock, timeout); });
    });
}

Result<Gpu::Draw> Gpu::draw(const std::function<Result<void>()>& prepare, const std::function<Result<void>()>& enqueue,
                            Seconds span, Seconds timeout) {
    std::optional<double> watts;
    const auto keepBusy = [&](CUgraphExec graph) -> Result<void> {
        std::promise<std::optional<double>> promised;
        std::future<std::optional<double>> reading = promised.get_future();
        const std::jthread reader(
            [&](const std::stop_token& stop) { promised.set_value(m_sensor->watts(span, stop)); });
        do {
            LEEWAY_TRY(prepare());
            LEEWAY_TRY(launch(graph));
            LEEWAY_TRY(wait("a repeat of the steps", {}, timeout));
        } while (reading.wait_for(Seconds(0)) != std::future_status::ready);
        watts = reading.get();
        return {};
    };
    const double ms = LEEWAY_TRY(withGraph(enqueue, keepBusy));
    return Draw{watts, ms};
}

} // namespace leeway::cuda
