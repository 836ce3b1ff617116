#include "plugins/perforate-output/fill_body.h"

#include <algorithm>

namespace leeway::perforating {

namespace {

using Kind = Syntax::Kind;

class StoreVisitor {
public:
    StoreVisitor(const Writer& writer, const Slicer& slicer, const std::function<Lines(const Place&)>& visit)
        : m_writer(writer), m_syntax(writer.syntax()), m_slicer(slicer), m_visit(visit) {}

    Lines render() {
        findRuns(m_writer.body());
        for (const auto& [first, run] : m_runs)
            m_slicer.addControl(first, m_needed);
        for (const NodeId unit : m_needed)
            check(unit);
        return inside(m_writer.body());
    }

private:
    /// Statements that surely store some places, whichever way their branches go.
    struct Run {
        NodeId end = 0;
        std::vector<Place> places;
    };

    /// Whether a statement may do these before it has stored a place.
    struct Misses {
        bool byEnding = true;
        bool byJumping = false;
    };

    [[nodiscard]] std::vector<Place> placesIn(NodeId first, NodeId end) const {
        std::vector<Place> places;
        for (const Store& store : m_writer.stores)
            if (first <= store.statement && store.statement < end && std::ranges::count(places, store.place) == 0)
                places.push_back(store.place);
        return places;
    }

    [[nodiscard]] bool holdsStore(NodeId id) const { return !placesIn(id, m_syntax[id].end).empty(); }

    [[nodiscard]] Misses missesOf(std::span<const NodeId> statements, const Place& place) const {
        Misses all;
        for (const NodeId id : statements) {
            const Misses own = missesOf(id, place);
            all = {own.byEnding, all.byJumping || own.byJumping};
            if (!all.byEnding)
                break;
        }
        return all;
    }

    [[nodiscard]] Misses missesOf(NodeId id, const Place& place) const {
        const Syntax::Node& node = m_syntax[id];
        if (node.kind == Kind::Block)
            return missesOf(node.children, place);
        if (node.kind == Kind::If) {
            const Misses one = missesOf(node.children[1], place);
            const Misses other = missesOf(node.children[2], place);
            return {one.byEnding || other.byEnding, one.byJumping || other.byJumping};
        }
        if (node.kind == Kind::Assign)
            return {.byEnding = placesIn(id, node.end) != std::vector{place}};
        return {node.kind != Kind::Return && node.kind != Kind::Jump, !m_slicer.jumpsOutOf(id).empty()};
    }

    /// Whether a jump out of some of a statement's children passes no other store, and changes no loop.
    [[nodiscard]] bool onlyEnds(NodeId jump, NodeId holder) const {
        if (holder == m_writer.body())
            return true;
        return m_syntax[jump].text == "continue" && m_syntax[*m_syntax[holder].parent].text == "for";
    }

    void findRuns(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        std::vector<NodeId> statements = node.kind == Kind::Block ? node.children : std::vector{id};
        const auto stores = [&](NodeId one) { return holdsStore(one); };
        statements.erase(statements.begin(), std::ranges::find_if(statements, stores));
        while (!statements.empty() && !stores(statements.back()))
            statements.pop_back();
        if (statements.empty())
            return;
        const Run run{m_syntax[statements.back()].end, placesIn(id, node.end)};
        bool isSure = std::ranges::all_of(run.places, [&](const Place& place) {
            const Misses misses = missesOf(statements, place);
            return !misses.byEnding && !misses.byJumping;
        });
        for (const NodeId statement : statements)
            for (const NodeId jump : m_slicer.jumpsOutOf(statement))
                isSure = isSure && node.kind == Kind::Block && onlyEnds(jump, id);
        if (isSure)
            m_runs[statements.front()] = run;
        else
            for (const NodeId child : node.children)
                findRuns(child);
    }

    [[nodiscard]] bool isInRun(NodeId id) const {
        const auto next = m_runs.upper_bound(id);
        return next != m_runs.begin() && id < std::prev(next)->second.end;
    }

    void check(NodeId unit) const {
        const Effects& effects = m_slicer.units().at(unit);
        const bool readsOutput = m_writer.reads.lower_bound(unit) != m_writer.reads.lower_bound(m_syntax[unit].end);
        if (effects.acts() || effects.readsShared || readsOutput || isInRun(unit) ||
            (readsPointer(unit) && m_slicer.effects().reachesOut))
            decline(m_syntax, unit,
                    "whether an element is stored depends on the kernel's own work, so the elements to fill in cannot "
                    "be told without it");
        for (const Store& store : m_writer.stores)
            if (effects.locals.contains(store.place.base))
                decline(m_syntax, unit, "the kernel moves its pointer, and then tests it");
    }

