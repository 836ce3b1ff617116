#pragma once

#include "gpu-backends/emulator/faults/extents.h"
#include "gpu-backends/emulator/faults/probed_kernel.h"
#include "gpu-backends/emulator/run/block_runner.h"

namespace leeway::emulator::faults {

/// Thrown in a block that has run more instructions than it was allowed.
struct Overlong {};

/// What one block did.
struct BlockFacts {
    std::uint64_t length = 0;  ///< In warp instructions.
    std::uint64_t targets = 0; ///< The thread instructions that a fault could strike.
    bool readsUnseen = false;  ///< As in ProbedKernel::SegmentFacts.
    bool fetches = false;
};

/// A fault that is to strike in a block.
struct Strike {
    std::uint64_t target = 0; ///< Among the block's, in the order in which they run.
    std::uint64_t draw = 0;   ///< Picks the register and the bit.
};

/// Runs single blocks of one launch, each to its end and as if it had the turn, and notes what they do.
class Watcher final : public Observer {
public:
    enum class Notes { Writes, ReadsAndWrites };

    /// With a strike it flips one bit, and is for one block. All else must outlive it.
    Watcher(const Task& task, const DeviceMemory& memory, const ProbedKernel& kernel, const Launch& launch, Notes notes,
            std::optional<Strike> strike = {});

    /// Throws Overlong.
    [[nodiscard]] Result<BlockFacts> run(std::uint64_t block, std::uint64_t mostLength = UINT64_MAX);
    // Of the last block, in global and constant memory, as far as it came.
    [[nodiscard]] std::span<const Extent> reads() { return m_reads.joined(); }
    [[nodiscard]] std::span<const Extent> writes() { return m_writes.joined(); }
    /// Without its outcome.
    [[nodiscard]] const Injection& injection() const { return m_injection; }
    /// How often all the blocks ran each segment. No more can be run.
    [[nodiscard]] std::vector<SegmentCount> finish();

    /// For the armed program's ops: these lanes have just run a probed instruction.
    void passProbe(std::size_t probe, std::byte* registers, LaneMask lanes) {
        const auto count = static_cast<std::uint64_t>(std::popcount(lanes));
        if (m_strike.target < count) [[unlikely]]
            flip(m_kernel.probes[probe], registers, lanes);
        // Once it has struck this wraps round, and never comes down again.
        m_strike.target -= count;
    }

private:
    void flip(const Probe& probe, std::byte* registers, LaneMask lanes);
    void ranSegment(std::uint32_t segment, std::byte* registers, Machine& machine) override;
    void accessed(const Access& access) override;
    void finishedBlock() override {}
    void finishedLaunch(std::span<const SegmentCount> counts) override;

    const ProbedKernel& m_kernel;
    LaunchContext m_context;
    BlockRunner m_runner;
    Notes m_notes;
    Strike m_strike;
    Injection m_injection;
    BlockFacts m_facts;
    std::uint64_t m_mostLength = 0;
    ExtentSet m_reads;
    ExtentSet m_writes;
    std::vector<SegmentCount> m_counts;
};

} // namespace leeway::emulator::faults
