#include "gpu-backends/cuda/runner/resident_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <utility>

namespace leeway::cuda {

namespace {

/// Longer runs are timed in parts and summed, which bounds the memory that a graph takes.
constexpr std::size_t operationsPerGraph = 2000;
/// Power is read from one graph, since the card would idle while the next was made.
constexpr std::size_t mostOperationsForPower = 20'000;
/// Long against the restoring before each graph, and the host's wait after it.
constexpr double busyMs = 20;
constexpr Seconds shortestReading{0.2};
/// Repeats that are this much faster or slower are not doing the same work.
constexpr double greatestDrift = 2;

} // namespace

ResidentJob::ResidentJob(Gpu& gpu, Job job, Seconds timeout)
    : m_gpu(gpu), m_job(std::move(job)), m_timeout(timeout), m_module(gpu), m_textures(gpu) {}

ResidentJob::~ResidentJob() {
    // Freeing would wait for a kernel that hangs.
    if (!m_gpu.usable())
        return;
    m_textures.destroyAll();
    for (const CUdeviceptr allocation : m_allocations)
        m_gpu.driver().cuMemFree(allocation);
}

Result<CUdeviceptr> ResidentJob::allocate(std::uint64_t bytes, std::string_view purpose) {
    CUdeviceptr address = 0;
    LEEWAY_TRY(m_gpu.driver().check(m_gpu.driver().cuMemAlloc(&address, std::max<std::uint64_t>(bytes, 1)),
                                    fmt::format("allocate {} bytes on the card for {}", bytes, purpose)));
    return m_allocations.emplace_back(address);
}

Result<DeviceRange> ResidentJob::place(const JobBuffer& buffer) {
    const std::uint64_t bytes = sizeInBytes(buffer);
    if (buffer.symbol.empty())
        return DeviceRange{LEEWAY_TRY(allocate(bytes, fmt::format("buffer '{}'", buffer.name))), bytes};
    const auto lowered = m_job.code.loweredNames.find(buffer.symbol);
    const auto variable = m_module.variable(lowered == m_job.code.loweredNames.end() ? buffer.symbol : lowered->second);
    if (!variable)
        return badInput(buffer.where, fmt::format("the code has no variable '{}'", buffer.symbol));
    if (variable->bytes < bytes)
        return badInput(buffer.where, fmt::format("buffer '{}' has {} bytes, but the variable '{}' holds only {}",
                                                  buffer.name, bytes, buffer.symbol, variable->bytes));
    return DeviceRange{variable->address, bytes};
}

Result<void> ResidentJob::keepCopy(DeviceRange range) {
    if (!wantsTime())
        return {};
    const CUdeviceptr kept = LEEWAY_TRY(allocate(range.bytes, "the copy that restores a buffer between repeats"));
    m_restored.push_back({range, kept});
    return m_gpu.copy(range.address, {kept, range.bytes});
}

Result<void> ResidentJob::loadData() {
    // A kernel may keep state, such as a work counter, in a variable that is no buffer of the job.
    for (const DeviceRange variable : m_module.globalVariables(m_job.code.ptx.text()))
        LEEWAY_TRY(keepCopy(variable));
    std::vector<std::byte> staged;
    for (const JobBuffer& buffer : m_job.buffers) {
        const DeviceRange range = m_storage.emplace_back(LEEWAY_TRY(place(buffer)));
        if (buffer.initial) {
            staged.resize(range.bytes);
            writeInitialData(buffer, staged);
            LEEWAY_TRY(m_gpu.upload(staged, range.address));
            LEEWAY_TRY(keepCopy(range));
        } else {
            LEEWAY_TRY(m_gpu.zero(range));
            m_restored.push_back({range});
        }
    }
    return {};
}

Result<JobResult> ResidentJob::run() {
    LEEWAY_TRY(m_module.load(m_job.code));
    LEEWAY_TRY(loadData());
    m_clock = {};
    const std::vector<BufferIndex> storage = LEEWAY_TRY(walkSteps(m_job, *this));
    LEEWAY_TRY(m_gpu.wait("the last step", m_clock, m_timeout));
    for (std::size_t index = 0; index < storage.size(); ++index) {
        const JobBuffer& buffer = m_job.buffers[index];
        if (!buffer.output || m_job.goal == JobGoal::Time)
            continue;
        std::string bytes(sizeInBytes(buffer), '\0');
        LEEWAY_TRY(m_gpu.download(address(storage[index]), std::as_writable_bytes(std::span(bytes))));
        m_result.outputs.merge(outputsOf(buffer, Blob(std::move(bytes))));
    }
    return std::move(m_result);
}

Result<void> ResidentJob::restore() {
    for (const Restored& memory : m_restored)
        LEEWAY_TRY(memory.copy ? m_gpu.copy(*memory.copy, memory.range) : m_gpu.zero(memory.range));
    for (const Operation& preparation : m_preparations)
        LEEWAY_TRY(preparation());
    return {};
}

Result<double> ResidentJob::timeOnce() {
    LEEWAY_TRY(restore());
    LEEWAY_TRY(m_gpu.flushL2());
    m_clock = {};
    double ms = 0;
    for (std::span<const Operation> rest = m_operations; !rest.empty();) {
        const auto part = rest.first(std::min(rest.size(), operationsPerGraph));
        rest = rest.subspan(part.size());
        const auto enqueue = [part]() -> Result<void> {
            for (const Operation& operation : part)
                LEEWAY_TRY(operation());
            return {};
        };
        ms += LEEWAY_TRY(m_gpu.time(enqueue, m_clock, m_timeout));
    }
    return ms;
}

std::optional<double> ResidentJob::watts(double ms) {
    if (m_operations.empty() || m_operations.size() > mostOperationsForPower || ms <= 0)
        return std::nullopt;
    const std::size_t repeats = std::clamp<std::size_t>(
        std::lround(busyMs / ms), 1, std::max<std::size_t>(operationsPerGraph / m_operations.size(), 1));
    const auto enqueue = [&]() -> Result<void> {
        for (std::size_t repeat = 0; repeat < repeats; ++repeat)
            for (const Operation& operation : m_operations)
                LEEWAY_TRY(operation());
        return {};
    };
    const double expectedMs = ms * static_cast<double>(repeats);
    // A reading as long as the steps takes in all their phases, wherever it starts.
    const Result<Gpu::Draw> draw =
        m_gpu.draw([this] { return restore(); }, enqueue, std::max(shortestReading, Seconds(ms / 1e3)),
                   Seconds(2 + expectedMs / 100));
    if (!draw || draw->ms > expectedMs * greatestDrift || draw->ms < expectedMs / greatestDrift)
        return std::nullopt;
    return draw->watts;
}

Result<void> ResidentJob::perform(Operation operation) {
    LEEWAY_TRY(operation());
    if (wantsTime())
        m_operations.push_back(std::move(operation));
    return {};
}

Result<void> ResidentJob::countLaunch(CUfunction function, const LaunchShape& shape) {
    const auto [entry, isNew] = m_profileIndex.try_emplace(shape, m_result.launches.size());
    if (isNew) {
        const DriverFigures figures = LEEWAY_TRY(m_module.figuresOf(function, shape));
        m_result.launches.push_back({.shape = shape, .driver = figures});
    }
    ++m_result.launches[entry->second].launches;
    ++m_launches;
    return {};
}

void ResidentJob::noteWritten(BufferIndex storage) {
    m_written.insert(storage);
    m_textures.markStale(m_storage[storage]);
}

Result<std::uint64_t> ResidentJob::texture(BufferIndex storage, const Texture& texture) {
    Textures::Object* object = LEEWAY_TRY(m_textures.find(m_storage[storage], m_job.buffers[storage].type, texture));
    if (object->array && std::exchange(object->isStale, false)) {
        Operation refresh = [this, object] { return m_textures.refresh(*object); };
        if (m_written.contains(storage))
            LEEWAY_TRY(perform(std::move(refresh)));
        else
            LEEWAY_TRY(m_preparations.emplace_back(std::move(refresh))());
    }
    return object->handle;
}

Result<void> ResidentJob::launch(const Launch& launch) {
    m_reachable.insert(launch.reachable.begin(), launch.reachable.end());
    for (const BufferIndex storage : m_reachable)
        noteWritten(storage);
    CUfunction function = LEEWAY_TRY(m_module.prepare(launch));
    LEEWAY_TRY(countLaunch(function, launch.shape));
    LEEWAY_TRY(perform([this, function, shape = launch.shape, arguments = launch.arguments]() mutable {
        std::vector<void*> pointers;
        pointers.reserve(arguments.size());
        for (std::vector<std::uint8_t>& argument : arguments)
            pointers.push_back(argument.data());
        const Driver& api = m_gpu.driver();
        return api.check(api.cuLaunchKernel(function, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x,
                                            shape.block.y, shape.block.z, shape.dynamicSharedBytes, m_gpu.stream(),
                                            pointers.data(), nullptr),
                         fmt::format("launch kernel '{}'", shape.kernel));
    }));
    return m_gpu.wait(fmt::format("kernel '{}' (launch {})", launch.shape.kernel, m_launches), m_clock, m_timeout);
}

Result<void> ResidentJob::copy(BufferIndex from, BufferIndex to) {
    noteWritten(to);
    m_result.copiedBytes += m_storage[to].bytes;
    return perform([this, from, to] { return m_gpu.copy(address(from), m_storage[to]); });
}

Result<void> ResidentJob::fill(BufferIndex storage, std::span<const std::byte> element) {
    noteWritten(storage);
    m_result.filledBytes += m_storage[storage].bytes;
    return perform([this, storage, value = std::vector(element.begin(), element.end())] {
        return m_gpu.fill(m_storage[storage], value);
    });
}

Result<void> ResidentJob::read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) {
    return m_gpu.download(address(storage) + offsetBytes, into);
}

} // namespace leeway::cuda
