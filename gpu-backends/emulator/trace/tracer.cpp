#include "gpu-backends/emulator/trace/tracer.h"

#include "gpu-backends/emulator/target.h"
#include "gpu-backends/emulator/trace/data_dependence.h"
#include "gpu-backends/emulator/trace/launch_tracer.h"
#include "gpu-backends/emulator/trace/pattern_tracer.h"

#include <algorithm>
#include <cmath>

namespace leeway::emulator {
namespace {

constexpr int sampledTransfers = 2;
/// No launch's share of the budget is less than this part, however many there are.
constexpr double leastShare = 1.0 / 64;
/// A job that depends on its data runs whole if it has up to this many times the budget's instructions.
constexpr double wholeRunFactor = 4;

/// A launch that was traced, and stands for itself and for others of its shape.
struct Witness {
    std::size_t shape = 0;
    TracedLaunch traced;
    std::vector<std::uint32_t> pointed; ///< The buffers that its arguments reach, in their order.
    std::vector<BufferHistory::Use> uses;
    std::vector<ReuseHistogram> found; ///< For each use, how its launches find the buffer, as shares of one launch.
    double launches = 0;
};

struct StepRecord {
    std::optional<std::size_t> witness; ///< The number of its launch. A copy or a fill has none.
    std::vector<std::uint32_t> pointed;
};

/// Turns first uses into reuses, in the shares in which earlier steps have left the buffer in L2.
void applyHistory(ReuseHistogram& reuse, const ReuseHistogram& found, double launches) {
    const double first = reuse.first;
    reuse.first = 0;
    reuse.add(found, first / launches);
}

class TracingRun final : public Target {
public:
    TracingRun(const Task& task, DeviceMemory fresh, const TraceRequest& request, bool runsWhole, bool dependsOnData)
        : Target(task, std::move(fresh)), m_request(request), m_runsWhole(runsWhole), m_dependsOnData(dependsOnData) {}

    Result<JobTrace> run() {
        LEEWAY_TRY(walkSteps(task().job, *this));
        followBuffers();
        for (auto& [number, witness] : m_witnesses) {
            LaunchTrace& trace = witness.traced.trace;
            for (std::size_t i = 0; i < witness.uses.size(); ++i) {
                BufferTrace& buffer = trace.buffers[witness.uses[i].buffer];
                applyHistory(buffer.l2Reads, witness.found[i], witness.launches);
                applyHistory(buffer.l2Writes, witness.found[i], witness.launches);
            }
            LaunchTrace& mean = m_result.launches[witness.shape];
            addLaunch(mean, trace, witness.launches / static_cast<double>(mean.launches));
            m_result.sampled |= witness.traced.isSampled || witness.launches > 1;
        }
        m_result.dependsOnData = m_dependsOnData && m_result.sampled && !m_runsWhole;
        return std::move(m_result);
    }

    Result<void> launch(const Launch& launch) override {
        LaunchContext context = LEEWAY_TRY(contextFor(launch));
        memory().textures().beginLaunch(m_runsWhole ? launch.reachable : std::span<const BufferIndex>());
        const auto [entry, isNew] = m_shapes.try_emplace(launch.shape, Shape{m_result.launches.size()});
        Shape& shape = entry->second;
        if (isNew)
            m_result.launches.push_back({launch.shape});
        const std::uint64_t count = ++m_result.launches[shape.index].launches;
        if (m_runsWhole)
            LEEWAY_TRY(checkCanFinish(task(), warpsOf(launch.shape), launch.where));

        // Blocks of a sample run out of turn and at times twice, so the data may be wrong from the first launch on.
        context.forgiving = m_dependsOnData && !m_runsWhole;
        const RunBlocks run = [&](std::span<const std::uint64_t> blocks, Observer* observer) {
            context.sample = blocks;
            const std::vector observers(observer ? 1 : task().threads, observer);
            return runLaunch(context, observers, m_printed, [&](std::uint64_t done) {
                const std::uint64_t reached = blocks.empty() ? done : blocks[done - 1];
                reportProgress(launch, static_cast<double>(reached) / static_cast<double>(launch.shape.grid.volume()));
            });
        };
        // Launches that are not known beforehand are traced ever more rarely.
        const std::size_t number = m_launches++;
        if (std::isinf(m_request.budget) || (!task().survey && std::has_single_bit(count)))
            shape.witness = number;
        else if (task().survey)
            shape.witness = task().survey->standIns[number];
        if (shape.witness == number)
            m_witnesses[number] =
                witnessOf(shape.index, LEEWAY_TRY(traceLaunch(context, samplingOf(launch), run)), launch);
        else if (m_runsWhole)
            LEEWAY_TRY(run({}, nullptr));
        m_steps.push_back({shape.witness, regionsOf(launch.reachable)});
        finishLaunch(launch);
        return {};
    }

    Result<void> copy(BufferIndex from, BufferIndex to) override {
        m_result.copiedBytes += memory().bytesOf(to).size();
        m_steps.push_back({{}, regionsOf(std::array{from, to})});
        return shouldTransfer(to) ? Target::copy(from, to) : Result<void>();
    }

    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        m_result.filledBytes += memory().bytesOf(storage).size();
        m_steps.push_back({{}, regionsOf({&storage, 1})});
        return shouldTransfer(storage) ? Target::fill(storage, element) : Result<void>();
    }

private:
    struct Shape {
        std::size_t index = 0;
        std::size_t witness = 0;
    };

