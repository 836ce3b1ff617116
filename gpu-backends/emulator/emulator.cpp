#include "gpu-backends/emulator/emulator.h"

#include "gpu-backends/emulator/faults/injector.h"
#include "gpu-backends/emulator/jit/tier.h"
#include "gpu-backends/emulator/profiles.h"
#include "gpu-backends/emulator/races/race_finder.h"
#include "gpu-backends/emulator/ranging.h"

namespace leeway::emulator {
namespace {

class WholeRun final : public Target {
public:
    WholeRun(const Task& task, DeviceMemory fresh)
        : Target(task, std::move(fresh)), m_counting(task.threads, task.settings.unit),
          m_observers(task.settings.counts ? m_counting.observers() : std::vector<Observer*>(task.threads)),
          m_races(task) {}

    Result<JobResult> run() {
        const Job& job = task().job;
        const std::vector<BufferIndex> storages = LEEWAY_TRY(walkSteps(job, *this));
        for (std::size_t i = 0; job.goal != JobGoal::Time && i < job.buffers.size(); ++i) {
            if (const JobBuffer& buffer = job.buffers[i]; buffer.output)
                m_result.outputs.merge(outputsOf(buffer, memory().finalBytesOf(storages[i])));
        }
        m_result.launches = m_profiles.finish();
        m_result.races = m_races.finish();
        m_result.wallMs = task().deadline.clock.elapsedMs();
        return std::move(m_result);
    }

    Result<void> launch(const Launch& launch) override {
        LaunchContext context = LEEWAY_TRY(contextFor(launch));
        m_profiles.noteLaunch(launch.shape);
        const std::vector<Observer*> observers = m_races.startLaunch(context, m_observers);
        context.tier = tierFor(context);
        LEEWAY_TRY(m_races.finishLaunch(context, runWhole(context, observers, m_result.printed)));
        if (context.tier)
            context.tier->finishLaunch();
        if (m_observers.front())
            m_profiles.add(launch.shape, context.program, m_counting.take(context.program));
        return {};
    }

    Result<void> copy(BufferIndex from, BufferIndex to) override {
        m_result.copiedBytes += memory().bytesOf(to).size();
        return Target::copy(from, to);
    }

    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        m_result.filledBytes += memory().bytesOf(storage).size();
        return Target::fill(storage, element);
    }

private:
    void adapt(Program& program) override { addPauses(program, task().job.raceSearch.order); }

    jit::Tier* tierFor(const LaunchContext& context) {
        const RaceSearch& search = task().job.raceSearch;
        if (!task().settings.jit || search.extent == RaceSearch::Extent::Everything ||
            search.order != WarpOrder::Forward)
            return nullptr;
        const Dim3& block = context.launch.shape.block;
        jit::Tier& tier =
            m_tiers.try_emplace({&context.program, block}, context.program, block, task().settings).first->second;
        tier.startLaunch(context.launch, {progressAt(context.launch, 0), progressAt(context.launch, 1)});
        return &tier;
    }

    std::map<std::pair<const Program*, Dim3>, jit::Tier> m_tiers;
    Counting m_counting;
    Profiles m_profiles;
    std::vector<Observer*> m_observers;
    RaceFinder m_races;
    JobResult m_result;
};

} // namespace

Result<JobResult> emulate(const Job& job, const Settings& settings, const Control& control) {
    JobResult result;
    LEEWAY_TRY(withTask(job, settings, control, [&](const Task& task) -> Result<void> {
        if (job.goal == JobGoal::Time && job.raceSearch.extent == RaceSearch::Extent::Sample) {
            result.races = LEEWAY_TRY(findFirstRaces(task));
            return {};
        }
        if (task.survey)
            LEEWAY_TRY(checkCanFinish(task, task.survey->warps, task.survey->heaviest));
        if (job.goal == JobGoal::Ranges)
            result = LEEWAY_TRY(recordRanges(task));
        else if (job.goal == JobGoal::Faults)
            result = LEEWAY_TRY(faults::inject(task));
        else
            result =
                LEEWAY_TRY(WholeRun(task, LEEWAY_TRY(DeviceMemory::create(job, task.module, Pages::Use::Whole))).run());
        return {};
    }));
    return result;
}

} // namespace leeway::emulator
