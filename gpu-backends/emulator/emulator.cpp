#include "gpu-backends/emulator/emulator.h"

#include "core/ptx/parser.h"
#include "gpu-backends/emulator/decode/decoder.h"
#include "gpu-backends/emulator/profiles.h"
#include "gpu-backends/emulator/run/launch.h"
#include "gpu-backends/emulator/sampling.h"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace leeway::emulator {
namespace {

constexpr std::uint64_t pilotBlocks = 2;
constexpr std::uint64_t maxSampledBlocks = 1024;
constexpr int sampledTransfers = 2;
constexpr int maxThreads = 256;
constexpr Seconds progressInterval{0.1};
/// Starting and ending a warp takes a processor hundreds of instructions, so none comes near this.
constexpr Seconds leastTimeOfWarp{5e-9};

/// What all the passes over one job share.
struct Task {
    const Job& job;
    const ptx::Module& module;
    const Settings& settings;
    const Control& control;
    const Deadline& deadline;
    std::optional<Survey> survey;
    std::size_t threads = 1;
};

/// Refuses at once what would only end at the time limit.
Result<void> checkCanFinish(const Task& task, double warps, const Location& where) {
    const Seconds least = leastTimeOfWarp * warps / static_cast<double>(task.threads);
    if (least <= task.deadline.limit)
        return {};
    return Failure(Error{ErrorKind::Timeout, where,
                         fmt::format("the emulator cannot run {:.3g} warps within the limit of {:g} s", warps,
                                     task.deadline.limit.count()),
                         "make [params] smaller and give the full size under [timing], or raise --timeout"});
}

/// One run of a job's steps from fresh memory, whole or as a sample.
class Pass final : public StepTarget {
public:
    /// Its progress is reported as running from `stretch[0]` to `stretch[1]`.
    Pass(const Task& task, DeviceMemory memory, bool samples, std::array<double, 2> stretch)
        : m_task(task), m_memory(std::move(memory)), m_samples(samples), m_stretch(stretch),
          m_counting(m_memory, task.threads, task.settings.unit), m_profiles(m_memory),
          m_observers(task.settings.counts || samples ? m_counting.observers() : std::vector<Observer*>(task.threads)) {
    }