    /// A sample does only the first few copies and fills of each buffer.
    bool shouldTransfer(BufferIndex to) {
        return m_runsWhole || (m_dependsOnData && ++m_transfers[to] <= sampledTransfers);
    }

    [[nodiscard]] LaunchSampling samplingOf(const Launch& launch) const {
        const auto resources = m_request.resources.find(launch.shape.kernel);
        const std::uint64_t among = task().survey ? task().survey->chosenLaunches : 1 + m_witnesses.size();
        return {l1SetupOf(m_request.card,
                          resources == m_request.resources.end() ? KernelResources{} : resources->second, launch.shape),
                m_request.card.gpu.smCount, m_request.budget * std::max(1.0 / static_cast<double>(among), leastShare),
                task().settings.run.seed + m_witnesses.size(), m_runsWhole};
    }

    /// Constant variables have none.
    std::vector<std::uint32_t> regionsOf(std::span<const BufferIndex> storages) {
        std::vector<std::uint32_t> regions;
        for (const BufferIndex storage : storages)
            if (const std::uint64_t address = memory().addressOf(storage);
                spaceOfGeneric(address) == ptx::Space::Global)
                regions.push_back(static_cast<std::uint32_t>((address >> regionShift(ptx::Space::Global)) - 1));
        return regions;
    }

    Witness witnessOf(std::size_t shape, TracedLaunch traced, const Launch& launch) {
        Witness witness{shape, std::move(traced), regionsOf(launch.reachable)};
        for (std::uint32_t index = 0; const BufferTrace& buffer : witness.traced.trace.buffers) {
            if (const double sectors = std::max(buffer.l2Reads.first, buffer.l2Writes.first); sectors > 0)
                witness.uses.push_back({index, sectors * sectorBytes});
            ++index;
        }
        witness.found.resize(witness.uses.size());
        return witness;
    }

    /// A launch that was not traced uses the buffers that its arguments point to as its witness used its own.
    void followBuffers() {
        BufferHistory history;
        for (const StepRecord& step : m_steps) {
            std::vector<BufferHistory::Use> uses;
            if (!step.witness) {
                for (const std::uint32_t region : step.pointed)
                    uses.push_back(
                        {region, static_cast<double>(memory().regions(ptx::Space::Global)[region].sizeBytes)});
                std::ignore = history.step(uses);
                continue;
            }
            Witness& witness = m_witnesses.at(*step.witness);
            uses = witness.uses;
            for (BufferHistory::Use& use : uses)
                if (const auto place = std::ranges::find(witness.pointed, use.buffer) - witness.pointed.begin();
                    place < std::ssize(witness.pointed) && step.pointed.size() == witness.pointed.size())
                    use.buffer = step.pointed[place];
            for (std::size_t i = 0; const BufferHistory::Reuse& reuse : history.step(uses)) {
                witness.found[i].first += 1 - reuse.share;
                witness.found[i++].add(reuse.distanceBytes, reuse.share);
            }
            ++witness.launches;
        }
    }

    const TraceRequest& m_request;
    bool m_runsWhole;
    bool m_dependsOnData;
    std::map<LaunchShape, Shape> m_shapes;
    std::map<std::size_t, Witness> m_witnesses; ///< By the number of the launch.
    std::vector<StepRecord> m_steps;
    std::map<BufferIndex, int> m_transfers;
    std::size_t m_launches = 0;
    std::string m_printed;
    JobTrace m_result;
};

Result<JobTrace> runTask(const Task& task, const TraceRequest& request) {
    const bool needsData = dependsOnData(task.module);
    const auto pass = [&](bool runsWhole) -> Result<JobTrace> {
        // Pages cost nothing until they are touched, so buffers that need no data cost what the sample touches.
        Job job = task.job;
        for (JobBuffer& buffer : job.buffers)
            if (!needsData && !runsWhole)
                buffer.initial.reset();
        return TracingRun(task, LEEWAY_TRY(DeviceMemory::create(job, task.module)), request, runsWhole, needsData)
            .run();
    };
    if (!task.survey)
        return pass(true);
    Result<JobTrace> sample = pass(false);
    // A fault may be the sample's doing, and only a whole run can tell.
    const bool isInDoubt = !sample && !task.deadline.hasPassed() &&
                           (sample.error().kind == ErrorKind::KernelFault || sample.error().kind == ErrorKind::Timeout);
    const bool feedsItself =
        sample && needsData && task.survey->standIns.size() > 1 &&
        static_cast<double>(countersOf(*sample).warpInstructions) <= wholeRunFactor * request.budget;
    if (!(isInDoubt && needsData) && !feedsItself)
        return sample;
    LEEWAY_TRY(checkCanFinish(task, task.survey->warps, task.survey->heaviest));
    return pass(true);
}

} // namespace

Result<JobTrace> trace(const Job& job, const TraceRequest& request, const Settings& settings, const Control& control) {
    JobTrace result;
    if (request.findsPatterns)
        return JobTrace{.patterns = LEEWAY_TRY(tracePatterns(job, settings, control))};
    LEEWAY_TRY(withTask(job, settings, control, [&](const Task& task) -> Result<void> {
        result = LEEWAY_TRY(runTask(task, request));
        return {};
    }));
    return result;
}

} // namespace leeway::emulator
