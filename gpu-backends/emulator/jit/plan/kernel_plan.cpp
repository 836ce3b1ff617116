#include "gpu-backends/emulator/jit/plan/kernel_plan.h"

#include "gpu-backends/emulator/jit/plan/stretches.h"

#include <algorithm>
#include <set>

namespace leeway::emulator::jit {
namespace {

using End = Segment::End;
using Places = std::set<std::uint32_t>;

constexpr std::size_t mostOps = 20'000;
constexpr std::size_t mostEdges = 20'000;

/// Finds what each slot holds and where lanes may be pending, at the start of each segment, by going round until that
/// no longer changes. It starts from the hope that a value is known, so a loop's counter ends up uniform.
class Planner {
public:
    Planner(const Program& program, const Specialisation& specialisation, const Lessons& lessons,
            const Liveness& liveness)
        : m_program(program), m_liveness(liveness), m_contents(program, specialisation, lessons, liveness),
          m_states(program.segments.size()) {}

    std::optional<KernelPlan> plan() {
        flowInto(m_program.entry, m_contents.initial(), {});
        while (!m_changed.empty() && m_edges <= mostEdges)
            visit(m_changed.extract(m_changed.begin()).value());
        if (m_edges > mostEdges)
            return std::nullopt;

        KernelPlan plan{.segments = m_program.segments, .ops = m_program.ops};
        for (std::uint32_t index = 0; index < m_states.size(); ++index) {
            plan.plans.push_back(finish(m_states[index], plan.stretches));
            plan.live.push_back(m_liveness.beforeSegment(index));
        }
        for (Stretch& stretch : plan.stretches)
            stretch.firstSpan = std::exchange(plan.spanCount, plan.spanCount + stretch.spans.size());
        for (Op& op : plan.ops)
            op.isMeasured = false;
        plan.patterns = m_contents.patterns();
        for (std::size_t variable = 0; variable < m_liveness.variables().size(); ++variable)
            if (const Content content = m_states[m_program.entry].before[variable]; content != nothing)
                (content == varying ? plan.wholeAtStart : plan.firstLanesAtStart)
                    .push_back(m_liveness.variables()[variable]);
        return plan;
    }

private:
    struct State {
        std::vector<Content> before; ///< Empty until it is reached.
        Places pending;
        std::vector<Content> after;
        std::vector<Stretch> stretches;
        SegmentPlan plan;
    };

    [[nodiscard]] VariableSet neededAt(const Places& places) const {
        VariableSet needed = m_liveness.unnamed();
        for (const std::uint32_t place : places)
            needed |= m_liveness.beforeSegment(place);
        return needed;
    }

    void flowInto(std::uint32_t target, const std::vector<Content>& held, const Places& waiting) {
        State& state = m_states[target];
        const Places later(waiting.upper_bound(target), waiting.end());
        bool hasChanged = state.before.empty() || !std::ranges::includes(state.pending, later);
        state.before.resize(held.size(), nothing);
        state.pending.insert(later.begin(), later.end());
        const VariableSet live = neededAt(later) | m_liveness.beforeSegment(target);
        for (std::size_t variable = 0; variable < held.size(); ++variable) {
            if (live[variable]) {
                const Content both = m_contents.joined(state.before[variable], held[variable]);
                hasChanged |= std::exchange(state.before[variable], both) != both;
            }
        }
        if (hasChanged)
            m_changed.insert(target);
    }

    /// The active lanes go to `targets`, and the warp goes on with the earliest of all its lanes.
    void addTransfer(State& state, const Places& targets, Places waiting) {
        waiting.insert(targets.begin(), targets.end());
        Transfer& transfer = state.plan.transfers.emplace_back();
        for (const std::uint32_t place : waiting) {
            if (!targets.empty() && place > *targets.rbegin())
                break;
            transfer.edges.push_back({place});
            flowInto(place, state.after, waiting);
            ++m_edges;
        }
    }

