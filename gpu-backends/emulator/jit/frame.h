#pragma once

// What compiled code and its runner agree on.

#include "gpu-backends/emulator/jit/plan/kernel_plan.h"
#include "gpu-backends/emulator/observer.h"

namespace leeway::emulator::jit {

/// The origins for which a span is in bounds of the region where it was last found. The runner moves it when one is
/// not.
struct Window {
    std::uint64_t origin = 0; ///< The latest, as the kernel has it. Only this is written by the code.
    std::uint64_t first = 0;
    std::uint64_t count = 0;
    std::uintptr_t toHost = 0; ///< What to add to an origin. In local memory, the warp's slots are to be added too.
    const Region* region = nullptr;
};

/// What the accesses of one span add to the counters.
struct SpanSum {
    std::uint32_t total = 0; ///< Sectors or passes.
    std::uint32_t conflicts = 0;
};

/// The sum for some lanes of a warp. The same few masks come again, at each edge of a grid.
struct KnownSum {
    std::uint64_t key = 0; ///< The span, its origin's offset in a sector, and the lanes.
    SpanSum sum;
};

/// All that the code keeps from one stretch to the next, beside the warp's slots.
struct Frame {
    LaneMask active = 0;
    LaneMask alive = 0;
    std::uint32_t polls = 0;
    std::uint32_t jumps = 0; ///< This and the next two are those of Warp::Looping.
    std::uint32_t jumpSegment = 0;
    LaneMask jumpLanes = 0;
    std::uint32_t hasStored = 0; ///< To global memory.
    Counters counters;           ///< Of accesses, yet to be added to the thread's.
    LaneMask* pending = nullptr; ///< For each segment, as is the next.
    SegmentCount* counts = nullptr;
    Window* windows = nullptr;            ///< For each span, as is the next.
    std::uint64_t* lastOrigins = nullptr; ///< In the warp with this one's number, from which the next are guessed.
    const std::byte* parameters = nullptr;
    std::array<KnownSum, 128> knownSums;
};

/// Why the code returns. The index of a stretch or a segment is in the bits above.
enum class Exit : std::uint8_t {
    Finished,
    AtBarrier, ///< At the end of this segment.
    Left,      ///< At the start of this segment, which is for the interpreter.
    Interpret, ///< This stretch is for the interpreter, always or because of an access.
    Misjudged, ///< The same, because of what it assumes.
};
inline constexpr int exitBits = 3;

[[nodiscard]] constexpr std::uint32_t statusOf(Exit exit, std::uint32_t index) {
    return index << exitBits | static_cast<std::uint32_t>(exit);
}

[[nodiscard]] constexpr Exit exitOf(std::uint32_t status) {
    return static_cast<Exit>(status % (1U << exitBits));
}

/// Where the code can be entered, beside the start of a segment, which has its index.
[[nodiscard]] inline std::uint32_t entryAt(const KernelPlan& plan, std::uint32_t stretch, bool isAfter) {
    return static_cast<std::uint32_t>(plan.segments.size()) + 2 * stretch + isAfter;
}

using Entry = std::uint32_t (*)(Frame* frame, std::byte* registers, std::uint32_t entry);

} // namespace leeway::emulator::jit
