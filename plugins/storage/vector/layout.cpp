#include "plugins/storage/vector/layout.h"

#include "plugins/storage/vector/support.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace leeway::packing {

namespace {

using Kind = Syntax::Kind;
using Storage = Syntax::Name::Storage;

const Atom thread = Atom::builtIn("threadIdx.x");
const Atom width = Atom::builtIn("blockDim.x");

} // namespace

Layout::Layout(const SourceModel& source, InstanceId kernel, const Variation& variation, int lanes)
    : m_source(source), m_syntax(*source.syntax), m_kernel(kernel), m_variation(variation), m_lanes(lanes) {
    std::vector<Run> runs;
    for (const NodeId id : m_syntax.within(m_syntax.instances[kernel].body))
        if (auto run = runAt(id))
            runs.push_back(std::move(*run));
    findPitches(runs);

    for (const Run& run : runs) {
        std::vector<Polynomial::Term> strays = run.first.terms();
        std::erase_if(strays, [&](const Polynomial::Term& term) { return isMultiple(term); });
        // A constant offset would fail the test of an adjacent access every time.
        if (strays.size() == 1 && strays.front().factors.empty() && hasAlignedBase(run))
            continue;
        const bool isAligned = strays.empty() && hasAlignedBase(run);
        const bool isShared = run.element && m_syntax.names[run.element->base].storage == Storage::Shared;
        m_placements[run.place] = {isAligned ? Placement::Kind::Aligned : Placement::Kind::Adjacent};
        m_packsBuffers |= !isShared;
        if (isAligned && !isShared)
            require(m_syntax.names[run.element->base].text);
    }
    for (const Atom& pitch : m_pitches)
        require(m_syntax.names[*pitch.name].text + pitch.text);
    findShifts(runs);
    for (const auto& [place, placement] : m_placements)
        requireConstants(place);
}

Placement Layout::of(NodeId place) const {
    const auto found = m_placements.find(place);
    return found == m_placements.end() ? Placement{} : found->second;
}

std::optional<Layout::Run> Layout::runAt(NodeId place) const {
    const Syntax::Node& node = m_syntax[place];
    const bool isStore = node.access == Syntax::Access::Write && node.type.isPlain(Syntax::Type::Kind::Number) &&
                         !localOf(m_syntax, place);
    if (!isStore && !m_variation.isLoad(place))
        return std::nullopt;
    Run run{place, node.kind == Kind::Call ? elementBehind(m_syntax, place + 1) : elementAt(m_syntax, place)};
    if (run.element && m_syntax.names[run.element->base].storage == Storage::Local)
        return std::nullopt;
    if (!run.element && (node.kind != Kind::Subscript || m_variation.varies(place + 1)))
        return std::nullopt;
    const Polynomial index = withoutCounters(run.element ? run.element->index : valueOf(m_syntax, node.children[1]));
    if (stepBetweenLanes(index) != 1)
        return std::nullopt;
    run.first = index.with(thread, Polynomial(thread) * m_lanes).with(width, Polynomial(width) * m_lanes);
    return run;
}

/// Writes the counter of a loop such as a grid-stride one as its start, plus its step times the passes so far.
Polynomial Layout::withoutCounters(Polynomial index) const {
    std::set<Atom> counters;
    (void)index.mentions([&](const Atom& atom) {
        if (atom.kind == Atom::Kind::Counter)
            counters.insert(atom);
        return false;
    });
    for (const Atom& counter : counters) {
        const NodeId start = m_syntax[counter.node].children[0];
        const Syntax::Node& step = m_syntax[m_syntax[counter.node].children[2]];
        if (step.text != "+=" || m_syntax[step.children[0]].name != counter.name || !step.type.isInteger() ||
            step.type.bytes < 4 || floatTypeOf(step) || m_variation.varies(step.children[1]))
            continue;
        const Syntax::Node& set = m_syntax[m_syntax[start].children.size() == 1 ? start + 1 : start];
        if (!(set.kind == Kind::Declare && set.name == counter.name && !set.children.empty()) &&
            !(set.kind == Kind::Assign && set.text == "=" && m_syntax[set.children[0]].name == counter.name))
            continue;
        const Atom passes{.kind = Atom::Kind::Operation, .text = "passes", .node = counter.node};
        index = index.with(counter, withoutCounters(valueOf(m_syntax, set.children.back())) +
                                        valueOf(m_syntax, step.children[1]) * passes);
    }
    return index;
}

std::optional<std::int64_t> Layout::stepBetweenLanes(const Polynomial& index) const {
    const auto isOpaque = [&](const Atom& atom) {
        return (atom.kind == Atom::Kind::Unknown || atom.kind == Atom::Kind::Counter) &&
               (atom.name ? m_variation.nameVaries(*atom.name) : m_variation.varies(atom.node));
    };
    const auto slope = index.slope(thread);
    return slope && !index.mentions(isOpaque) ? slope->constant() : std::nullopt;
}

bool Layout::hasAlignedBase(const Run& run) const {
    if (!run.element)
        return false;
    const Syntax::Name& base = m_syntax.names[run.element->base];
    const Syntax::Type& element = m_syntax[run.place].type;
    return m_variation.isNarrow(run.element->base) ||
           (base.storage == Storage::Parameter && base.type.pointerDepth == 1 && base.type.kind == element.kind &&
            base.type.pointeeBytes == element.bytes);
}

