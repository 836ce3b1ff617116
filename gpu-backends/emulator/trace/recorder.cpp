#include "gpu-backends/emulator/trace/recorder.h"

#include "core/model/cache/footprint.h"
#include "gpu-backends/emulator/counting.h"

#include <algorithm>
#include <utility>

namespace leeway::emulator {
namespace {

using Kind = WarpEvent::Kind;
using Space = AccessTrace::Space;

constexpr double costOfALine = 12;
constexpr double costOfAnAccess = 4;
constexpr double costOfAWarp = 30;
constexpr std::size_t maxEventsOfBlock = 1 << 21;
constexpr std::size_t maxPatternsHeld = 2048;
constexpr std::size_t tagBanks = 4;

/// L1 looks up one tag in each bank at a time. Folding a line's number two bits at a time gives the counter of tag
/// passes in gpu-benches' strides to 3%.
std::size_t tagBankOf(std::uint32_t line) {
    return std::popcount(line & 0x55555555) % 2 + std::popcount(line & 0xAAAAAAAA) % 2 * 2;
}

/// The active lanes' offsets, in rising order.
class SortedOffsets {
public:
    explicit SortedOffsets(const Access& access) {
        forEachLane(access.lanes, [&](int lane) { m_offsets[m_count++] = access.offset(lane); });
        if (!std::is_sorted(begin(), end()))
            std::sort(m_offsets.begin(), m_offsets.begin() + m_count);
    }

    [[nodiscard]] const std::uint32_t* begin() const { return m_offsets.data(); }
    [[nodiscard]] const std::uint32_t* end() const { return begin() + m_count; }

