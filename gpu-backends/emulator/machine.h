#pragma once

#include "gpu-backends/emulator/footprint.h"
#include "gpu-backends/emulator/memory.h"
#include "gpu-backends/emulator/program.h"

#include <bit>

namespace leeway::emulator {

class Observer;
class Turn;

/// Thrown to end a block. Its runner adds the source line, the block and the thread.
struct Fault {
    std::uint32_t instruction = 0;
    int lane = 0;
    std::string message;
    std::string hint;
    ErrorKind kind = ErrorKind::KernelFault;
};

/// All that an op can see and change beside its warp's registers.
struct Machine {
    LaneMask active = 0;
    LaneMask alive = 0;                             ///< Those that have not exited.
    std::array<std::span<const Region>, 6> regions; ///< By space.
    const Program* program = nullptr;
    const DeviceMemory* memory = nullptr;
    Observer* observer = nullptr;
    Turn* turn = nullptr;
    bool forgiving = false;    ///< A bad access is dropped, since it may come from data that a sample never wrote.
    std::uint64_t effects = 0; ///< Grows when something outside the block's own state may have changed.
    std::uint64_t clock = 0;
    alignas(64) std::array<std::uint64_t, warpSize> scratch{};
    std::array<Footprint, footprintCount> footprints{};

    /// Whether a result for these lanes may overwrite a whole slot.
    [[nodiscard]] bool covers(LaneMask lanes) const { return lanes == alive; }
    [[nodiscard]] int firstLane() const { return std::countr_zero(active); }
};

template <typename Word>
[[nodiscard]] Word* lanesAt(std::byte* registers, std::uint32_t offset) {
    return static_cast<Word*>(__builtin_assume_aligned(registers + offset, 64));
}

[[nodiscard]] inline LaneMask lanesWhere(const std::uint32_t* predicate) {
    LaneMask lanes = 0;
    for (int lane = 0; lane < warpSize; ++lane)
        lanes |= predicate[lane] & laneBits[lane];
    return lanes;
}

template <typename Word>
void copyLanes(Word* __restrict to, const Word* __restrict from, LaneMask lanes) {
    for (int lane = 0; lane < warpSize; ++lane) {
        const Word chosen = -static_cast<Word>((lanes & laneBits[lane]) != 0);
        to[lane] = (from[lane] & chosen) | (to[lane] & ~chosen);
    }
}

/// Lowest first.
template <typename Visit>
void forEachLane(LaneMask lanes, Visit visit) {
    for (; lanes; lanes &= lanes - 1)
        visit(std::countr_zero(lanes));
}

} // namespace leeway::emulator
