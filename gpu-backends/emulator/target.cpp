#include "gpu-backends/emulator/target.h"

#include "core/ptx/parser.h"
#include "gpu-backends/emulator/decode/decoder.h"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace leeway::emulator {
namespace {

constexpr int maxThreads = 256;
constexpr Seconds progressInterval{0.1};
/// Starting and ending a warp takes a processor hundreds of instructions, so none comes near this.
constexpr Seconds leastTimeOfWarp{5e-9};

} // namespace

Result<void> withTask(const Job& job, const Settings& settings, const Control& control,
                      const std::function<Result<void>(const Task&)>& work) {
    const Deadline deadline{.limit = settings.run.timeout};
    const int threads =
        std::min(settings.run.threads > 0 ? settings.run.threads : tbb::info::default_concurrency(), maxThreads);
    const tbb::global_control parallelism(tbb::global_control::max_allowed_parallelism, threads);
    try {
        const ptx::Module module = LEEWAY_TRY(ptx::parse(job.code.ptx.text(), job.code.ptxName));
        const Task task{
            job, module, settings, control, deadline, surveyLaunches(job), static_cast<std::size_t>(threads)};
        return tbb::task_arena(threads).execute([&] { return work(task); });
    } catch (const std::bad_alloc&) {
        return failure(ErrorKind::BackendFailure, "the emulator ran out of memory",
                       "make the workload's buffers smaller");
    }
}

Result<void> checkCanFinish(const Task& task, double warps, const Location& where) {
    const Seconds least = leastTimeOfWarp * warps / static_cast<double>(task.threads);
    if (least <= task.deadline.limit)
        return {};
    return Failure(Error{ErrorKind::Timeout, where,
                         fmt::format("the emulator cannot run {:.3g} warps within the limit of {:g} s", warps,
                                     task.deadline.limit.count()),
                         "make [params] smaller and give the full size under [timing], or raise --timeout"});
}

Result<std::uint64_t> Target::texture(BufferIndex storage, const Texture& texture) {
    return m_memory.bindTexture(storage, texture);
}

Result<void> Target::copy(BufferIndex from, BufferIndex to) {
    LEEWAY_TRY(checkDeadline());
    const auto target = m_memory.bytesOf(to);
    std::memmove(target.data(), m_memory.bytesOf(from).data(), std::min(target.size(), m_memory.bytesOf(from).size()));
    return {};
}

Result<void> Target::fill(BufferIndex storage, std::span<const std::byte> element) {
    LEEWAY_TRY(checkDeadline());
    const auto target = m_memory.bytesOf(storage);
    if (target.empty())
        return {};
    std::ranges::copy(element, target.begin());
    for (std::size_t done = element.size(); done < target.size(); done *= 2)
        std::memcpy(target.data() + done, target.data(), std::min(done, target.size() - done));
    return {};
}

Result<void> Target::read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) {
    std::ranges::copy(m_memory.bytesOf(storage).subspan(offsetBytes, into.size()), into.begin());
    return {};
}

Result<LaunchContext> Target::contextFor(const Launch& launch) {
    auto known = m_programs.find(launch.loweredName);
    if (known == m_programs.end()) {
        const ptx::Function* kernel = m_task.module.findKernel(launch.loweredName);
        if (!kernel)
            return badInput(launch.where, "there is no kernel '" + launch.shape.kernel + "' in the PTX");
        Program program = LEEWAY_TRY(decodeKernel(m_task.module, *kernel, m_memory, m_task.settings.unit));
        adapt(program);
        known = m_programs.emplace(launch.loweredName, std::move(program)).first;
    }
    LEEWAY_TRY(checkLaunch(known->second, launch));
    return LaunchContext{m_task.job.code, m_task.module, m_memory, known->second, launch, m_task.deadline};
}

Result<void> Target::runWhole(const LaunchContext& context, std::span<Observer* const> observers,
                              std::string& printed) {
    const Launch& launch = context.launch;
    LEEWAY_TRY(checkCanFinish(m_task, warpsOf(launch.shape), launch.where));
    m_memory.textures().beginLaunch(launch.reachable);
    LEEWAY_TRY(runLaunch(context, observers, printed, [&](std::uint64_t blocks) {
        reportProgress(launch, static_cast<double>(blocks) / static_cast<double>(launch.shape.grid.volume()));
    }));
    finishLaunch(launch);
    return {};
}

double Target::progressAt(const Launch& launch, double ofLaunch) const {
    return m_task.survey ? (m_warpsDone + ofLaunch * warpsOf(launch.shape)) / m_task.survey->warps
                         : std::lerp(launch.progress[0], launch.progress[1], ofLaunch);
}

void Target::reportProgress(const Launch& launch, double ofLaunch) {
    if (m_sinceReport.elapsed() < progressInterval)
        return;
    m_sinceReport = {};
    m_reported = std::max(m_reported, progressAt(launch, ofLaunch));
    m_task.control.report("running", m_reported);
}

Result<void> Target::checkDeadline() const {
    if (m_task.deadline.hasPassed())
        return failure(ErrorKind::Timeout, "the run passed its time limit",
                       "make the workload smaller, or raise --timeout");
    return {};
}

} // namespace leeway::emulator