    /// Calls `visit` with each different offset, and the number of lanes that have it.
    void forEachDistinct(auto visit) const {
        for (const std::uint32_t* at = begin(); at != end();) {
            const std::uint32_t* next = std::find_if(at, end(), [&](std::uint32_t offset) { return offset != *at; });
            visit(*at, static_cast<int>(next - at));
            at = next;
        }
    }

private:
    std::array<std::uint32_t, warpSize> m_offsets{};
    int m_count = 0;
};

bool bypassesL1(const ptx::Instruction& load) {
    const bool isOrdered = load.has("relaxed") || load.has("acquire");
    return load.has("cg") || load.has("cv") || load.has("volatile") || (isOrdered && !load.has("cta")) ||
           load.opcode.find("L1::no_allocate") != std::string::npos;
}

} // namespace

Recorder::Recorder(const Program& program, const LaunchShape& shape, std::size_t buffers, std::uint64_t windowTrips)
    : m_program(program), m_windowTrips(windowTrips), m_warps((shape.block.volume() + warpSize - 1) / warpSize),
      m_segments(program.segments.size()), m_siteNumbers(program.instructions.size()),
      m_bypasses(program.instructions.size()), m_patterns(program.shared.size()), m_extents(2 * buffers) {
    followsWarps = true;
    for (const Program::Instruction& instruction : program.instructions)
        ++m_segments[instruction.segment].instructions;
    if (windowTrips != 0)
        m_exits = findCountedExits(program);
    for (std::size_t loop = 0; const auto& [segment, exit] : m_exits)
        m_segments[segment].loop = loop++;
    resetWarps();
}

void Recorder::resetWarps() {
    for (Warp& warp : m_warps) {
        warp = {.runs = std::vector<double>(m_segments.size())};
        for (const auto& [segment, exit] : m_exits)
            warp.loops.emplace_back(exit, m_windowTrips);
    }
    m_eventsOfBlock = 0;
}

void Recorder::push(WarpEvent event) {
    if (++m_eventsOfBlock > maxEventsOfBlock)
        return;
    event.work = static_cast<std::uint8_t>(std::min(std::exchange(m_warp->work, 0), 255U));
    m_recordedSectors += std::popcount(event.sectors) * double{event.weight};
    m_warp->events.push_back(event);
}

void Recorder::ranSegment(std::uint32_t segment, std::byte* registers, Machine& machine) {
    Warp& warp = *m_warp;
    SegmentTotals& totals = m_segments[segment];
    warp.runs[segment] += warp.weights.back();
    totals.threads += warp.weights.back() * std::popcount(machine.active);
    warp.work += totals.instructions;
    m_cost += totals.instructions + 1;

    // A trip round a loop is taken to need the loads of the trip before.
    const Segment& ran = m_program.segments[segment];
    const bool mayGoBack = ran.next <= segment || (ran.end == Segment::End::Branch && ran.taken <= segment);
    if (ran.end == Segment::End::Barrier)
        push({Kind::Barrier});
    else if (mayGoBack && std::exchange(warp.hasLoaded, false))
        push({Kind::Wait});
    if (!totals.loop)
        return;

    LoopSkipper& loop = warp.loops[*totals.loop];
    const auto mark =
        loop.arrive({reinterpret_cast<std::uint32_t*>(registers), m_program.registerBytes / 4}, machine.active);
    if (loop.hasJumped())
        m_hasSkipped = machine.forgiving = true;
    if (mark == Kind::WindowStart)
        warp.weights.push_back(warp.weights.back() * loop.weight());
    else if (mark == Kind::WindowEnd)
        warp.weights.pop_back();
    if (mark)
        push({.kind = *mark,
              .weight = static_cast<float>(mark == Kind::WindowEnd ? loop.weight() : warp.weights.back())});
}

AccessTrace& Recorder::siteOf(const Access& access) {
    static_assert(static_cast<int>(ptx::Space::Const) - static_cast<int>(ptx::Space::Global) ==
                  static_cast<int>(Space::Constant));
    const int space = static_cast<int>(access.region->space) - static_cast<int>(ptx::Space::Global);
    std::uint32_t& number = m_siteNumbers[access.instruction][space];
    if (number == 0) {
        m_sites.push_back({access.instruction, static_cast<Space>(space), static_cast<SharedPattern::Kind>(access.kind),
                           access.sizeBytes});
        number = static_cast<std::uint32_t>(m_sites.size());
        m_bypasses[access.instruction] = bypassesL1(*m_program.instructions[access.instruction].source);
    }
    return m_sites[number - 1];
}

void Recorder::accessed(const Access& access) {
    AccessTrace& site = siteOf(access);
    const double weight = m_warp->weights.back();
    m_cost += costOfAnAccess;
    site.accesses += weight;
    site.usedBytes += weight * std::popcount(access.lanes) * access.sizeBytes;
    if (access.kind == Access::Kind::Atomic)
        recordAtomic(access, site);
    if (site.space == Space::Global)
        return recordGlobal(access, site);
    if (site.space == Space::Shared) {
        Counters counters;
        countSharedPasses(access, counters);
        site.passes += weight * static_cast<double>(counters.sharedPasses);
        site.bankConflicts += weight * static_cast<double>(counters.bankConflicts);
        return recordPattern(access);
    }
    // The constant cache gives one address at a time. The lanes' local memories are interleaved word by word, so each
    // offset is a line of its own, but no two lanes share a bank.
    std::size_t offsets = 1;
    if (access.footprint->stride != 0) {
        offsets = 0;
        SortedOffsets(access).forEachDistinct([&](std::uint32_t, int) { ++offsets; });
    }
    const std::size_t passes =
        site.space == Space::Constant ? offsets : ((offsets - 1) / tagBanks + 1) * ((access.sizeBytes + 3) / 4);
    site.passes += weight * static_cast<double>(passes);
}

void Recorder::recordGlobal(const Access& access, AccessTrace& site) {
    const double weight = m_warp->weights.back();
    const Kind load = m_bypasses[access.instruction] ? Kind::BypassingLoad : Kind::Load;
    WarpEvent event{.kind = std::array{load, Kind::Store, Kind::Atomic}[static_cast<std::size_t>(access.kind)],
                    .site = access.instruction,
                    .buffer = access.region->index,
                    .weight = static_cast<float>(weight)};
    std::array<std::uint64_t, tagBanks> tags{};
    const auto finishLine = [&] {
        site.sectors += weight * std::popcount(event.sectors);
        m_sectors += std::popcount(event.sectors) * double{event.weight};
        push(event);
        event.continues = true;
        event.sectors = 0;
        ++tags[tagBankOf(event.line)];
        m_cost += costOfALine;
    };
    const SortedOffsets offsets(access);
    for (const std::uint32_t offset : offsets) {
        if (event.sectors != 0 && offset / 128 != event.line)
            finishLine();
        event.line = offset / 128;
        event.sectors |= 1 << offset / 32 % 4;
    }
    finishLine();
    for (const bool writes : {false, true})
        if (writes ? event.writes() : event.reads())
            m_extents[streamOf(event.buffer, writes)].add({*offsets.begin() / 32, offsets.end()[-1] / 32});

    // L1's data lies in the banks of shared memory, but lanes that read in pairs gain nothing here.
    Counters counters;
    Access unpaired = access;
    unpaired.kind = Access::Kind::Store;
    countSharedPasses(unpaired, counters);
    site.passes += weight * static_cast<double>(std::max(counters.sharedPasses, std::ranges::max(tags)));
    site.buffer = event.buffer;
    m_warp->hasLoaded |= event.reads();
}

/// Lanes take turns at one address, and in shared memory at one bank. The words of a sector are served together.
void Recorder::recordAtomic(const Access& access, AccessTrace& site) {
    const double weight = m_warp->weights.back();
    if (site.space == Space::Shared) {
        std::array<int, 32> lanes{};
        std::array<int, 32> addresses{};
        SortedOffsets(access).forEachDistinct([&](std::uint32_t offset, int count) {
            lanes[offset / 4 % 32] += count;
            ++addresses[offset / 4 % 32];
        });
        site.serialisations += weight * (std::ranges::max(lanes) - std::ranges::max(addresses));
        return;
    }
    std::map<std::uint32_t, int> turns;
    SortedOffsets(access).forEachDistinct(
        [&](std::uint32_t offset, int count) { turns[offset / 32] = std::max(turns[offset / 32], count); });
    for (const auto& [sector, count] : turns) {
        const std::uint64_t key = std::uint64_t{access.region->index} << 32 | sector;
        AtomicSector& seen = m_atomicSectors.try_emplace(key, AtomicSector{0, m_blocks.size()}).first->second;
        seen.turns += weight * count;
        seen.isShared |= seen.firstBlock != m_blocks.size();
        site.serialisations += weight * (count - 1);
    }
}

void Recorder::recordPattern(const Access& access) {
    SharedPattern pattern{
        .lanes = access.lanes, .sizeBytes = access.sizeBytes, .kind = static_cast<SharedPattern::Kind>(access.kind)};
    std::size_t hash = (std::size_t{access.lanes} * 32 + access.sizeBytes) * 4 + static_cast<int>(access.kind);
    for (int lane = 0; lane < warpSize; ++lane)
        pattern.offsets[lane] = access.lanes & laneBits[lane] ? access.offset(lane) : 0;
    hash =
        hash * 0x9E3779B97F4A7C15 +
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(pattern.offsets.data()), sizeof pattern.offsets});
    Patterns& patterns = m_patterns[access.region->index];
    patterns.accesses += m_warp->weights.back();
    if (hash > patterns.threshold)
        return;
    patterns.byHash.try_emplace(hash, pattern).first->second.accesses += m_warp->weights.back();
    if (patterns.byHash.size() > maxPatternsHeld) {
        patterns.threshold /= 2;
        std::erase_if(patterns.byHash, [&](const auto& entry) { return entry.first > patterns.threshold; });
    }
}

