#include "gpu-backends/emulator/counting.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace leeway::emulator {
namespace {

constexpr std::uint32_t sectorBytes = 32;

using Offsets = std::array<std::uint32_t, warpSize>;

/// A set of one region's sectors that is emptied in time proportional to what it holds.
class SectorSet {
public:
    explicit SectorSet(const Region& region)
        : m_pages((region.sizeBytes / sectorBytes / 64 + 2) * sizeof(std::uint64_t)) {}

    /// Adds the sectors `64 * word + bit`.
    void add(std::uint32_t word, std::uint64_t bits) {
        std::uint64_t& held = words()[word];
        if (held == 0 && bits != 0) [[unlikely]]
            noteUsed(word);
        held |= bits;
    }

    /// Empties this set, into another if there is one, and gives how many sectors it had.
    std::uint64_t moveInto(SectorSet* other) {
        std::uint64_t count = 0;
        for (const std::uint32_t word : m_used) {
            const std::uint64_t bits = std::exchange(words()[word], 0);
            count += std::popcount(bits);
            if (other)
                other->add(word, bits);
        }
        m_used.clear();
        return count;
    }

private:
    [[gnu::noinline]] void noteUsed(std::uint32_t word) { m_used.push_back(word); }
    [[nodiscard]] std::uint64_t* words() const { return reinterpret_cast<std::uint64_t*>(m_pages.data()); }

    Pages m_pages;
    std::vector<std::uint32_t> m_used;
};

/// Adds the sectors that a warp asks for to a set, and gives their number. An aligned access lies within one sector.
int addSectors(const Access& access, SectorSet& set) {
    const auto addNear = [&](std::uint32_t first, std::uint64_t bits) {
        set.add(first / 64, bits << first % 64);
        set.add(first / 64 + 1, bits >> 1 >> (63 - first % 64));
        return std::popcount(bits);
    };
    const Footprint& footprint = *access.footprint;
    if (footprint.stride >= 0 && footprint.stride <= static_cast<int>(sectorBytes)) {
        const std::uint32_t first = access.firstOffset / sectorBytes;
        return addNear(first,
                       (std::uint64_t{2} << ((access.firstOffset + footprint.highest) / sectorBytes - first)) - 1);
    }

    // Takes the lowest sector that is left, with all that are within 32 of it, until none is left.
    alignas(64) Offsets left;
    for (int lane = 0; lane < warpSize; ++lane)
        left[lane] = access.offset(lane) / sectorBytes;
    for (int count = 0;;) {
        std::uint32_t lowest = UINT32_MAX;
        for (const std::uint32_t sector : left)
            lowest = std::min(lowest, sector);
        if (lowest == UINT32_MAX)
            return count;
        std::uint32_t bits = 0;
        for (std::uint32_t& sector : left) {
            const std::uint32_t distance = sector - lowest;
            const std::uint32_t isNear = distance < 32 ? UINT32_MAX : 0;
            bits |= (1U << distance % 32) & isNear;
            sector |= isNear;
        }
        count += addNear(lowest, bits);
    }
}

/// The most different addresses that these lanes ask of one bank. An aligned wide access takes a run of banks whole.
int passesFor(const Access& access, LaneMask lanes) {
    const int shift = std::countr_zero(std::max(access.sizeBytes, 4U));
    const std::uint32_t banks = 128 >> shift;
    std::array<std::uint8_t, 32> depths{};
    std::array<Offsets, 32> seen; // NOLINT(*-member-init): `depths` says how much is filled
    int passes = 0;
    forEachLane(lanes, [&](int lane) {
        const std::uint32_t unit = access.offset(lane) >> shift;
        Offsets& units = seen[unit & (banks - 1)];
        std::uint8_t& depth = depths[unit & (banks - 1)];
        if (std::find(units.begin(), units.begin() + depth, unit) == units.begin() + depth) {
            units[depth++] = unit;
            passes = std::max<int>(passes, depth);
        }
    });
    return passes;
}

bool sharesWithNeighbour(const Access& access, int distance) {
    bool shares = true;
    forEachLane(access.lanes, [&](int lane) {
        shares &= !(access.lanes & laneBits[lane ^ distance]) || access.offset(lane) == access.offset(lane ^ distance);
    });
    return shares;
}

} // namespace

