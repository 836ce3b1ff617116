#include "gpu-backends/emulator/faults/recording.h"

#include <cstring>

namespace leeway::emulator::faults {
namespace {

constexpr std::size_t maxJournalBytes = std::size_t{1} << 30;

class Recorder final : public Target {
public:
    Recorder(const Task& task, DeviceMemory fresh, ProbedKernels& kernels)
        : Target(task, std::move(fresh)), m_kernels(kernels), m_regions(regionsOf(memory())) {
        if (task.job.faults->count > 0 && !task.job.faults->rerunsAll && !memory().heap())
            m_recording.journal.emplace();
    }

    Result<Recording> run() {
        const Job& job = task().job;
        const std::vector<BufferIndex> storages = LEEWAY_TRY(walkSteps(job, *this));
        for (BufferIndex buffer = 0; buffer < job.buffers.size(); ++buffer)
            if (job.buffers[buffer].output)
                m_recording.outputs[buffer] = memory().finalBytesOf(storages[buffer]);
        for (const auto& [at, executed] : m_profile)
            if (executed.threads > 0)
                m_recording.profile.push_back({at, executed.threads, executed.targets});
        return std::move(m_recording);
    }

    Result<void> launch(const Launch& launch) override {
        const ProbedKernel& kernel = *LEEWAY_TRY(m_kernels.of(launch, memory()));
        m_recording.steps.push_back({launch.shape, launch.arguments});
        memory().textures().beginLaunch(launch.reachable);
        Watcher watcher(task(), memory(), kernel, launch,
                        m_recording.journal ? Watcher::Notes::ReadsAndWrites : Watcher::Notes::Writes);
        for (std::uint64_t index = 0; index < launch.shape.grid.volume(); ++index) {
            Recording::Block block{LEEWAY_TRY(watcher.run(index)), m_recording.targets};
            if (m_recording.journal)
                addToJournal(block, watcher);
            m_recording.length += block.facts.length;
            m_recording.targets += block.facts.targets;
            m_recording.blocks.push_back(block);
        }
        const std::vector<SegmentCount> counts = watcher.finish();
        for (std::size_t index = 0; index < kernel.ids.size(); ++index)
            m_profile[kernel.ids[index]].threads += counts[kernel.plain.instructions[index].segment].threads;
        for (const Probe& probe : kernel.probes)
            m_profile[probe.at].targets += counts[probe.segment].threads;
        return {};
    }

    Result<void> copy(BufferIndex from, BufferIndex to) override {
        m_recording.steps.push_back({.from = from, .to = to});
        return Target::copy(from, to);
    }

    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override {
        m_recording.steps.push_back(StepTaken::filling(storage, element));
        return Target::fill(storage, element);
    }

private:
    void addToJournal(Recording::Block& block, Watcher& watcher) {
        auto& [extents, bytes] = *m_recording.journal;
        block.firstRead = extents.size();
        std::ranges::copy(watcher.reads(), std::back_inserter(extents));
        block.firstWrite = extents.size();
        block.firstByte = bytes.size();
        for (const Extent& extent : watcher.writes()) {
            extents.push_back(extent);
            const std::span<std::byte> written = extent.in(m_regions);
            bytes.insert(bytes.end(), written.begin(), written.end());
        }
        block.endWrite = extents.size();
        if (bytes.size() + extents.size() * sizeof(Extent) > maxJournalBytes)
            m_recording.journal.reset();
    }

    ProbedKernels& m_kernels;
    Regions m_regions;
    Recording m_recording;
    std::map<InstructionId, FaultOutcomes::Executed> m_profile;
};

} // namespace

StepTaken StepTaken::filling(BufferIndex storage, std::span<const std::byte> element) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(element.data());
    return {.arguments = {std::vector(first, first + element.size())}, .to = storage};
}

void Recording::replay(const Block& block, const Regions& regions) const {
    const std::byte* from = journal->bytes.data() + block.firstByte;
    for (const Extent& extent : writesOf(block)) {
        const std::span<std::byte> to = extent.in(regions);
        std::memcpy(to.data(), from, to.size());
        from += to.size();
    }
}

Result<Recording> record(const Task& task, ProbedKernels& kernels) {
    return Recorder(task, LEEWAY_TRY(DeviceMemory::create(task.job, task.module)), kernels).run();
}

} // namespace leeway::emulator::faults