/// A parameter that an index multiplies by another value is taken for a pitch, which is usually a multiple.
void Layout::findPitches(const std::vector<Run>& runs) {
    std::vector<Polynomial::Term> terms;
    for (const Run& run : runs)
        if (hasAlignedBase(run))
            std::ranges::copy(run.first.terms(), std::back_inserter(terms));
    std::ranges::stable_sort(terms, {}, [](const Polynomial::Term& term) { return term.factors.size(); });
    for (const Polynomial::Term& term : terms) {
        const auto pitch = std::ranges::find(term.factors, Atom::Kind::Name, &Atom::kind);
        if (term.factors.size() > 1 && std::abs(term.coefficient) == 1 && pitch != term.factors.end() &&
            !isMultiple(term) && m_syntax.names[*pitch->name].storage == Storage::Parameter)
            m_pitches.insert(*pitch);
    }
}

bool Layout::isMultiple(const Polynomial::Term& term) const {
    return term.coefficient % m_lanes == 0 ||
           std::ranges::any_of(term.factors, [&](const Atom& factor) { return m_pitches.contains(factor); });
}

/// Whether a lane that reaches either of two expressions surely reaches the other.
bool Layout::runsTogether(NodeId first, NodeId second) const {
    const auto [early, late] = std::minmax(first, second);
    for (NodeId id = early; id < late; ++id)
        if (m_syntax[id].kind == Kind::Jump || m_syntax[id].kind == Kind::Return)
            return false;
    for (const auto& [one, other] : {std::pair(first, second), std::pair(second, first)})
        for (NodeId id = one; !m_syntax.holds(id, other); id = *m_syntax[id].parent)
            if (const Syntax::Node& user = m_syntax[*m_syntax[id].parent];
                user.kind == Kind::If || user.kind == Kind::Loop || user.shortCircuits())
                return false;
    return true;
}

void Layout::findShifts(const std::vector<Run>& runs) {
    for (const Run& run : runs) {
        if (m_placements.contains(run.place) || m_syntax[run.place].access != Syntax::Access::Read)
            continue;
        for (const Run& group : runs) {
            const auto shift = (run.first - group.first).constant();
            if (of(group.place).kind == Placement::Kind::Aligned && group.element->base == run.element->base &&
                m_variation.isLoad(group.place) && shift && std::abs(*shift) < m_lanes &&
                runsTogether(run.place, group.place))
                m_placements[run.place] = {Placement::Kind::Shifted, static_cast<int>(*shift)};
        }
    }
}

/// The program may be built with other values of its macros and constants than those that the placements rest on.
void Layout::requireConstants(NodeId id) {
    if (!m_searched.insert(id).second)
        return;
    const Syntax::Node& node = m_syntax[id];
    const auto isLocal = [&](NodeId part) {
        return m_syntax[part].name && m_syntax.names[*m_syntax[part].name].instance;
    };
    if (node.integer && node.type.isInteger() && node.span && std::ranges::none_of(m_syntax.within(id), isLocal) &&
        (node.instance == m_kernel || node.spelling == Syntax::Spelling::Macro)) {
        const std::string_view text = m_source.textOf(*node.span);
        if (std::ranges::any_of(text, [](unsigned char letter) { return std::isalpha(letter) != 0; }))
            require(*node.integer % m_lanes == 0 && *node.integer != 0
                        ? std::string(text)
                        : fmt::format("({}) != {}", text, *node.integer));
        return;
    }
    for (const NodeId child : node.children)
        requireConstants(child);
    if (node.callee)
        requireConstants(m_syntax.instances[*node.callee].body);
    if (node.kind != Kind::Name || !(node.type.isInteger() || node.type.isPointer()))
        return;
    const Syntax::Name& name = m_syntax.names[*node.name];
    if (name.declaration)
        requireConstants(*name.declaration);
    for (const NodeId use : name.uses)
        if (m_syntax[use].access > Syntax::Access::Read)
            requireConstants(*m_syntax[use].parent);
}

void Layout::require(std::string code) {
    if (std::ranges::count(m_requirements, code) == 0)
        m_requirements.push_back(std::move(code));
}

bool Layout::lastLaneDecides(NodeId test, bool wanted) const {
    const Syntax::Node& node = m_syntax[test];
    if (!m_variation.varies(test))
        return true;
    if (node.kind == Kind::Unary && node.text == "!")
        return lastLaneDecides(test + 1, !wanted);
    if (node.isLogical())
        return lastLaneDecides(node.children[0], wanted) && lastLaneDecides(node.children[1], wanted);
    if (node.kind != Kind::Binary || !(node.text == "<" || node.text == "<=" || node.text == ">" || node.text == ">="))
        return false;
    const bool leftIsLess = (node.text[0] == '<') == wanted;
    const NodeId less = node.children[leftIsLess ? 0 : 1];
    if (m_variation.varies(node.children[leftIsLess ? 1 : 0]) || !m_syntax[less].type.isInteger())
        return false;
    // An unsigned `i - 1 < n` is meant to wrap around.
    const Polynomial index = withoutCounters(valueOf(m_syntax, less));
    const auto neverNegative = [](const Polynomial::Term& term) {
        return term.coefficient > 0 && std::ranges::all_of(term.factors, [](const Atom& factor) {
                   return factor.kind == Atom::Kind::BuiltIn || factor.text == "passes";
               });
    };
    return stepBetweenLanes(index) == 1 && std::ranges::all_of(index.terms(), neverNegative);
}

} // namespace leeway::packing