    Result<JobResult> run() {
        const Job& job = m_task.job;
        const std::vector<BufferIndex> storages = LEEWAY_TRY(walkSteps(job, *this));
        for (std::size_t i = 0; job.goal != JobGoal::Time && i < job.buffers.size(); ++i) {
            if (const JobBuffer& buffer = job.buffers[i]; buffer.output) {
                const auto bytes = m_memory.bytesOf(storages[i]);
                m_result.outputs.merge(outputsOf(buffer, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
            }
        }
        m_result.launches = m_profiles.finish();
        m_result.sampled = m_hasLeftWorkOut;
        return std::move(m_result);
    }

    /// If so, memory may hold what no whole run would have put there.
    [[nodiscard]] bool hasLeftWorkOut() const { return m_hasLeftWorkOut; }

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override { return m_memory.addressOf(storage); }

    Result<std::uint64_t> texture(BufferIndex storage, const Texture& texture) override {
        return m_memory.bindTexture(storage, texture);
    }

    Result<void> launch(const Launch& launch) override {
        const Program& program = *LEEWAY_TRY(programFor(launch));
        LEEWAY_TRY(checkLaunch(program, launch));
        if (!m_samples)
            LEEWAY_TRY(checkCanFinish(m_task, warpsOf(launch.shape), launch.where));
        m_memory.textures().beginLaunch(m_samples ? std::span<const BufferIndex>() : launch.reachable);
        m_profiles.noteLaunch(launch.shape);
        const std::uint64_t weight = m_samples ? m_task.survey->weights[m_launches++] : 1;
        LaunchContext context{m_task.job.code, m_task.module,   m_memory, program,
                              launch,          m_task.deadline, {},       m_hasLeftWorkOut};
        if (weight == 0) {
            m_hasLeftWorkOut = true;
        } else if (m_samples && launch.shape.grid.volume() > pilotBlocks) {
            LEEWAY_TRY(runSample(context, weight));
        } else {
            const Tally tally = LEEWAY_TRY(runBlocks(context));
            if (m_observers.front())
                m_profiles.add(launch.shape, program, tally, 1, weight);
        }
        m_warpsDone += warpsOf(launch.shape);
        return {};
    }

    Result<void> copy(BufferIndex from, BufferIndex to) override {
        const auto target = m_memory.bytesOf(to);
        const std::size_t size = std::min(target.size(), m_memory.bytesOf(from).size());
        m_result.copiedBytes += size;
        if (LEEWAY_TRY(shouldTransfer(to)))
            std::memmove(target.data(), m_memory.bytesOf(from).data(), size);
        return {};
    }

    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        const auto target = m_memory.bytesOf(storage);
        m_result.filledBytes += target.size();
        if (!LEEWAY_TRY(shouldTransfer(storage)) || target.empty())
            return {};
        std::ranges::copy(element, target.begin());
        for (std::size_t done = element.size(); done < target.size(); done *= 2)
            std::memcpy(target.data() + done, target.data(), std::min(done, target.size() - done));
        return {};
    }

    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override {
        std::ranges::copy(m_memory.bytesOf(storage).subspan(offsetBytes, into.size()), into.begin());
        return {};
    }

private:
    Result<const Program*> programFor(const Launch& launch) {
        if (const auto known = m_programs.find(launch.loweredName); known != m_programs.end())
            return &known->second;
        const ptx::Function* kernel = m_task.module.findKernel(launch.loweredName);
        if (!kernel)
            return badInput(launch.where, "there is no kernel '" + launch.shape.kernel + "' in the PTX");
        Program program = LEEWAY_TRY(decodeKernel(m_task.module, *kernel, m_memory, m_task.settings.unit));
        return &m_programs.emplace(launch.loweredName, std::move(program)).first->second;
    }

    Result<Tally> runBlocks(const LaunchContext& context) {
        LEEWAY_TRY(runLaunch(context, m_observers, m_result.printed,
                             [&](std::uint64_t blocks) { reportProgress(context, blocks); }));
        return m_counting.take(context.program);
    }

    /// A pilot finds what a block costs, and so how many this launch's share of the budget pays for.
    Result<void> runSample(LaunchContext context, std::uint64_t weight) {
        const std::uint64_t blocks = context.launch.shape.grid.volume();
        const auto choose = [&](std::uint64_t count) {
            std::vector<std::uint64_t> sample = spreadBlocks(blocks, count, m_task.settings.run.seed + m_launches);
            // A block that polls may be waiting for the one before it, which must then run too.
            if (takesTurns(context.program))
                std::iota(sample.begin(), sample.end(), 0);
            return sample;
        };
        std::vector<std::uint64_t> sample = choose(pilotBlocks);
        context.sample = sample;
        Tally tally = LEEWAY_TRY(runBlocks(context));

        const std::uint64_t share = m_task.settings.sampleBudget / m_task.survey->chosenLaunches;
        const std::uint64_t affordable = share / (tally.counters.warpInstructions / pilotBlocks + 1);
        if (affordable >= 2 * pilotBlocks) {
            // A block that ran twice could overrun a buffer that its atomics hand out places in.
            const std::vector<std::uint64_t> pilot = std::exchange(sample, {});
            std::ranges::set_difference(choose(std::min({affordable, blocks, maxSampledBlocks})), pilot,
                                        std::back_inserter(sample));
            context.sample = sample;
            tally = LEEWAY_TRY(runBlocks(context));
        }
        m_hasLeftWorkOut = true;
        m_profiles.add(context.launch.shape, context.program, tally,
                       static_cast<double>(blocks) / static_cast<double>(sample.size()), weight);
        return {};
    }

    /// A sample does only the first few copies and fills of each buffer.
    Result<bool> shouldTransfer(BufferIndex to) {
        if (m_task.deadline.hasPassed())
            return failure(ErrorKind::Timeout, "the run passed its time limit",
                           "make the workload smaller, or raise --timeout");
        const bool isLeftOut = m_samples && ++m_transfers[to] > sampledTransfers;
        m_hasLeftWorkOut |= isLeftOut;
        return !isLeftOut;
    }

    /// By warps if the launches are known beforehand, and otherwise by steps.
    void reportProgress(const LaunchContext& context, std::uint64_t blocksDone) {
        if (m_sinceReport.elapsed() < progressInterval)
            return;
        m_sinceReport = {};
        const Launch& launch = context.launch;
        const std::uint64_t blocks = context.sample.empty() ? launch.shape.grid.volume() : context.sample.size();
        const double ofLaunch = static_cast<double>(blocksDone) / static_cast<double>(blocks);
        const double ofPass = m_task.survey ? (m_warpsDone + ofLaunch * warpsOf(launch.shape)) / m_task.survey->warps
                                            : std::lerp(launch.progress[0], launch.progress[1], ofLaunch);
        m_reported = std::max(m_reported, std::lerp(m_stretch[0], m_stretch[1], ofPass));
        m_task.control.report("running", m_reported);
    }

    const Task& m_task;
    DeviceMemory m_memory;
    bool m_samples;
    std::array<double, 2> m_stretch;
    Counting m_counting;
    Profiles m_profiles;
    std::vector<Observer*> m_observers;
    std::map<std::string, Program> m_programs;
    std::map<BufferIndex, int> m_transfers;
    JobResult m_result;
    std::size_t m_launches = 0;
    bool m_hasLeftWorkOut = false;
    double m_warpsDone = 0;
    double m_reported = 0;
    Stopwatch m_sinceReport;
};

bool isSmall(const JobResult& estimate, const Settings& settings) {
    double instructions = 0;
    for (const LaunchProfile& profile : estimate.launches)
        instructions += static_cast<double>(profile.counters->warpInstructions);
    // About what moving as many bytes costs.
    instructions += static_cast<double>(estimate.copiedBytes + estimate.filledBytes) / 32;
    return instructions <= 2 * static_cast<double>(settings.sampleBudget);
}

Result<JobResult> runTask(const Task& task) {
    // A whole run may follow a sample, which therefore gets half of the progress.
    const bool samples = task.job.goal == JobGoal::Time && task.survey;
    if (samples) {
        Pass sample(task, LEEWAY_TRY(DeviceMemory::create(task.job, task.module)), true, {0, 0.5});
        Result<JobResult> estimate = sample.run();
        // A fault after work was left out may be the sample's doing, and only a whole run can tell.
        const bool isInDoubt =
            !estimate && !task.deadline.hasPassed() &&
            (estimate.error().kind == ErrorKind::KernelFault || estimate.error().kind == ErrorKind::Timeout);
        if (!sample.hasLeftWorkOut() || (estimate ? !isSmall(*estimate, task.settings) : !isInDoubt))
            return estimate;
    }
    if (task.survey)
        LEEWAY_TRY(checkCanFinish(task, task.survey->warps, task.survey->heaviest));
    return Pass(task, LEEWAY_TRY(DeviceMemory::create(task.job, task.module)), false, {samples ? 0.5 : 0, 1}).run();
}

} // namespace

Result<JobResult> emulate(const Job& job, const Settings& settings, const Control& control) {
    const Deadline deadline{.limit = settings.run.timeout};
    const int threads =
        std::min(settings.run.threads > 0 ? settings.run.threads : tbb::info::default_concurrency(), maxThreads);
    const tbb::global_control parallelism(tbb::global_control::max_allowed_parallelism, threads);
    try {
        const ptx::Module module = LEEWAY_TRY(ptx::parse(job.code.ptx.text(), job.code.ptxName));
        const Task task{
            job, module, settings, control, deadline, surveyLaunches(job), static_cast<std::size_t>(threads)};
        Result<JobResult> result = tbb::task_arena(threads).execute([&] { return runTask(task); });
        if (result)
            result->wallMs = deadline.clock.elapsedMs();
        return result;
    } catch (const std::bad_alloc&) {
        return failure(ErrorKind::BackendFailure, "the emulator ran out of memory",
                       "make the workload's buffers smaller");
    }
}

} // namespace leeway::emulator