    [[nodiscard]] bool readsPointer(NodeId unit) const {
        return m_slicer.units().at(unit).readsMemory &&
               std::ranges::any_of(m_syntax.within(unit), [&](NodeId id) { return m_syntax[id].type.isPointer(); });
    }

    [[nodiscard]] std::string textOf(NodeId id, std::optional<Span> span) const {
        if (!span)
            decline(m_syntax, id, "a macro writes part of what decides whether an element is stored");
        std::string text(m_writer.source->textOf(*span));
        std::erase(text, '\r');
        return text;
    }

    /// The text of an `if` or a loop up to the statement that it governs.
    [[nodiscard]] std::string headerOf(NodeId id, NodeId governed) const {
        const Syntax::Node& node = m_syntax[id];
        if (node.text == "do")
            return "do";
        if (node.kind == Kind::If && m_syntax[id + 1].outer && node.spelling == Syntax::Spelling::Plain)
            return "if (" + textOf(id, m_syntax[id + 1].outer) + ")";
        std::optional<Span> span = node.outer;
        if (span)
            span->end = m_syntax[governed].outer.value_or(span->finish()).begin;
        std::string text = textOf(id, span);
        // A comment or a pragma may follow the header.
        for (const char* start : {"//", "#"})
            if (const std::size_t at = text.find(start);
                at != std::string::npos && text.rfind(')', at) != std::string::npos &&
                std::ranges::count(text.substr(0, at), '(') == std::ranges::count(text.substr(0, at), ')'))
                text.resize(at);
        return text.substr(0, text.find_last_not_of(" \t\n") + 1);
    }

    [[nodiscard]] Lines inside(NodeId id) const {
        if (m_syntax[id].kind != Kind::Block || m_slicer.units().contains(id))
            return statement(id);
        Lines lines;
        for (const NodeId child : m_syntax[id].children)
            lines += statement(child);
        return lines;
    }

    /// Whether a loop stores the same places on every iteration, as one that sums in memory does.
    [[nodiscard]] bool repeatsItself(NodeId loop) const {
        const NodeId body = m_syntax[loop].children[3];
        const auto run = m_runs.lower_bound(body);
        const std::vector<Place> places = placesIn(body, m_syntax[body].end);
        const auto moves = [&](const Atom& atom) { return atom.kind == Atom::Kind::Counter && atom.node >= loop; };
        return run != m_runs.end() && run->second.places == places && !m_slicer.hasPart(m_needed, body) &&
               m_syntax.holds(body, run->first) && m_syntax[loop + 1].kind == Kind::Declarations &&
               std::ranges::none_of(places, [&](const Place& place) { return place.index.mentions(moves); });
    }

    [[nodiscard]] Lines statement(NodeId id) const {
        const Syntax::Node& node = m_syntax[id];
        Lines lines;
        if (const auto run = m_runs.find(id); run != m_runs.end())
            for (const Place& place : run->second.places)
                lines += m_visit(place);
        if (isInRun(id) || node.kind == Kind::Empty)
            return lines;
        // A typedef or a using has no parts.
        if (m_needed.contains(id) || (node.kind == Kind::Declarations && node.children.empty()))
            return {textOf(id, node.outer)};
        if (!m_slicer.hasPart(m_needed, id) && !holdsStore(id))
            return {};
        if (node.kind == Kind::Block)
            return ((lines = {"{"}) += indented(inside(id))) += {"}"};
        const NodeId governed = node.children[node.kind == Kind::If ? 1 : 3];
        lines = {headerOf(id, governed) + " {"};
        lines += indented(inside(governed));
        if (node.kind == Kind::Loop && repeatsItself(id))
            lines += indented({"break;"});
        if (const Lines other = node.kind == Kind::If ? inside(node.children[2]) : Lines(); !other.empty())
            (lines += {"} else {"}) += indented(other);
        return lines += {node.text == "do" ? "} while (" + textOf(id, m_syntax[node.children[1]].outer) + ");" : "}"};
    }

    const Writer& m_writer;
    const Syntax& m_syntax;
    const Slicer& m_slicer;
    const std::function<Lines(const Place&)>& m_visit;
    std::map<NodeId, Run> m_runs; ///< By their first statements.
    Slice m_needed;
};

} // namespace

Lines indented(Lines lines) {
    for (std::string& line : lines)
        line.insert(0, "    ");
    return lines;
}

Lines& operator+=(Lines& lines, const Lines& more) {
    lines.insert(lines.end(), more.begin(), more.end());
    return lines;
}

Lines visitStores(const Writer& writer, const Slicer& slicer, const std::function<Lines(const Place&)>& visit) {
    return StoreVisitor(writer, slicer, visit).render();
}

} // namespace leeway::perforating
