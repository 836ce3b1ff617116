#pragma once

// How a kernel is compiled.
//
// The code runs one warp, in the interpreter's order: the earliest segment first, while other lanes are *pending* at
// later ones. That makes a warp one sequential program on whole slots, whose contents can be followed like those of
// scalars. A slot is a Pattern or it varies, and a write spares the inactive lanes only if pending ones need them.
//
// The code does the common case alone. For anything else, a fault included, it returns before the stretch has had any
// effect, the interpreter runs that stretch, and the code goes on if the results are as planned.

#include "core/job/job_result.h"
#include "gpu-backends/emulator/jit/lessons.h"
#include "gpu-backends/emulator/jit/plan/liveness.h"

namespace leeway::emulator::jit {

/// What code is made for, beside its program.
struct Specialisation {
    Dim3 block;
    /// For each 4 bytes of the parameters, their value if the code is for that one alone.
    std::vector<std::optional<std::uint32_t>> parameters;
    bool counts = false;
};

/// Accesses whose addresses lie at known distances from one *origin*, so that one check serves them all.
struct Span {
    struct Access {
        std::array<std::int32_t, warpSize> distances;
        std::uint32_t sizeBytes = 0;
    };
    ptx::Space space = ptx::Space::Global;
    bool isStore = false;
    std::int64_t lowest = 0; ///< Of the bytes' distances.
    std::int64_t end = 0;
    std::uint32_t alignment = 1;
    std::int64_t aligned = 0; ///< A distance at which the address must have that alignment.
    bool needsAllLanes = false;
    std::vector<Access> accesses;
};

struct PatternSlot {
    std::uint32_t offset = 0;
    std::uint32_t pattern = 0;  ///< In KernelPlan::patterns.
    std::uint32_t variable = 0; ///< In Liveness.
};

/// Ops of one segment whose lanes cannot affect each other, so that they can run a few lanes at a time.
struct Stretch {
    std::uint32_t segment = 0;
    std::uint32_t firstOp = 0;
    std::uint32_t endOp = 0;
    bool isInterpreted = false;
    bool hasIrregularAccess = false; ///< It is interpreted, and has a load or a store whose address varies.
    std::vector<Node> nodes;
    std::vector<Offsets> tables;
    std::vector<Span> spans;
    std::uint32_t firstSpan = 0;     ///< How many the kernel has before them.
    std::vector<PatternSlot> before; ///< What the interpreter needs spread to run it.
    std::vector<PatternSlot> after;  ///< The patterns that it makes.
};

/// To the first of these segments at which lanes are pending.
struct Transfer {
    struct Edge {
        std::uint32_t target = 0;
        std::vector<PatternSlot> spread; ///< They vary there.
    };
    std::vector<Edge> edges;
};

struct SegmentPlan {
    bool isReached = false;
    bool isCompiled = false;
    bool isCold = false;
    bool isPlainBarrier = false;        ///< It ends at barrier 0, and waits there for the whole block.
    std::vector<std::uint32_t> pending; ///< Where other lanes may be at its start, in order.
    std::vector<PatternSlot> patterns;  ///< At its start.
    std::uint32_t firstStretch = 0;
    std::uint32_t endStretch = 0;
    /// Of a branch whose predicate is known in every lane.
    std::optional<LaneMask> takenLanes;
    /// One, but for a branch that all lanes take or none, which has one for `taken` and one for `next`.
    std::vector<Transfer> transfers;
};

struct KernelPlan {
    std::vector<Segment> segments;
    std::vector<SegmentPlan> plans; ///< For each of them.
    std::vector<Stretch> stretches;
    std::uint32_t spanCount = 0;
    std::vector<Pattern> patterns;
    std::vector<VariableSet> live; ///< At the start of each segment.
    /// The specials and the zeroed slots that a starting warp needs, by whether the first lane is enough.
    std::vector<Slot> firstLanesAtStart;
    std::vector<Slot> wholeAtStart;
    std::vector<Op> ops; ///< Each of which measures its own footprint.
};

/// Nothing if the program is too large.
[[nodiscard]] std::optional<KernelPlan> planKernel(const Program& program, const Specialisation& specialisation,
                                                   const Lessons& lessons);

} // namespace leeway::emulator::jit
