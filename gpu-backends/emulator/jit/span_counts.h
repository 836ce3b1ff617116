#pragma once

#include "gpu-backends/emulator/jit/frame.h"

namespace leeway::emulator::jit {

/// What a stretch's accesses add to the counters. For a whole warp that depends only on where in a sector each span's
/// origin lies, so it is worked out beforehand.
class SpanCounts {
public:
    explicit SpanCounts(const Stretch& stretch);

    [[nodiscard]] bool isEmpty() const { return m_spans.empty(); }
    /// If passes through shared memory are all there is to count, and they are always the same.
    [[nodiscard]] std::optional<std::uint64_t> fixedPasses() const;
    /// What compiled code calls otherwise, once the spans' windows have their origins.
    using Adder = void (*)(const SpanCounts* counts, Frame* frame);
    [[nodiscard]] static Adder adder();

private:
    /// The sectors `first + bit`, from that of the origin.
    struct Run {
        std::int32_t first = 0;
        std::uint64_t bits = 0;
    };
    struct Sum {
        std::uint32_t total = 0; ///< Sectors or passes.
        std::uint32_t conflicts = 0;
        std::vector<Run> runs;
    };
    struct Counted {
        std::size_t index = 0;
        Span span;
        bool holdsForAnyLanes = false;
        std::array<Sum, 32> sums; ///< By the origin's offset in its sector.
    };
    static void add(const SpanCounts* counts, Frame* frame);
    static Sum sectorsOf(const Span& span, std::uint32_t origin);
    static Sum passesOf(const Span& span, std::uint32_t origin);

    std::vector<Counted> m_spans;
};

} // namespace leeway::emulator::jit
