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

    /// Global and shared memory only.
    virtual void accessed(const Access& access) = 0;
    virtual void finishedBlock() = 0;
    /// How often the thread's blocks ran each of the program's segments.
    virtual void finishedLaunch(std::span<const SegmentCount> counts) = 0;
};

} // namespace leeway::emulator
