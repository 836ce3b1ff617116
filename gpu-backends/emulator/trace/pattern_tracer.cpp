#include "gpu-backends/emulator/trace/pattern_tracer.h"

#include "core/access/first_pass.h"
#include "core/access/touches.h"
#include "gpu-backends/emulator/machine.h"
#include "gpu-backends/emulator/target.h"
#include "gpu-backends/emulator/trace/data_dependence.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

/// Watches the probed blocks, among those that run in order: they alone, or all of the grid.
class TouchRecorder final : public Observer {
public:
    TouchRecorder(const Job& job, const DeviceMemory& memory, const LaunchShape& shape, bool runsWhole)
        : touches(job, shape), m_probes(probedBlocks(shape.grid)), m_blockThreads(shape.block.volume()),
          m_runsWhole(runsWhole) {
        followsWarps = true;
        for (BufferIndex buffer = 0; buffer < job.buffers.size(); ++buffer)
            m_buffers[memory.addressOf(buffer)] = buffer;
    }

    void switchedTo(std::size_t warp) override { m_warp = warp; }
    void accessed(const Access& access) override {
        if (access.region->space == ptx::Space::Shared)
            touches.noteSharedMemory();
        const auto buffer = m_buffers.find(windowOf(access.region->space) + access.region->address);
        if (buffer == m_buffers.end() || !isProbed())
            return;
        const auto kind = access.kind == Access::Kind::Load    ? LaunchTouches::Kind::Read
                          : access.kind == Access::Kind::Store ? LaunchTouches::Kind::Write
                                                               : LaunchTouches::Kind::Atomic;
        forEachLane(access.lanes, [&](int lane) {
            const std::int64_t begin = access.offset(lane);
            touches.add(m_probe * m_blockThreads + m_warp * warpSize + lane, buffer->second, kind,
                        {begin, begin + access.sizeBytes});
        });
    }
    void finishedBlock() override {
        m_probe += isProbed() ? 1 : 0;
        ++m_block;
    }
    void finishedLaunch(std::span<const SegmentCount> /*counts*/) override {}

    LaunchTouches touches;

private:
    [[nodiscard]] bool isProbed() const {
        return m_probe < m_probes.size() && (!m_runsWhole || m_probes[m_probe] == m_block);
    }

    std::vector<std::uint64_t> m_probes;
    std::size_t m_blockThreads;
    bool m_runsWhole;
    std::map<std::uint64_t, BufferIndex> m_buffers; ///< By generic address.
    std::size_t m_probe = 0;
    std::uint64_t m_block = 0;
    std::size_t m_warp = 0;
};

class PatternRun final : public Target {
public:
    PatternRun(const Task& task, DeviceMemory fresh)
        : Target(task, std::move(fresh)), m_runsWhole(!task.survey || dependsOnData(task.module)) {}

    Result<void> launch(const Launch& launch) override {
        LaunchContext context = LEEWAY_TRY(contextFor(launch));
        TouchRecorder recorder(task().job, memory(), launch.shape, m_runsWhole);
        const std::array<Observer*, 1> observers{&recorder};
        const std::vector<std::uint64_t> probes = probedBlocks(launch.shape.grid);
        std::string printed;
        if (m_runsWhole) {
            LEEWAY_TRY(runWhole(context, observers, printed));
        } else {
            context.sample = probes;
            LEEWAY_TRY(runLaunch(context, observers, printed, [](std::uint64_t) {}));
        }
        for (const auto& [buffer, writes, pattern] : recorder.touches.classify())
            accesses.push_back({.buffer = task().job.buffers[buffer].name,
                                .kernel = launch.shape.kernel,
                                .stepLine = launch.where.line,
                                .writes = writes,
                                .traced = pattern});
        return {};
    }

    std::vector<BufferAccess> accesses;

private:
    bool m_runsWhole; ///< The data decides what is touched, so all of it must be made.
};

} // namespace

Result<std::vector<BufferAccess>> tracePatterns(const Job& job, const Settings& settings, const Control& control) {
    const Job pass = firstPassOf(job);
    std::vector<BufferAccess> accesses;
    LEEWAY_TRY(withTask(pass, settings, control, [&](const Task& task) -> Result<void> {
        PatternRun run(task, LEEWAY_TRY(DeviceMemory::create(pass, task.module)));
        LEEWAY_TRY(walkSteps(pass, run));
        accesses = std::move(run.accesses);
        return {};
    }));
    return accesses;
}

} // namespace leeway::emulator
