#include "core/model/trace.h"

#include "core/model/occupancy.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr std::size_t maxPatterns = 64;
/// The width of the step in a pointer chase's latency, as its data outgrows L1, is that of this many ways.
constexpr double l1Ways = 64;
constexpr std::size_t maxOutstandingLines = 512;

/// The driver gives shared memory the least of a few sizes that holds the resident blocks.
double carvedOutBytes(const GpuDescription& gpu, double neededBytes) {
    for (const int kib : {0, 8, 16, 32, 64, 100, 132, 164, 196})
        if (kib * 1024 >= neededBytes && (gpu.computeMajor > 7 || kib >= 32))
            return std::min(kib * 1024, gpu.sharedBytesPerSm);
    return gpu.sharedBytesPerSm;
}

auto keyOf(const SharedPattern& pattern) {
    return std::tie(pattern.kind, pattern.sizeBytes, pattern.lanes, pattern.offsets);
}

void addAccess(std::vector<AccessTrace>& sums, const AccessTrace& part, double factor) {
    const auto keyOf = [](const AccessTrace& access) { return std::tuple(access.instruction, access.space); };
    auto sum = std::ranges::lower_bound(sums, keyOf(part), {}, keyOf);
    if (sum == sums.end() || keyOf(*sum) != keyOf(part))
        sum = sums.insert(sum, {part.instruction, part.space, part.kind, part.sizeBytes, part.buffer});
    for (const auto field : {&AccessTrace::accesses, &AccessTrace::usedBytes, &AccessTrace::passes,
                             &AccessTrace::bankConflicts, &AccessTrace::serialisations, &AccessTrace::sectors,
                             &AccessTrace::fetchedSectors, &AccessTrace::slowAccesses})
        (*sum).*field += part.*field * factor;
}

} // namespace

L1Setup l1SetupOf(const Card& card, const KernelResources& resources, const LaunchShape& shape) {
    const auto threads = static_cast<int>(shape.block.volume());
    const int fitting =
        computeOccupancy(card, resources, threads, static_cast<int>(shape.dynamicSharedBytes)).blocksPerSm;
    const double resident =
        std::clamp<double>(fitting, 1, std::ceil(static_cast<double>(shape.grid.volume()) / card.gpu.smCount));
    const double sharedBytes = resources.staticSharedBytes + shape.dynamicSharedBytes;
    const double capacity = card.rates.l1AndSharedCapacityBytes -
                            carvedOutBytes(card.gpu, resident * (sharedBytes + card.gpu.sharedBytesReservedPerBlock));
    // Spills and local arrays are not in the trace, but take their part of the room.
    const double localBytes = std::min(resident * threads * resources.stackBytes, capacity / 2);
    return {.cache = {std::max(capacity - localBytes, lineBytes), l1Ways},
            .residentBlocks = static_cast<int>(resident),
            .hitCycles = card.rates.l1LatencyCycles,
            .missCycles = (card.rates.l2LatencyCycles + card.rates.dramLatencyCycles) / 2,
            .maxOutstandingLines = maxOutstandingLines};
}

void addLaunch(LaunchTrace& sum, const LaunchTrace& part, double factor) {
    for (std::size_t i = 0; i < part.instructions.size(); ++i) {
        if (i == sum.instructions.size())
            sum.instructions.push_back({part.instructions[i].ptxLine, part.instructions[i].opcode});
        for (const auto field : {&InstructionTrace::warps, &InstructionTrace::threads, &InstructionTrace::longestWarp})
            sum.instructions[i].*field += part.instructions[i].*field * factor;
    }
    for (const AccessTrace& access : part.accesses)
        addAccess(sum.accesses, access, factor);
    sum.buffers.resize(part.buffers.size());
    for (std::size_t i = 0; i < part.buffers.size(); ++i) {
        sum.buffers[i].name = part.buffers[i].name;
        sum.buffers[i].l1ReadSectors += part.buffers[i].l1ReadSectors * factor;
        sum.buffers[i].l1MissedSectors += part.buffers[i].l1MissedSectors * factor;
        sum.buffers[i].l2Reads.add(part.buffers[i].l2Reads, factor);
        sum.buffers[i].l2Writes.add(part.buffers[i].l2Writes, factor);
    }
    sum.sharedVariables.resize(part.sharedVariables.size());
    for (std::size_t i = 0; i < part.sharedVariables.size(); ++i) {
        SharedVariableUse& use = sum.sharedVariables[i];
        use.ptxName = part.sharedVariables[i].ptxName;
        for (const SharedPattern& pattern : part.sharedVariables[i].patterns)
            use.patterns.emplace_back(pattern).accesses *= factor;
        thinOut(use.patterns);
    }
    sum.l1Misses.add(part.l1Misses, factor);
    sum.l1Reuse.add(part.l1Reuse, factor);
    sum.hottestAtomicSector += part.hottestAtomicSector * factor;
    if (sum.blockLengths.empty()) {
        sum.blockLengths = part.blockLengths;
        sum.firstWaveShare = part.firstWaveShare;
    }
}

void thinOut(std::vector<SharedPattern>& patterns) {
    std::ranges::sort(patterns, {}, keyOf);
    std::vector<SharedPattern> distinct;
    double total = 0;
    for (const SharedPattern& pattern : patterns) {
        if (!distinct.empty() && keyOf(distinct.back()) == keyOf(pattern))
            distinct.back().accesses += pattern.accesses;
        else
            distinct.push_back(pattern);
        total += pattern.accesses;
    }
    patterns = distinct;
    if (distinct.size() <= maxPatterns)
        return;
    // The accesses are laid end to end, and looked at in even steps.
    patterns.clear();
    const double step = total / maxPatterns;
    double passed = step / 2;
    for (const SharedPattern& pattern : distinct) {
        const double looks = std::floor((passed + pattern.accesses) / step) - std::floor(passed / step);
        passed += pattern.accesses;
        if (looks > 0)
            patterns.emplace_back(pattern).accesses = looks * step;
    }
}

Counters countersOf(const JobTrace& trace) {
    Counters total;
    for (const LaunchTrace& launch : trace.launches) {
        const auto add = [&](std::uint64_t& sum, double count) {
            sum += static_cast<std::uint64_t>(std::round(count * static_cast<double>(launch.launches)));
        };
        for (const InstructionTrace& instruction : launch.instructions) {
            add(total.warpInstructions, instruction.warps);
            add(total.threadInstructions, instruction.threads);
        }
        for (const AccessTrace& access : launch.accesses) {
            if (access.space == AccessTrace::Space::Global) {
                add(access.kind == SharedPattern::Kind::Load ? total.globalLoadSectors : total.globalStoreSectors,
                    access.sectors);
            } else if (access.space == AccessTrace::Space::Shared) {
                add(total.sharedPasses, access.passes);
                add(total.bankConflicts, access.bankConflicts);
            }
        }
    }
    return total;
}

} // namespace leeway