    void addBranch(State& state, const Segment& segment, const Places& pending) {
        const std::optional<std::uint32_t> variable = m_liveness.variableAt(segment.operand);
        const Content content = variable ? state.after[*variable] : m_contents.ofConstant(segment.operand);
        if (content >= varying)
            return addTransfer(state, {segment.taken, segment.next}, pending);
        const Pattern predicate = m_contents.patterns()[content];
        if (predicate.zeros < predicate.width) {
            addTransfer(state, {segment.taken}, pending);
            return addTransfer(state, {segment.next}, pending);
        }
        LaneMask taken = 0;
        for (int lane = 0; lane < warpSize; ++lane)
            taken |= predicate.offsets[lane] & laneBits[lane];
        state.plan.takenLanes = taken;
        Places targets;
        if (taken != 0)
            targets.insert(segment.taken);
        if (taken != allLanes)
            targets.insert(segment.next);
        addTransfer(state, targets, pending);
    }

    [[nodiscard]] bool isZero(std::uint32_t offset) const {
        return std::ranges::count(m_program.constants, std::pair(Slot{offset}, std::uint64_t{0})) > 0;
    }

    [[nodiscard]] bool canCompile(const Segment& segment) const {
        if (segment.end != End::Barrier)
            return segment.end != End::Return && segment.end != End::Pause;
        return segment.barrier <= BarrierKind::Arrive && !m_liveness.variableAt(segment.operand) &&
               !m_liveness.variableAt(segment.threadCount);
    }

    void visit(std::uint32_t index) {
        const Segment& segment = m_program.segments[index];
        State& state = m_states[index];
        for (const Transfer& transfer : state.plan.transfers)
            m_edges -= transfer.edges.size();
        const bool isCold = m_contents.lessons.isCold[index];
        state.plan = {.isReached = true, .isCompiled = !isCold && canCompile(segment), .isCold = isCold};
        if (isCold)
            return;
        state.plan.isPlainBarrier = segment.end == End::Barrier && segment.barrier == BarrierKind::Sync &&
                                    isZero(segment.operand) && isZero(segment.threadCount);
        // The code runs a segment that waits only if no lane is elsewhere.
        const bool waits = segment.end == End::Barrier || segment.end == End::Collective;
        const Places pending = waits ? Places() : state.pending;
        state.after = state.before;
        state.stretches = planStretches(index, state.after, neededAt(pending), m_contents);

        if (!state.plan.isCompiled) {
            // The warp may come back from the interpreter there.
            state.after[*m_liveness.variableAt(m_program.exchange.offset)] = varying;
            for (const std::uint32_t successor : successorsOf(segment, m_program))
                flowInto(successor, state.after, {});
        } else if (segment.end == End::Branch) {
            addBranch(state, segment, pending);
        } else {
            addTransfer(state, segment.end == End::Exit ? Places() : Places{segment.next}, pending);
        }
    }

    SegmentPlan finish(State& state, std::vector<Stretch>& stretches) const {
        SegmentPlan plan = std::move(state.plan);
        plan.pending.assign(state.pending.begin(), state.pending.end());
        plan.patterns = m_contents.patternsAmong(VariableSet().set(), state.before);
        plan.firstStretch = static_cast<std::uint32_t>(stretches.size());
        if (plan.isCompiled)
            std::ranges::move(state.stretches, std::back_inserter(stretches));
        plan.endStretch = static_cast<std::uint32_t>(stretches.size());
        for (Transfer& transfer : plan.transfers) {
            Places later = state.pending;
            for (const Transfer::Edge& edge : transfer.edges)
                later.insert(edge.target);
            for (Transfer::Edge& edge : transfer.edges) {
                later.erase(later.begin(), later.lower_bound(edge.target));
                VariableSet varies = neededAt(later);
                for (std::size_t variable = 0; variable < state.after.size(); ++variable)
                    varies[variable] = varies[variable] && m_states[edge.target].before[variable] == varying;
                edge.spread = m_contents.patternsAmong(varies, state.after);
            }
        }
        return plan;
    }

    const Program& m_program;
    const Liveness& m_liveness;
    Contents m_contents;
    std::vector<State> m_states;
    Places m_changed;
    std::size_t m_edges = 0;
};

} // namespace

std::optional<KernelPlan> planKernel(const Program& program, const Specialisation& specialisation,
                                     const Lessons& lessons) {
    const std::optional<Liveness> liveness = program.ops.size() <= mostOps ? Liveness::of(program) : std::nullopt;
    return liveness ? Planner(program, specialisation, lessons, *liveness).plan() : std::nullopt;
}

} // namespace leeway::emulator::jit
