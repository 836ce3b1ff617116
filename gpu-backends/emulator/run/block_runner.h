#pragma once

#include "gpu-backends/emulator/jit/runner.h"
#include "gpu-backends/emulator/run/barriers.h"
#include "gpu-backends/emulator/run/block_order.h"
#include "gpu-backends/emulator/run/launch.h"
#include "gpu-backends/emulator/run/warp_storage.h"

#include <unordered_set>

namespace leeway::emulator {

/// Runs blocks of one launch on one host thread, one block after another and warp by warp as the schedule says.
class BlockRunner {
public:
    BlockRunner(const LaunchContext& context, Observer* observer);
    BlockRunner(const BlockRunner&) = delete;
    BlockRunner& operator=(const BlockRunner&) = delete;

    /// Throws Abandoned.
    [[nodiscard]] Result<void> run(std::uint64_t flatIndex, Turn& turn);
    void finish();

private:
    void chooseTier(double ofLaunch);
    [[nodiscard]] LaneMask lanesOf(std::size_t warp) const;
    [[nodiscard]] std::optional<std::size_t> runInStep();
    void leaveStep(std::size_t at, const Warp::Stop* unfinished);
    void runWarps(std::size_t first);
    void runWarp(std::size_t index);
    void finishGo(std::size_t index, const Warp::Looping& looping);
    void noteLooping(const Warp::Looping& looping, bool isAlive);
    void checkProgress();
    [[nodiscard]] std::string stateHash() const;
    [[noreturn]] void reportDeadlock();
    [[nodiscard]] Error describe(const Fault& fault) const;

    const LaunchContext& m_context;
    const Program& m_program;
    Observer* m_observer;
    Machine m_machine;
    std::vector<SegmentCount> m_counts;
    std::vector<std::byte> m_parameterBytes;
    std::vector<std::byte> m_sharedBytes;
    Region m_parameters;
    Region m_local;
    std::vector<Region> m_shared;
    WarpStorage m_storage;
    std::vector<Warp> m_warps;
    Barriers m_barriers;
    Scheduler m_scheduler;
    std::optional<jit::Runner> m_runner;
    struct InStep {
        std::byte* registers = nullptr;
        Warp::Path path; ///< At a barrier. It has no lanes once the warp has ended.
    };
    std::vector<InStep> m_inStep;
    std::uint64_t m_blocksRun = 0;
    std::uint32_t m_codeVersion = 0;
    bool m_mayCompile = false; ///< For this block.

    Dim3 m_block;
    std::size_t m_current = 0;   ///< The warp that is running, or that a fault is about.
    std::uint32_t m_started = 0; ///< A bit for each warp.
    std::size_t m_finished = 0;
    Warp::Looping m_looping; ///< Its jumps are those since progress was last checked.
    std::size_t m_loopingWarp = 0;
    std::uint64_t m_effectsSeen = 0;
    std::unordered_set<std::string> m_statesSeen;
};

} // namespace leeway::emulator
