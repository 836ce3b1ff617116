#pragma once

#include "core/job/job.h"
#include "gpu-backends/emulator/program.h"

namespace leeway::emulator {

/// One of the ways in which the warps of a launch's blocks may take turns.
struct Schedule {
    WarpOrder order = WarpOrder::Forward;
    std::uint64_t seed = 0;
    bool poisons = false; ///< As in RaceSearch.
};

/// A well-mixed number that depends on both, and is the same on every platform.
[[nodiscard]] std::uint64_t mixed(std::uint64_t seed, std::uint64_t value);

/// Whether an instruction may reach shared or global memory.
[[nodiscard]] bool mayShareMemory(const ptx::Instruction& instruction);

/// Ends a segment before each such instruction, if the order lets warps take turns between accesses.
void addPauses(Program& program, WarpOrder order);

/// Deals out the turns in one block after another. They depend only on the schedule and the block's index.
class Scheduler {
public:
    Scheduler(const Schedule& schedule, std::size_t warps);

    void startBlock(std::uint64_t flatIndex) { m_block = flatIndex, m_draws = 0; }
    /// Every warp once, so that none starves.
    [[nodiscard]] std::span<const std::uint8_t> nextRound() {
        if (m_schedule.order >= WarpOrder::Shuffled) [[unlikely]]
            shuffle();
        return m_round;
    }
    /// At which pause the next turn ends.
    [[nodiscard]] std::uint32_t nextPauses() {
        return m_schedule.order < WarpOrder::Bursts ? 1 : 1 + below(m_schedule.order == WarpOrder::Bursts ? 32 : 2);
    }

private:
    void shuffle();
    [[nodiscard]] std::uint32_t below(std::size_t bound);

    Schedule m_schedule;
    std::vector<std::uint8_t> m_round;
    std::uint64_t m_block = 0;
    std::uint64_t m_draws = 0;
};

} // namespace leeway::emulator
