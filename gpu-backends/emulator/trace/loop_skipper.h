#pragma once

#include "core/model/cache/block_trace.h"
#include "gpu-backends/emulator/machine.h"

namespace leeway::emulator {

/// The one way out of a loop, where a comparison of two integers decides it.
struct CountedExit {
    std::array<std::uint32_t, 2> operands{};
    bool isWide = false;
    bool isSigned = false;
    std::uint32_t predicate = 0;
    bool leavesIfSet = false;
};

/// By the segment that ends in the branch.
[[nodiscard]] std::map<std::uint32_t, CountedExit> findCountedExits(const Program& program);

/// Takes one warp through a long loop in a few trips.
///
/// The comparison's operands close in by a fixed step, which gives the trips that are left. Every register that also
/// changes by a fixed step can be moved on by any number of trips at once. So the warp jumps to the middle of the
/// loop, warms up, runs a window of trips that stand for all that are left out, and jumps to the end. What the loop
/// computes is lost.
class LoopSkipper {
public:
    /// `windowTrips` is a power of two, so that the window holds whole cache lines and whole periods of most patterns.
    LoopSkipper(const CountedExit& exit, std::uint64_t windowTrips) : m_exit(&exit), m_windowTrips(windowTrips) {}

    /// Call it whenever the warp is about to branch there. Tells when a window starts, is half done and ends.
    std::optional<WarpEvent::Kind> arrive(std::span<std::uint32_t> registers, LaneMask lanes);
    /// How many trips each one of the latest window stands for.
    [[nodiscard]] double weight() const { return m_weight; }
    [[nodiscard]] bool hasJumped() const { return m_weight > 1; }

private:
    using Gaps = std::array<std::int64_t, warpSize>;
    enum class Phase { Watching, Plain, WarmingUp, Window };

    [[nodiscard]] Gaps gapsIn(std::span<const std::uint32_t> registers) const;
    [[nodiscard]] std::uint64_t tripsLeft(const Gaps& gaps) const;
    void watch(std::span<std::uint32_t> registers);
    void jump(std::span<std::uint32_t> registers, std::uint64_t trips) const;

    const CountedExit* m_exit;
    std::uint64_t m_windowTrips;
    Phase m_phase = Phase::Watching;
    std::uint64_t m_trips = 0; ///< In this phase.
    LaneMask m_lanes = 0;
    Gaps m_gaps{};
    std::uint64_t m_tripsLeft = 0;
    std::uint64_t m_lastJump = 0;
    double m_weight = 1;
    std::vector<std::uint32_t> m_before;
    std::vector<std::uint32_t> m_steps;
};

} // namespace leeway::emulator
