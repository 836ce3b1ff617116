#include "gpu-backends/emulator/jit/runner.h"

#include "gpu-backends/emulator/thread_counter.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

using Path = Warp::Path;

static_assert(static_cast<int>(Exit::Left) == static_cast<int>(Warp::Stop::Kind::BeforeOps) &&
              static_cast<int>(Exit::Interpret) == static_cast<int>(Warp::Stop::Kind::AfterOps));

void runOps(const KernelPlan& plan, std::uint32_t first, std::uint32_t end, std::byte* registers, Machine& machine) {
    for (const Op& op : std::span(plan.ops).subspan(first, end - first))
        op.run(op, registers, machine);
}

} // namespace

Runner::Runner(std::shared_ptr<const Kernel> kernel, const Machine& machine, std::span<SegmentCount> counts,
               std::size_t warps)
    : m_kernel(std::move(kernel)), m_entry(m_kernel->code.entry), m_pending(counts.size()), m_windows(plan().spanCount),
      m_lastOrigins(warps * m_windows.size()), m_counter(machine.observer ? machine.observer->asCounter() : nullptr),
      m_learner(*machine.program, counts) {
    m_frame.pending = m_pending.data();
    m_frame.counts = counts.data();
    m_frame.parameters = machine.regions[static_cast<std::size_t>(ptx::Space::Param)].front().data;
    m_frame.windows = m_windows.data();
    switchTo(0);
}

Runner::~Runner() {
    if (m_counter)
        m_counter->counters += m_frame.counters;
}

bool Runner::admit(std::span<const Path> paths, std::byte* registers) const {
    const KernelPlan& plan = m_kernel->plan;
    const std::uint32_t earliest = std::ranges::min(paths, {}, &Path::segment).segment;
    const SegmentPlan& start = plan.plans[earliest];
    const auto isPlanned = [&](const Path& path) {
        return path.state == Path::State::Ready &&
               (path.segment == earliest || std::ranges::binary_search(start.pending, path.segment));
    };
    const auto holds = [&](const PatternSlot& slot) {
        LaneMask needing = 0;
        for (const Path& path : paths)
            needing |= plan.live[path.segment][slot.variable] ? path.lanes : 0;
        return gather(plan.patterns[slot.pattern], registers + slot.offset, needing);
    };
    return start.isCompiled && std::ranges::all_of(paths, isPlanned) && std::ranges::all_of(start.patterns, holds);
}

Path Runner::takePaths(std::vector<Path>& paths) {
    std::uint32_t earliest = UINT32_MAX;
    for (const Path& path : paths) {
        earliest = std::min(earliest, path.segment);
        m_pending[path.segment] |= path.lanes;
    }
    paths.clear();
    return {earliest, std::exchange(m_pending[earliest], 0)};
}

void Runner::givePaths(const Warp::Stop& stop, std::vector<Path>& paths) {
    for (const std::uint32_t place : plan().plans[stop.path.segment].pending)
        if (const LaneMask lanes = std::exchange(m_pending[place], 0))
            paths.push_back({place, lanes});
}

/// Until the code stops for good. `Interpret` then comes with a segment, all of whose ops have run.
std::uint32_t Runner::help(std::uint32_t status, std::byte* registers, Machine& machine) {
    const KernelPlan& plan = m_kernel->plan;
    while (exitOf(status) >= Exit::Interpret) {
        const std::uint32_t index = status >> exitBits;
        const Stretch& stretch = plan.stretches[index];
        if (exitOf(status) == Exit::Misjudged) {
            m_learner.misjudged(stretch.segment, stretch.endOp - stretch.firstOp);
        } else if (moveWindows(stretch, machine)) {
            status = enter(entryAt(plan, index, false), registers, machine);
            continue;
        }
        if (!interpret(stretch, registers, machine)) {
            runOps(plan, stretch.endOp, plan.segments[stretch.segment].endOp, registers, machine);
            return statusOf(Exit::Interpret, stretch.segment);
        }
        status = enter(entryAt(plan, index, true), registers, machine);
    }
    if (exitOf(status) == Exit::Left) {
        const SegmentPlan& segment = plan.plans[status >> exitBits];
        spreadAll(segment.patterns, registers);
        if (segment.isCold)
            m_learner.reachedCold();
    }
    return status;
}

/// A block must wait for its turn before it touches what it has deferred updates of, which the interpreter sees to.
void Runner::closeWindows(const Machine& machine) {
    m_deferredRegions = machine.turn->deferredRegions();
    for (Window& window : m_windows)
        if (window.region && window.region->space == ptx::Space::Global &&
            machine.turn->mayHaveDeferred(*window.region))
            window = {};
}

/// Whether any has come to another region, so that the code is worth another try.
bool Runner::moveWindows(const Stretch& stretch, const Machine& machine) {
    bool hasMoved = false;
    for (std::size_t index = 0; index < stretch.spans.size(); ++index) {
        const Span& span = stretch.spans[index];
        Window& window = m_windows[stretch.firstSpan + index];
        const std::span<const Region> regions = machine.regions[static_cast<std::size_t>(span.space)];
        const std::uint64_t number = (window.origin >> regionShift(span.space)) - 1;
        if (number >= regions.size() || &regions[number] == window.region ||
            (span.space == ptx::Space::Global && machine.turn->mayHaveDeferred(regions[number])))
            continue;
        const Region& region = regions[number];
        const std::int64_t least = -span.lowest + ((span.lowest - span.aligned) & (span.alignment - 1));
        const std::int64_t most = static_cast<std::int64_t>(region.sizeBytes) - span.end;
        const std::uintptr_t start = span.space == ptx::Space::Local ? machine.program->registerBytes
                                                                     : reinterpret_cast<std::uintptr_t>(region.data);
        window = {window.origin, region.address + least,
                  most < least ? 0 : static_cast<std::uint64_t>(most - least) / span.alignment + 1,
                  start - region.address, &region};
        hasMoved = true;
    }
    return hasMoved;
}

/// Whether the results are as the code expects.
bool Runner::interpret(const Stretch& stretch, std::byte* registers, Machine& machine) {
    const KernelPlan& plan = m_kernel->plan;
    machine.active = m_frame.active;
    machine.alive = m_frame.alive;
    spreadAll(stretch.before, registers);
    if (!stretch.isInterpreted) {
        runOps(plan, stretch.firstOp, stretch.endOp, registers, machine);
        return std::ranges::all_of(stretch.after, [&](const PatternSlot& slot) {
            return gather(plan.patterns[slot.pattern], registers + slot.offset, machine.active);
        });
    }
    for (std::uint32_t index = stretch.firstOp; index < stretch.endOp; ++index) {
        if (stretch.hasIrregularAccess && machine.active == allLanes)
            m_learner.interpreting(index, registers);
        plan.ops[index].run(plan.ops[index], registers, machine);
    }
    return true;
}

void Runner::spreadAll(std::span<const PatternSlot> slots, std::byte* registers) const {
    for (const PatternSlot& slot : slots)
        spread(m_kernel->plan.patterns[slot.pattern], registers + slot.offset);
}

} // namespace leeway::emulator::jit
