#include "gpu-backends/emulator/thread_counter.h"

#include "gpu-backends/emulator/machine.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

using Offsets = std::array<std::uint32_t, warpSize>;

constexpr std::uint32_t fewRows = 8;

/// The sectors that a warp asks for. An aligned access lies within one.
int sectorsOf(const Access& access) {
    const Footprint& footprint = *access.footprint;
    if (footprint.stride >= 0 && footprint.stride <= static_cast<int>(sectorBytes))
        return static_cast<int>((access.firstOffset % sectorBytes + footprint.highest) / sectorBytes) + 1;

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
        count += std::popcount(bits);
    }
}

/// `passesFor` a whole warp whose words lie within a few rows of the banks, from `lowest`. It takes a row at a time,
/// with no stores for the next lane to wait on. A lane that takes no part repeats another's word, and so adds nothing.
int passesInRows(const Offsets& words, std::uint32_t lowest, std::uint32_t rows) {
    std::array<std::uint32_t, fewRows + 1> withAtLeast{UINT32_MAX}; // The banks, by how many rows they are asked for.
    for (std::uint32_t row = 0; row < rows; ++row) {
        std::uint32_t banks = 0;
        for (const std::uint32_t word : words) {
            const std::uint32_t distance = word - lowest - 32 * row;
            banks |= static_cast<std::uint32_t>(distance < 32) << distance % 32;
        }
        for (std::uint32_t times = fewRows; times > 0; --times)
            withAtLeast[times] |= withAtLeast[times - 1] & banks;
    }
    return static_cast<int>(fewRows - std::ranges::count(withAtLeast, 0U));
}

/// The most different addresses that these lanes ask of one bank. An aligned wide access takes a run of banks whole.
int passesFor(const Access& access, LaneMask lanes) {
    const int shift = std::countr_zero(std::max(access.sizeBytes, 4U));
    const std::uint32_t banks = 128 >> shift;
    alignas(64) Offsets units;
    std::uint32_t lowest = UINT32_MAX;
    std::uint32_t highest = 0;
    for (int lane = 0; lane < warpSize; ++lane) {
        units[lane] = access.offset(lane) >> shift;
        lowest = std::min(lowest, units[lane]);
        highest = std::max(highest, units[lane]);
    }
    if (access.sizeBytes <= 4 && (highest - lowest) / 32 < fewRows)
        return passesInRows(units, lowest, (highest - lowest) / 32 + 1);
    // Mostly the units lie so near that a bank's can be a set of bits.
    const int bankBits = 7 - shift;
    if ((highest - lowest) >> bankBits < 64) {
        std::array<std::uint64_t, 32> rows{};
        forEachLane(lanes, [&](int lane) {
            const std::uint32_t unit = units[lane] - lowest;
            rows[unit & (banks - 1)] |= std::uint64_t{1} << (unit >> bankBits);
        });
        int passes = 0;
        for (const std::uint64_t bank : rows)
            passes = std::max(passes, std::popcount(bank));
        return passes;
    }
    std::array<std::uint8_t, 32> depths{};
    std::array<Offsets, 32> seen; // NOLINT(*-member-init): `depths` says how much is filled
    int passes = 0;
    forEachLane(lanes, [&](int lane) {
        Offsets& known = seen[units[lane] & (banks - 1)];
        std::uint8_t& depth = depths[units[lane] & (banks - 1)];
        if (std::find(known.begin(), known.begin() + depth, units[lane]) == known.begin() + depth) {
            known[depth++] = units[lane];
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

void count(const Access& access, Counters& counters) {
    if (access.region->space == ptx::Space::Shared)
        countSharedPasses(access, counters);
    else
        (access.kind == Access::Kind::Load ? counters.globalLoadSectors : counters.globalStoreSectors) +=
            sectorsOf(access);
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

ThreadCounter::ThreadCounter(VectorUnit unit) : m_count(Compiled<&count>::forUnit(unit)) {}

void ThreadCounter::finishedLaunch(std::span<const SegmentCount> counts) {
    segments.assign(counts.begin(), counts.end());
}

} // namespace leeway::emulator
