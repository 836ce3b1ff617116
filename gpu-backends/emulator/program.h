#pragma once

#include "core/ptx/module.h"

#include <algorithm>
#include <bit>
#include <cstddef>

namespace leeway::emulator {

inline constexpr int warpSize = 32;
using LaneMask = std::uint32_t;
inline constexpr LaneMask allLanes = ~LaneMask{0};

/// A table, because a shift by the lane's number vectorises only on some processors.
alignas(64) inline constexpr std::array<LaneMask, warpSize> laneBits = [] {
    std::array<LaneMask, warpSize> bits{};
    for (int lane = 0; lane < warpSize; ++lane)
        bits[lane] = LaneMask{1} << lane;
    return bits;
}();

/// How many address registers the ops of a segment can remember the footprints of.
inline constexpr std::size_t footprintCount = 8;

/// A place in a warp's registers: 32 values of 32 bits, or of 64 if it is wide. A narrower value leaves the upper
/// bits undefined, and a predicate is all zeros or all ones.
struct Slot {
    std::uint32_t offset = 0;
    bool wide = false;

    [[nodiscard]] std::uint32_t sizeBytes() const { return warpSize * (wide ? 8 : 4); }
    bool operator==(const Slot&) const = default;
};

struct Formula;
struct Machine;
struct Op;
using Handler = void (*)(const Op& op, std::byte* registers, Machine& machine);

/// One step for all the active lanes of a warp. A PTX instruction becomes one or a few.
struct Op {
    /// What the JIT may know of it. It leaves an opaque one to its handler.
    enum class Kind : std::uint8_t { Opaque, Formula, Load, Store, Parameter, Rounding };

    Handler run = nullptr;
    std::array<std::uint32_t, 5> slots{}; ///< Offsets. Arithmetic has its result first; an access, its address.
    std::uint32_t instruction = 0;        ///< In Program::instructions.
    std::uint64_t immediate = 0;          ///< An access adds it to the address.
    ptx::Space space = ptx::Space::Generic;
    std::uint8_t count = 1;     ///< The elements of a vector access.
    std::uint8_t footprint = 0; ///< Which of the machine's an access uses.
    bool isMeasured = false;    ///< An earlier access has left it there.
    bool ordered = false;       ///< An access through which blocks may talk to each other, so their order matters.
    Kind kind = Kind::Opaque;
    std::uint8_t reads = 0;        ///< A bit for each of `slots`.
    std::uint8_t writes = 0;       ///< One that it may also leave as it is counts as read too.
    std::uint8_t elementBytes = 0; ///< Of a load or a store.
    const Formula* formula = nullptr;
};

enum class BarrierKind : std::uint8_t { Sync, Arrive, Count, All, Any };

/// Ops that run straight through, and what happens after them. A warp always runs the lanes that are at the earliest
/// segment, and segments are laid out so that this brings diverged lanes together again.
struct Segment {
    enum class End : std::uint8_t {
        Jump,       ///< To `next`.
        Branch,     ///< To `taken` where the predicate in `operand` holds, otherwise to `next`.
        Return,     ///< To the label whose number is in `operand`.
        Exit,       ///< The lanes end.
        Collective, ///< Waits for the lanes that `operand` names. They then run the segment `next` at one moment.
        Barrier,    ///< Waits at the barrier whose number is in `operand`. A reduction goes through Program::exchange.
        Pause,      ///< Goes on to `next`, but a schedule may give the other warps a turn first.
    };
    std::uint32_t firstOp = 0;
    std::uint32_t endOp = 0;
    End end = End::Jump;
    BarrierKind barrier = BarrierKind::Sync;
    bool polls = false; ///< It looks at memory that another thread may change, so a loop through it may be a wait.
    std::uint32_t operand = 0;
    std::uint32_t threadCount = 0; ///< The slot that says how many a barrier waits for; 0 there is the whole block.
    std::uint32_t taken = 0;
    std::uint32_t next = 0;
    std::uint32_t instruction = 0; ///< The last one.
};

// clang-format off
enum class Special : std::uint8_t {
    ThreadX, ThreadY, ThreadZ, BlockX, BlockY, BlockZ, BlockSizeX, BlockSizeY, BlockSizeZ, GridSizeX, GridSizeY,
    GridSizeZ, Lane, Warp, LanesEqual, LanesBelow, LanesUpTo, LanesAbove, LanesFrom, DynamicSharedBytes,
    TotalSharedBytes,
};
// clang-format on

/// A kernel and the functions that it calls, decoded. It points into its module.
struct Program {
    struct Instruction {
        const ptx::Instruction* source = nullptr;
        std::uint32_t segment = 0; ///< It runs as often as this does.
    };
    struct SharedVariable {
        std::string name;
        std::optional<std::uint64_t> sizeBytes; ///< The launch gives that of dynamic shared memory.
        std::string ptxName;
    };
    struct Parameter {
        std::uint32_t offsetBytes = 0;
        std::uint32_t sizeBytes = 0;
    };

    const ptx::Function* kernel = nullptr;
    std::vector<Op> ops;
    std::vector<Segment> segments;
    std::vector<std::uint32_t> labels; ///< The segment of each.
    std::vector<std::uint32_t> returnLabels;
    std::uint32_t entry = 0;
    std::vector<Instruction> instructions;
    std::vector<std::string> messages; ///< For the ops that end the run.

    std::uint32_t registerBytes = 0;
    std::vector<Slot> slots;   ///< All of them, by offset.
    std::vector<Slot> unnamed; ///< Ops may use these without naming them.
    std::vector<std::pair<Slot, std::uint64_t>> constants;
    std::vector<std::pair<Slot, Special>> specials;
    std::vector<Slot> zeroed; ///< May be read before they are written.
    Slot exchange;            ///< What a lane offers to a collective or a barrier.

    std::vector<Parameter> parameters;
    std::vector<SharedVariable> shared; ///< In the order of their regions.
    std::uint64_t staticSharedBytes = 0;
    std::uint64_t localBytes = 0; ///< For each thread.

    [[nodiscard]] Slot slotAt(std::uint32_t offset) const {
        return *std::ranges::lower_bound(slots, offset, {}, &Slot::offset);
    }
};

} // namespace leeway::emulator
