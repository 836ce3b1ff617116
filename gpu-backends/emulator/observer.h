#pragma once

#include "gpu-backends/emulator/footprint.h"
#include "gpu-backends/emulator/memory.h"
#include "gpu-backends/emulator/program.h"

namespace leeway::emulator {

/// What some lanes of a warp ask of one region in one instruction. It has been checked.
struct Access {
    enum class Kind : std::uint8_t { Load, Store, Atomic };
    const Region* region;
    const Footprint* footprint;
    std::uint32_t firstOffset; ///< Into the region.
    LaneMask lanes;
    std::uint32_t sizeBytes; ///< For each lane.
    std::uint32_t instruction;
    Kind kind;
    /// Where an `st` has its values. An access that is not a plain op's has neither.
    const Op* op = nullptr;
    const std::byte* registers = nullptr;

    /// A lane that takes no part has the offset of the first one that does.
    [[nodiscard]] std::uint32_t offset(int lane) const { return firstOffset + footprint->distances[lane]; }
};

class ThreadCounter;

struct SegmentCount {
    std::uint64_t warps = 0;
    std::uint64_t threads = 0;
};

/// Watches the blocks that one host thread runs. A launch without one pays a test of a pointer.
class Observer {
public:
    virtual ~Observer() = default;

    /// If so, it hears of each warp's path and waits, and of its accesses to local and constant memory too.
    bool followsWarps = false;

    /// Compiled code runs only blocks that have no observer, or this kind.
    virtual ThreadCounter* asCounter() { return nullptr; }
    /// Who is to hear of this block, up to and with its `finishedBlock`. It may be null.
    virtual Observer* startedBlock(std::uint64_t /*flatIndex*/) { return this; }
    /// The warp of the block that what follows is about.
    virtual void switchedTo(std::size_t /*warp*/) {}
    /// The machine's active lanes have run a segment's ops, and have yet to branch. It may change their registers.
    virtual void ranSegment(std::uint32_t /*segment*/, std::byte* /*registers*/, Machine& /*machine*/) {}
    /// The machine's active lanes have waited, each for the lanes in its mask: at `__syncwarp`, a shuffle or a vote.
    virtual void lanesMet(const std::uint32_t* /*masks*/, const Machine& /*machine*/) {}
    virtual void fenced() {}
    virtual void arrivedAt(std::size_t /*barrier*/) {}
    /// `warps` has a bit for each that waited. `isEveryone` if no other warp is left in the block.
    virtual void released(std::size_t /*barrier*/, std::uint32_t /*warps*/, bool /*isEveryone*/) {}
    /// Global and shared memory.
    virtual void accessed(const Access& access) = 0;
    virtual void finishedBlock() = 0;
    /// How often the thread's blocks ran each of the program's segments.
    virtual void finishedLaunch(std::span<const SegmentCount> counts) = 0;
};

} // namespace leeway::emulator
