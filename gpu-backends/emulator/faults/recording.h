#pragma once

#include "gpu-backends/emulator/faults/watcher.h"

namespace leeway::emulator::faults {

/// A launch, a copy or a fill, with all that its effect depends on beside memory.
struct StepTaken {
    LaunchShape shape;
    std::vector<std::vector<std::uint8_t>> arguments; ///< A fill's is its element.
    std::optional<BufferIndex> from;
    std::optional<BufferIndex> to;

    [[nodiscard]] static StepTaken filling(BufferIndex storage, std::span<const std::byte> element);
    bool operator==(const StepTaken&) const = default;
};

/// The run without a fault, with its blocks one after another, in enough detail to stand in for any of them.
struct Recording {
    struct Block {
        BlockFacts facts;
        std::uint64_t firstTarget = 0; ///< How many the blocks before it had.
        // Its parts of the journal.
        std::size_t firstRead = 0;
        std::size_t firstWrite = 0;
        std::size_t endWrite = 0;
        std::size_t firstByte = 0;
    };
    /// What each block read and wrote, and what it left where it wrote.
    struct Journal {
        std::vector<Extent> extents;
        std::vector<std::byte> bytes;
    };

    std::vector<StepTaken> steps;
    std::vector<Block> blocks; ///< Of all the launches.
    /// Absent if it is not wanted or would be too large, or if there is a heap, whose state is not in memory.
    std::optional<Journal> journal;
    std::uint64_t length = 0;
    std::uint64_t targets = 0;
    std::vector<FaultOutcomes::Executed> profile;
    std::map<BufferIndex, Blob> outputs; ///< By the buffer's name in the job, whatever storage it ended in.

    [[nodiscard]] std::span<const Extent> readsOf(const Block& block) const {
        return std::span(journal->extents).subspan(block.firstRead, block.firstWrite - block.firstRead);
    }
    [[nodiscard]] std::span<const Extent> writesOf(const Block& block) const {
        return std::span(journal->extents).subspan(block.firstWrite, block.endWrite - block.firstWrite);
    }
    /// Does to memory what the block did.
    void replay(const Block& block, const Regions& regions) const;
};

[[nodiscard]] Result<Recording> record(const Task& task, ProbedKernels& kernels);

} // namespace leeway::emulator::faults
