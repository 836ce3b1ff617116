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

    /// A lane that takes no part has the offset of the first one that does.
    [[nodiscard]] std::uint32_t offset(int lane) const { return firstOffset + footprint->distances[lane]; }
};

struct SegmentCount {
    std::uint64_t warps = 0;
    std::uint64_t threads = 0;
};

/// Watches the blocks that one host thread runs. A launch without one pays a test of a pointer.
class Observer {
public:
    virtual ~Observer() = default;

    /// If so, it hears of each warp's path, and of its accesses to local and constant memory too.
    bool followsWarps = false;

    /// The warp of the block that what follows is about.
    virtual void switchedTo(std::size_t /*warp*/) {}
    /// The machine's active lanes have run a segment's ops, and have yet to branch. It may change their registers.
    virtual void ranSegment(std::uint32_t /*segment*/, std::byte* /*registers*/, Machine& /*machine*/) {}
    /// Global and shared memory.
    virtual void accessed(const Access& access) = 0;
    virtual void finishedBlock() = 0;
    /// How often the thread's blocks ran each of the program's segments.
    virtual void finishedLaunch(std::span<const SegmentCount> counts) = 0;
};

} // namespace leeway::emulator