/// A pass moves 128 bytes, so 8-byte accesses are served by half-warps and 16-byte ones by quarters. Twice as many
/// lanes are served together if they read in pairs.
void countSharedPasses(const Access& access, Counters& counters) {
    const Footprint& footprint = *access.footprint;
    const bool isNarrow =
        (access.firstOffset + footprint.highest) / 4 - (access.firstOffset + footprint.lowest) / 4 < 32;
    if (isNarrow && access.sizeBytes <= 4) {
        ++counters.sharedPasses;
        return;
    }
    const bool cannotConflict = isNarrow || std::cmp_equal(footprint.stride, access.sizeBytes);
    int together = 128 / static_cast<int>(std::max(access.sizeBytes, 4U));
    if (together < warpSize && access.kind == Access::Kind::Load && footprint.stride <= 0 &&
        (footprint.stride == 0 || sharesWithNeighbour(access, 1) || sharesWithNeighbour(access, 2)))
        together *= 2;
    for (int first = 0; first < warpSize; first += together) {
        if (const LaneMask lanes = access.lanes & (allLanes >> (warpSize - together) << first)) {
            const int passes = cannotConflict ? 1 : passesFor(access, lanes);
            counters.sharedPasses += passes;
            counters.bankConflicts += passes - 1;
        }
    }
}

class alignas(64) Counting::ThreadCounter final : public Observer {
public:
    struct Sectors {
        SectorSet blockRead;
        SectorSet read;
        SectorSet written;
    };

    ThreadCounter(const DeviceMemory& memory, VectorUnit unit) : m_count(Compiled<&count>::forUnit(unit)) {
        for (const Region& region : memory.regions(ptx::Space::Global))
            sectors.push_back({SectorSet(region), SectorSet(region), SectorSet(region)});
    }

    void accessed(const Access& access) override { m_count(*this, access); }

    void finishedBlock() override {
        for (Sectors& sets : sectors)
            blockDistinctReadSectors += sets.blockRead.moveInto(&sets.read);
    }

    void finishedLaunch(std::span<const SegmentCount> counts) override {
        segments.assign(counts.begin(), counts.end());
    }

    Counters counters;
    std::uint64_t blockDistinctReadSectors = 0;
    std::vector<SegmentCount> segments;
    std::vector<Sectors> sectors;

private:
    static void count(ThreadCounter& self, const Access& access) {
        if (access.region->space == ptx::Space::Shared)
            return countSharedPasses(access, self.counters);
        Sectors& sets = self.sectors[access.region->index];
        const bool isLoad = access.kind == Access::Kind::Load;
        (isLoad ? self.counters.globalLoadSectors : self.counters.globalStoreSectors) +=
            addSectors(access, isLoad ? sets.blockRead : sets.written);
    }

    void (*m_count)(ThreadCounter&, const Access&);
};

Counting::Counting(const DeviceMemory& memory, std::size_t threads, VectorUnit unit)
    : m_regionCount(memory.regions(ptx::Space::Global).size()) {
    std::generate_n(std::back_inserter(m_threads), threads,
                    [&] { return std::make_unique<ThreadCounter>(memory, unit); });
}

Counting::~Counting() = default;

std::vector<Observer*> Counting::observers() const {
    std::vector<Observer*> observers;
    std::ranges::transform(m_threads, std::back_inserter(observers), [](const auto& thread) { return thread.get(); });
    return observers;
}

Tally Counting::take(const Program& program) {
    Tally tally{.warps = std::vector<std::uint64_t>(program.instructions.size())};
    for (const auto& thread : m_threads) {
        tally.counters += std::exchange(thread->counters, {});
        tally.blockDistinctReadSectors += std::exchange(thread->blockDistinctReadSectors, 0);
        for (std::size_t i = 0; !thread->segments.empty() && i < program.instructions.size(); ++i) {
            const SegmentCount& count = thread->segments[program.instructions[i].segment];
            tally.warps[i] += count.warps;
            tally.counters.warpInstructions += count.warps;
            tally.counters.threadInstructions += count.threads;
        }
        thread->segments.clear();
    }
    for (std::size_t region = 0; region < m_regionCount; ++region) {
        const auto unionSize = [&](SectorSet ThreadCounter::Sectors::* set) {
            SectorSet& all = m_threads.front()->sectors[region].*set;
            for (const auto& thread : std::span(m_threads).subspan(1))
                (thread->sectors[region].*set).moveInto(&all);
            return all.moveInto(nullptr);
        };
        tally.readSectors += unionSize(&ThreadCounter::Sectors::read);
        tally.writtenSectors += unionSize(&ThreadCounter::Sectors::written);
    }
    return tally;
}

std::vector<std::size_t> textOrderOf(const Program& program) {
    std::vector<std::size_t> order(program.instructions.size());
    std::iota(order.begin(), order.end(), 0);
    // Instructions on one line are in one function, so their addresses give their order.
    std::ranges::sort(order, {}, [&](std::size_t i) {
        return std::pair(program.instructions[i].source->line, program.instructions[i].source);
    });
    return order;
}

} // namespace leeway::emulator
