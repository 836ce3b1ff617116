#pragma once

#include "gpu-backends/emulator/jit/frame.h"
#include "gpu-backends/emulator/thread_counter.h"

namespace leeway::emulator::jit {

/// What a stretch's accesses add to the counters. For given lanes that depends only on where in a sector each span's
/// origin lies, so for a whole warp it is worked out beforehand, and the code adds it.
class SpanCounts {
public:
    struct Counted {
        std::size_t index = 0; ///< Among the kernel's spans.
        Span span;
        bool holdsForAnyLanes = false;
        std::array<SpanSum, sectorBytes> sums; ///< By the origin's offset in its sector.

        /// A part of the sums, if it is the same wherever the origin lies.
        [[nodiscard]] std::optional<std::uint32_t> fixed(std::uint32_t SpanSum::* part) const;
        /// The counter that `SpanSum::total` goes to.
        [[nodiscard]] std::uint64_t Counters::* counter() const;
    };

    explicit SpanCounts(const Stretch& stretch);

    [[nodiscard]] std::span<const Counted> spans() const { return m_spans; }
    /// What the code calls for a part of a warp, once the spans' windows have their origins.
    static void addForSomeLanes(const SpanCounts* counts, Frame* frame);

private:
    std::vector<Counted> m_spans;
};

} // namespace leeway::emulator::jit