void Recorder::finishedBlock() {
    Block& block = m_blocks.emplace_back();
    for (std::size_t segment = 0; segment < m_segments.size(); ++segment) {
        double most = 0;
        for (const Warp& warp : m_warps) {
            m_segments[segment].warps += warp.runs[segment];
            block.instructions += warp.runs[segment] * m_segments[segment].instructions;
            most = std::max(most, warp.runs[segment]);
        }
        m_segments[segment].longestWarp += most;
    }
    for (Warp& warp : m_warps)
        block.trace.push_back(std::move(warp.events));
    m_cost += costOfAWarp * static_cast<double>(m_warps.size());
    resetWarps();
}

LaunchTrace Recorder::totals(const L1Result& l1, double blockFactor) const {
    LaunchTrace trace;
    std::vector<std::uint32_t> places(m_program.instructions.size());
    for (const std::size_t i : textOrderOf(m_program)) {
        const auto& [source, segment] = m_program.instructions[i];
        const SegmentTotals& ran = m_segments[segment];
        places[i] = static_cast<std::uint32_t>(trace.instructions.size());
        trace.instructions.push_back({source->line, source->opcode, ran.warps, ran.threads, ran.longestWarp});
    }
    for (AccessTrace site : m_sites) {
        if (const L1Result::Site& seen = l1.sites[site.instruction]; site.space == Space::Global && seen.accesses > 0) {
            site.fetchedSectors = seen.fetchedSectors * site.accesses / seen.accesses;
            site.slowAccesses = seen.slowAccesses * site.accesses / seen.accesses;
        }
        site.instruction = places[site.instruction];
        trace.accesses.push_back(site);
    }
    std::ranges::sort(trace.accesses, {},
                      [](const AccessTrace& site) { return std::pair(site.instruction, site.space); });
    for (std::size_t i = 0; i < m_patterns.size(); ++i) {
        SharedVariableUse& use = trace.sharedVariables.emplace_back(SharedVariableUse{m_program.shared[i].ptxName});
        double held = 0;
        for (const auto& [hash, pattern] : m_patterns[i].byHash)
            held += use.patterns.emplace_back(pattern).accesses;
        for (SharedPattern& pattern : use.patterns)
            pattern.accesses *= m_patterns[i].accesses / held;
    }
    // The blocks that were left out add nothing to a sector that is one block's own.
    for (const auto& [key, sector] : m_atomicSectors)
        trace.hottestAtomicSector = std::max(
            trace.hottestAtomicSector, sector.turns / (sector.isShared || m_blocks.size() == 1 ? 1 : blockFactor));
    return trace;
}

} // namespace leeway::emulator
