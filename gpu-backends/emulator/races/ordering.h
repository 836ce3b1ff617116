#pragma once

#include "gpu-backends/emulator/program.h"

#include <unordered_map>

namespace leeway::emulator {

/// Which earlier accesses of a block are sure to have happened before what a thread does next.
///
/// Each warp has a clock, which stamps its accesses and ticks whenever it synchronises. Between warps these are vector
/// clocks, so what one lane releases or acquires counts for its whole warp. That can hide a race, and never invents
/// one. Clocks only grow, so nothing is reset for a new block.
class Ordering {
public:
    using Stamp = std::uint64_t;

    Ordering();

    [[nodiscard]] Stamp now(std::size_t warp) const { return m_now[warp]; }
    /// Of `lanes`, which made an access in the warp `other` at `stamp`, those that this thread has not waited for.
    [[nodiscard]] LaneMask unordered(std::size_t warp, int lane, std::size_t other, LaneMask lanes, Stamp stamp) const {
        if (stamp < m_known[warp][other])
            return 0;
        if (other != warp)
            return lanes;
        lanes &= ~laneBits[lane];
        return lanes && stamp < m_lastPartialMeeting[warp] ? notMet(warp, lane, lanes, stamp) : lanes;
    }

    void meetWholeWarp(std::size_t warp) { m_known[warp][warp] = ++m_now[warp]; }
    void meet(std::size_t warp, LaneMask lanes);
    void arrive(std::size_t warp, std::size_t barrier) { publish(warp, m_barriers[barrier]); }
    void pass(std::size_t barrier, std::uint32_t warps);

    void fence(std::size_t warp);
    /// Leaves at an address all that the warp has done, or has done up to its last fence.
    void release(std::size_t warp, std::uint64_t address) { publish(warp, m_released[address]); }
    void releaseFenced(std::size_t warp, std::uint64_t address);
    void acquire(std::size_t warp, std::uint64_t address);
    /// For when all earlier accesses have been forgotten.
    void startOver();

private:
    /// For each warp, the stamp below which its accesses are known.
    using Clock = std::array<Stamp, warpSize>;

    void publish(std::size_t warp, Clock& into);
    [[nodiscard]] LaneMask notMet(std::size_t warp, int lane, LaneMask lanes, Stamp stamp) const;

    Clock m_now{};
    Clock m_lastPartialMeeting{};
    std::vector<Clock> m_known;
    std::vector<Clock> m_knownLanes; ///< For each thread, of the lanes of its own warp.
    std::vector<Clock> m_fenced;
    std::uint32_t m_fencedWarps = 0;
    std::array<Clock, 16> m_barriers{};
    std::unordered_map<std::uint64_t, Clock> m_released;
};

} // namespace leeway::emulator
