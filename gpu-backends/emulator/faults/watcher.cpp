#include "gpu-backends/emulator/faults/watcher.h"

namespace leeway::emulator::faults {

Watcher::Watcher(const Task& task, const DeviceMemory& memory, const ProbedKernel& kernel, const Launch& launch,
                 Notes notes, std::optional<Strike> strike)
    : m_kernel(kernel),
      m_context{task.job.code, task.module, memory, strike ? kernel.armed : kernel.plain, launch, task.deadline},
      m_runner(m_context, this), m_notes(notes), m_strike(strike.value_or(Strike{})) {
    followsWarps = true;
}

Result<BlockFacts> Watcher::run(std::uint64_t block, std::uint64_t mostLength) {
    m_facts = {};
    m_mostLength = mostLength;
    m_reads.clear();
    m_writes.clear();
    std::string printed;
    BlockOrder order(printed);
    Turn turn(order, 0);
    LEEWAY_TRY(m_runner.run(block, turn));
    return m_facts;
}

std::vector<SegmentCount> Watcher::finish() {
    m_runner.finish();
    return std::move(m_counts);
}

void Watcher::flip(const Probe& probe, std::byte* registers, LaneMask lanes) {
    for (std::uint64_t passed = 0; passed < m_strike.target; ++passed)
        lanes &= lanes - 1;
    const int lane = std::countr_zero(lanes);
    const Probe::Target& target = probe.targets[mixed(m_strike.draw, 0) % probe.targets.size()];
    const auto bit = static_cast<std::uint32_t>(mixed(m_strike.draw, 1) % target.bits);
    const bool isPredicate = target.bits == 1;
    if (target.slot.wide)
        lanesAt<std::uint64_t>(registers, target.slot.offset)[lane] ^= std::uint64_t{1} << bit;
    else
        lanesAt<std::uint32_t>(registers, target.slot.offset)[lane] ^= isPredicate ? UINT32_MAX : 1U << bit;
    m_injection = {probe.at, target.reg, target.firstBit + bit};
}

void Watcher::ranSegment(std::uint32_t segment, std::byte* /*registers*/, Machine& machine) {
    const ProbedKernel::SegmentFacts& facts = m_kernel.segments[segment];
    m_facts.length += facts.instructions;
    m_facts.targets += std::uint64_t{facts.probes} * std::popcount(machine.active);
    m_facts.readsUnseen |= facts.readsUnseen;
    m_facts.fetches |= facts.fetches;
    if (m_facts.length > m_mostLength)
        throw Overlong{};
}

void Watcher::accessed(const Access& access) {
    const ptx::Space space = access.region->space;
    const bool reads = access.kind != Access::Kind::Store && m_notes == Notes::ReadsAndWrites;
    const bool writes = access.kind != Access::Kind::Load;
    if ((space != ptx::Space::Global && space != ptx::Space::Const) || !(reads || writes))
        return;
    const std::size_t before = space == ptx::Space::Const ? m_context.memory.regions(ptx::Space::Global).size() : 0;
    const auto note = [&](std::uint32_t begin, std::uint32_t end) {
        const Extent extent{static_cast<std::uint32_t>(before + access.region->index), begin, end};
        if (reads)
            m_reads.add(extent);
        if (writes)
            m_writes.add(extent);
    };
    if (const std::int32_t stride = access.footprint->stride; stride == 0 || std::cmp_equal(stride, access.sizeBytes))
        return note(access.offset(0), access.offset(warpSize - 1) + access.sizeBytes);
    std::uint32_t begin = access.offset(std::countr_zero(access.lanes));
    std::uint32_t end = begin;
    forEachLane(access.lanes, [&](int lane) {
        const std::uint32_t offset = access.offset(lane);
        if (offset < begin || offset > end)
            note(std::exchange(begin, offset), std::exchange(end, offset));
        end = std::max(end, offset + access.sizeBytes);
    });
    note(begin, end);
}

void Watcher::finishedLaunch(std::span<const SegmentCount> counts) {
    m_counts.assign(counts.begin(), counts.end());
}

} // namespace leeway::emulator::faults
