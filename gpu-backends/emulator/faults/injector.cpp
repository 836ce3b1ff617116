#include "gpu-backends/emulator/faults/injector.h"

#include "core/job/job_check.h"
#include "gpu-backends/emulator/faults/corruption.h"
#include "gpu-backends/emulator/faults/faulty_run.h"

#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

namespace leeway::emulator::faults {
namespace {

/// Each thread has two copies of the job's memory. There are only as many threads as fit in this.
constexpr std::uint64_t maxCopiedBytes = std::uint64_t{4} << 30;
constexpr Seconds reportInterval{0.1};

class Injector {
public:
    Injector(const Task& task, ProbedKernels& kernels, const Recording& recording, const Corruption& corruption)
        : m_task(task), m_order(*task.job.faults), m_kernels(kernels), m_recording(recording),
          m_corruption(corruption) {}

    Result<void> run(FaultOutcomes& outcomes) {
        const DeviceMemory initial = LEEWAY_TRY(DeviceMemory::create(m_task.job, m_task.module));
        std::uint64_t bytes = 1;
        for (const std::span<std::byte> region : regionsOf(initial))
            bytes += 2 * region.size();
        const std::uint64_t threads =
            std::min({std::uint64_t{m_task.threads}, m_order.count, maxCopiedBytes / bytes + 1});
        tbb::parallel_for(std::uint64_t{0}, threads, [&](std::uint64_t) { work(initial); }, tbb::simple_partitioner());
        for (auto next = m_done.begin(); next != m_done.end() && next->first == outcomes.injections.size(); ++next) {
            outcomes.injections.push_back(next->second.injection);
            outcomes.blocksRun += next->second.blocksRun;
        }
        return {};
    }

private:
    void work(const DeviceMemory& initial) {
        // It was made once already, so it cannot be refused.
        FaultyRun faulty(m_task, DeviceMemory::create(m_task.job, m_task.module).value(), initial, m_kernels,
                         m_recording);
        for (std::uint64_t index = m_next++; index < m_order.count; index = m_next++) {
            Result<FaultyRun::Ending> ending = faulty.run(m_order.first + index);
            if (!ending)
                return;
            ending->injection.error = m_corruption.errorOf(std::exchange(ending->changed, {}));
            const std::scoped_lock lock(m_mutex);
            m_done.emplace(index, std::move(*ending));
            if (m_sinceReport.elapsed() >= reportInterval) {
                m_sinceReport = {};
                m_task.control.report("injecting faults",
                                      static_cast<double>(m_done.size()) / static_cast<double>(m_order.count));
            }
        }
    }

    const Task& m_task;
    const FaultOrder& m_order;
    ProbedKernels& m_kernels;
    const Recording& m_recording;
    const Corruption& m_corruption;
    std::atomic<std::uint64_t> m_next = 0;
    std::mutex m_mutex;
    std::map<std::uint64_t, FaultyRun::Ending> m_done;
    Stopwatch m_sinceReport;
};

} // namespace

Result<JobResult> inject(const Task& task) {
    LEEWAY_TRY(checkJob(task.job));
    ProbedKernels kernels(task);
    const Recording recording = LEEWAY_TRY(record(task, kernels));
    const auto outcomes = std::make_shared<FaultOutcomes>(FaultOutcomes{recording.profile});
    if (task.job.faults->count > 0) {
        if (recording.targets == 0)
            return badInput({}, "the run has no instruction that a fault of this group could strike");
        const bool isSlow = 2 * task.deadline.clock.elapsed() > task.deadline.limit;
        const Corruption corruption = LEEWAY_TRY(Corruption::against(task.job, recording.outputs));
        LEEWAY_TRY(Injector(task, kernels, recording, corruption).run(*outcomes));
        if (isSlow && outcomes->injections.empty())
            return failure(ErrorKind::Timeout,
                           fmt::format("the run without a fault left too little of the limit of {:g} s",
                                       task.deadline.limit.count()),
                           "make the workload smaller, or raise --timeout");
    }
    return JobResult{.wallMs = task.deadline.clock.elapsedMs(), .faults = outcomes};
}

} // namespace leeway::emulator::faults
