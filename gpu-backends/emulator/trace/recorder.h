#pragma once

#include "core/model/trace.h"
#include "gpu-backends/emulator/observer.h"
#include "gpu-backends/emulator/trace/loop_skipper.h"

namespace leeway::emulator {

/// The sectors of one stream lie from `first` to `last`.
struct Extent {
    std::uint32_t first = UINT32_MAX;
    std::uint32_t last = 0;

    void add(const Extent& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
    [[nodiscard]] double sectors() const { return first > last ? 0 : 1.0 + last - first; }
};

/// Records the blocks of one launch, one after another on one thread.
class Recorder final : public Observer {
public:
    struct Block {
        BlockTrace trace;
        double instructions = 0;
    };

    /// Long loops are cut down to windows of `windowTrips`, unless that is 0.
    Recorder(const Program& program, const LaunchShape& shape, std::size_t buffers, std::uint64_t windowTrips);

    void switchedTo(std::size_t warp) override { m_warp = &m_warps[warp]; }
    void ranSegment(std::uint32_t segment, std::byte* registers, Machine& machine) override;
    void accessed(const Access& access) override;
    void finishedBlock() override;
    void finishedLaunch(std::span<const SegmentCount> /*counts*/) override {}

    /// Sums over the blocks, with all that needs no cache model. `l1` gives the rest.
    [[nodiscard]] LaunchTrace totals(const L1Result& l1, double blockFactor) const;
    [[nodiscard]] const std::vector<Block>& blocks() const { return m_blocks; }
    [[nodiscard]] const std::vector<Extent>& extents() const { return m_extents; }
    /// What it took to run them, in the unit of TraceRequest::budget.
    [[nodiscard]] double cost() const { return m_cost; }
    [[nodiscard]] bool hasSkipped() const { return m_hasSkipped; }
    /// All the sectors over those in the blocks' traces, which stop at a limit.
    [[nodiscard]] double unrecordedFactor() const { return m_recordedSectors > 0 ? m_sectors / m_recordedSectors : 1; }

private:
    struct Warp {
        std::vector<WarpEvent> events;
        std::vector<double> runs; ///< Of each segment.
        std::vector<LoopSkipper> loops;
        std::vector<double> weights{1}; ///< Within each window that is open.
        std::uint32_t work = 0;
        bool hasLoaded = false;
    };
    struct SegmentTotals {
        std::uint32_t instructions = 0;
        std::optional<std::size_t> loop;
        double warps = 0;
        double threads = 0;
        double longestWarp = 0;
    };
    struct AtomicSector {
        double turns = 0;
        std::size_t firstBlock = 0;
        bool isShared = false;
    };
    struct Patterns {
        std::unordered_map<std::size_t, SharedPattern> byHash;
        std::size_t threshold = SIZE_MAX; ///< Patterns with a greater hash are not kept.
        double accesses = 0;
    };

    void resetWarps();
    void push(WarpEvent event);
    AccessTrace& siteOf(const Access& access);
    void recordGlobal(const Access& access, AccessTrace& site);
    void recordPattern(const Access& access);
    void recordAtomic(const Access& access, AccessTrace& site);

    const Program& m_program;
    std::uint64_t m_windowTrips;
    std::map<std::uint32_t, CountedExit> m_exits;
    std::vector<Warp> m_warps;
    Warp* m_warp = nullptr;
    std::vector<SegmentTotals> m_segments;
    std::vector<AccessTrace> m_sites;
    std::vector<std::array<std::uint32_t, 4>> m_siteNumbers; ///< From 1, for each instruction and space.
    std::vector<bool> m_bypasses;                            ///< For each instruction.
    std::vector<Patterns> m_patterns;
    std::unordered_map<std::uint64_t, AtomicSector> m_atomicSectors;
    std::vector<Extent> m_extents;
    std::vector<Block> m_blocks;
    std::size_t m_eventsOfBlock = 0;
    double m_sectors = 0;
    double m_recordedSectors = 0;
    double m_cost = 0;
    bool m_hasSkipped = false;
};

} // namespace leeway::emulator
