#include "gpu-backends/emulator/jit/span_counts.h"

#include <algorithm>
#include <cassert>

namespace leeway::emulator::jit {
namespace {

using ptx::Space;

/// Far enough into a region that no distance leads out of it.
constexpr std::uint32_t middle = 1U << 30;

/// Shows a span's accesses to a counter, as the interpreter would.
void showAccesses(const Span& span, std::uint32_t origin, LaneMask lanes, ThreadCounter& counter) {
    assert(lanes != 0);
    static const Region global{.space = Space::Global};
    static const Region shared{.space = Space::Shared};
    for (const Span::Access& access : span.accesses) {
        alignas(64) std::array<std::uint32_t, warpSize> offsets; // NOLINT(*-member-init)
        for (int lane = 0; lane < warpSize; ++lane)
            offsets[lane] = middle + origin + access.distances[lane];
        Footprint footprint; // NOLINT(*-member-init)
        footprint.measure(offsets.data(), lanes);
        counter.accessed({span.space == Space::Shared ? &shared : &global, &footprint,
                          static_cast<std::uint32_t>(footprint.first), lanes, access.sizeBytes, 0,
                          span.isStore ? Access::Kind::Store : Access::Kind::Load});
    }
}

SpanSum sumOf(const SpanCounts::Counted& counted, std::uint32_t origin, LaneMask lanes) {
    static const VectorUnit unit = bestVectorUnit();
    ThreadCounter counter(unit);
    Compiled<&showAccesses>::forUnit(unit)(counted.span, origin, lanes, counter);
    return {static_cast<std::uint32_t>(counter.counters.*counted.counter()),
            static_cast<std::uint32_t>(counter.counters.bankConflicts)};
}

std::uint32_t firstOriginOf(const Span& span) {
    return static_cast<std::uint32_t>(-span.aligned) % span.alignment;
}

} // namespace

std::optional<std::uint32_t> SpanCounts::Counted::fixed(std::uint32_t SpanSum::* part) const {
    const std::uint32_t first = firstOriginOf(span);
    for (std::uint32_t origin = first; origin < sectorBytes; origin += span.alignment)
        if (sums[origin].*part != sums[first].*part)
            return std::nullopt;
    return sums[first].*part;
}

std::uint64_t Counters::* SpanCounts::Counted::counter() const {
    if (span.space == Space::Shared)
        return &Counters::sharedPasses;
    return span.isStore ? &Counters::globalStoreSectors : &Counters::globalLoadSectors;
}

SpanCounts::SpanCounts(const Stretch& stretch) {
    for (std::size_t index = 0; index < stretch.spans.size(); ++index) {
        const Span& span = stretch.spans[index];
        if (span.space > Space::Shared)
            continue;
        Counted& counted = m_spans.emplace_back(Counted{stretch.firstSpan + index, span});
        for (std::uint32_t origin = firstOriginOf(span); origin < sectorBytes; origin += span.alignment)
            counted.sums[origin] = sumOf(counted, origin, allLanes);
        counted.holdsForAnyLanes = span.needsAllLanes || counted.fixed(&SpanSum::total) == span.accesses.size();
    }
}

void SpanCounts::addForSomeLanes(const SpanCounts* counts, Frame* frame) {
    for (const Counted& counted : counts->m_spans) {
        const auto origin = static_cast<std::uint32_t>(frame->windows[counted.index].origin % sectorBytes);
        SpanSum sum = counted.sums[origin];
        if (!counted.holdsForAnyLanes) {
            const std::uint64_t key = (counted.index * sectorBytes + origin) << warpSize | frame->active;
            auto& known = frame->knownSums[(key * 0x9E3779B97F4A7C15 >> 32) % frame->knownSums.size()];
            if (known.key != key)
                known = {key, sumOf(counted, origin, frame->active)};
            sum = known.sum;
        }
        frame->counters.*counted.counter() += sum.total;
        frame->counters.bankConflicts += sum.conflicts;
    }
}

} // namespace leeway::emulator::jit
