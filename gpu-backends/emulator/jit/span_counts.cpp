#include "gpu-backends/emulator/jit/span_counts.h"

#include "gpu-backends/emulator/thread_counter.h"

#include <algorithm>
#include <cassert>
#include <set>

namespace leeway::emulator::jit {
namespace {

using ptx::Space;

/// Far enough into a region that no distance leads out of it.
constexpr std::uint32_t middle = 1U << 30;

/// Visits a span's accesses as the interpreter would show them to an observer.
template <typename Visit>
void forEachAccess(const Span& span, const Region* region, std::uint32_t origin, LaneMask lanes, Visit visit) {
    assert(lanes != 0);
    for (const Span::Access& access : span.accesses) {
        alignas(64) std::array<std::uint32_t, warpSize> offsets; // NOLINT(*-member-init)
        for (int lane = 0; lane < warpSize; ++lane)
            offsets[lane] = origin + access.distances[lane];
        Footprint footprint; // NOLINT(*-member-init)
        footprint.measure(offsets.data(), lanes);
        visit(Access{region, &footprint, static_cast<std::uint32_t>(footprint.first), lanes, access.sizeBytes, 0,
                     span.isStore ? Access::Kind::Store : Access::Kind::Load});
    }
}

void countLanes(const Span& span, const Window& at, const Frame& frame) {
    forEachAccess(span, at.region, static_cast<std::uint32_t>(at.origin - at.region->address), frame.active,
                  [&](const Access& access) { frame.counter->accessed(access); });
}

const auto countSomeLanes = Compiled<&countLanes>::forUnit(bestVectorUnit());

} // namespace

SpanCounts::SpanCounts(const Stretch& stretch) {
    for (std::size_t index = 0; index < stretch.spans.size(); ++index) {
        const Span& span = stretch.spans[index];
        if (span.space > Space::Shared)
            continue;
        Counted& counted = m_spans.emplace_back(Counted{stretch.firstSpan + index, span, true});
        const auto first = static_cast<std::uint32_t>(-span.aligned) % span.alignment;
        for (std::uint32_t origin = first; origin < sectorBytes; origin += span.alignment) {
            counted.sums[origin] = span.space == Space::Shared ? passesOf(span, origin) : sectorsOf(span, origin);
            counted.holdsForAnyLanes &= counted.sums[origin].total == span.accesses.size();
        }
    }
}

SpanCounts::Sum SpanCounts::sectorsOf(const Span& span, std::uint32_t origin) {
    Sum sum;
    std::set<std::int32_t> all;
    for (const Span::Access& access : span.accesses) {
        std::array<std::int32_t, warpSize> sectors{};
        for (int lane = 0; lane < warpSize; ++lane)
            sectors[lane] =
                (access.distances[lane] + static_cast<std::int32_t>(origin)) >> std::countr_zero(sectorBytes);
        std::ranges::sort(sectors);
        const auto end = std::unique(sectors.begin(), sectors.end());
        sum.total += end - sectors.begin();
        all.insert(sectors.begin(), end);
    }
    for (const std::int32_t sector : all) {
        if (sum.runs.empty() || sector - sum.runs.back().first >= 64)
            sum.runs.push_back({sector});
        sum.runs.back().bits |= std::uint64_t{1} << (sector - sum.runs.back().first);
    }
    return sum;
}

SpanCounts::Sum SpanCounts::passesOf(const Span& span, std::uint32_t origin) {
    Counters counters;
    forEachAccess(span, nullptr, middle + origin, allLanes,
                  [&](const Access& access) { countSharedPasses(access, counters); });
    return {static_cast<std::uint32_t>(counters.sharedPasses), static_cast<std::uint32_t>(counters.bankConflicts)};
}

std::optional<std::uint64_t> SpanCounts::fixedPasses() const {
    std::uint64_t passes = 0;
    for (const Counted& counted : m_spans) {
        if (counted.span.space != Space::Shared || !counted.holdsForAnyLanes)
            return std::nullopt;
        passes += counted.span.accesses.size();
    }
    return passes;
}

SpanCounts::Adder SpanCounts::adder() {
    return Compiled<&add>::forUnit(bestVectorUnit());
}

void SpanCounts::add(const SpanCounts* counts, Frame* frame) {
    Counters& counters = frame->counter->counters;
    for (const Counted& counted : counts->m_spans) {
        const Window& at = frame->windows[counted.index];
        const Sum& sum = counted.sums[at.origin % sectorBytes];
        if (frame->active != allLanes && !counted.holdsForAnyLanes) {
            countSomeLanes(counted.span, at, *frame);
        } else if (counted.span.space == Space::Shared) {
            counters.sharedPasses += sum.total;
            counters.bankConflicts += sum.conflicts;
        } else {
            ThreadCounter::Sectors& sets = frame->counter->sectors[at.region->index];
            (counted.span.isStore ? counters.globalStoreSectors : counters.globalLoadSectors) += sum.total;
            SectorSet& set = counted.span.isStore ? sets.written : sets.blockRead;
            const auto sector = static_cast<std::uint32_t>((at.origin - at.region->address) / sectorBytes);
            for (const Run& run : sum.runs)
                set.addFrom(sector + run.first, run.bits);
        }
    }
}

} // namespace leeway::emulator::jit
