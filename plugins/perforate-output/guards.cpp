#include "plugins/perforate-output/guards.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::perforating {

namespace {

using Kind = Syntax::Kind;

std::vector<NodeId> statementsOf(const Syntax& syntax, NodeId body) {
    return syntax[body].kind == Kind::Block ? syntax[body].children : std::vector{body};
}

/// Finds the runs of statements that a skipped element does without.
class GuardPlanner {
public:
    GuardPlanner(const Writer& writer, const Slicer& slicer, NodeId body)
        : m_syntax(writer.syntax()), m_slicer(slicer), m_body(body), m_needed(neededAnyway(writer, slicer, body)) {
        for (std::size_t known = -1; known != m_needed.size();) {
            known = m_needed.size();
            runs.clear();
            std::vector<NodeId> statements = statementsOf(m_syntax, body);
            tail.reset();
            for (; mayLeave() && !statements.empty() && !slicer.hasPart(m_needed, statements.back());
                 statements.pop_back())
                tail = statements.back();
            plan(statements);
        }
    }

    std::vector<std::pair<NodeId, NodeId>> runs; ///< The first and the last statement of each.
    std::optional<NodeId> tail;                  ///< From this statement on, nothing in the body is needed.

    [[nodiscard]] const Slice& needed() const { return m_needed; }

private:
    [[nodiscard]] bool mayLeave() const {
        return !m_syntax[m_body].parent || m_syntax[*m_syntax[m_body].parent].text == "for";
    }

    [[nodiscard]] bool declaresForLater(NodeId statement, NodeId end) const {
        const Syntax::Node& node = m_syntax[statement];
        return node.kind == Kind::Declarations &&
               (node.children.empty() || std::ranges::any_of(node.children, [&](NodeId declare) {
                    const Syntax::Name& name = m_syntax.names[*m_syntax[declare].name];
                    return name.isConst && m_syntax[declare].end > declare + 1 && m_syntax[declare + 1].integer
                               ? true
                               : !name.uses.empty() && name.uses.back() >= end;
                }));
    }

    /// From the end, so that it is known how far a run reaches when a declaration is met.
    void plan(std::span<const NodeId> statements) {
        bool isOpen = false;
        for (const NodeId id : statements | std::views::reverse) {
            const Syntax::Node& node = m_syntax[id];
            if (node.kind == Kind::Empty)
                continue;
            if (m_slicer.hasPart(m_needed, id)) {
                if (!m_slicer.units().contains(id))
                    planInside(node);
                isOpen = false;
            } else if (declaresForLater(id, isOpen ? m_syntax[runs.back().second].end : node.end) || !node.outer) {
                // It runs in any case, so it must not load through an index that a skipped statement should have set.
                for (const auto& [unit, effects] : m_slicer.units())
                    if (m_syntax.holds(id, unit) && (effects.readsMemory || !node.outer))
                        m_slicer.add(unit, m_needed);
                isOpen = false;
            } else if (isOpen) {
                runs.back().first = id;
            } else {
                runs.emplace_back(id, id);
                isOpen = true;
            }
        }
    }

    void planInside(const Syntax::Node& node) {
        if (node.kind == Kind::Block)
            return plan(node.children);
        for (const NodeId part : std::span(node.children).subspan(node.kind == Kind::If ? 1 : 3))
            plan(statementsOf(m_syntax, part));
    }

    const Syntax& m_syntax;
    const Slicer& m_slicer;
    NodeId m_body;
    Slice m_needed;
};

void requireSkippable(const Writer& writer, const Slicer& slicer, const Slice& needed) {
    for (const Store& store : writer.stores)
        if (needed.contains(store.statement))
            decline(
                writer.syntax(), store.statement,
                "the store also does something that cannot be skipped; work its value out in a statement before it");
    for (const NodeId read : writer.reads)
        if (needed.contains(slicer.unitOf(read)))
            decline(writer.syntax(), read, "the kernel reads it for work that cannot be skipped");
}

} // namespace

Span spanOfStatement(const Writer& writer, NodeId statement) {
    const Syntax::Node& node = writer.syntax()[statement];
    if (node.loop && !writer.source->loops[*node.loop].obstacle)
        return writer.source->loops[*node.loop].statement.span;
    if (!node.outer)
        decline(writer.syntax(), statement, "a macro writes the statements around the store");
    return *node.outer;
}

SurroundStatements surround(const Writer& writer, NodeId first, NodeId last, std::vector<Code> before,
                            std::vector<Code> after) {
    const Syntax& syntax = writer.syntax();
    if (syntax[*syntax[first].parent].kind != Kind::Block) {
        before.insert(before.begin(), "{");
        after.emplace_back("}");
    }
    Span span = spanOfStatement(writer, first);
    span.end = spanOfStatement(writer, last).end;
    return {writer.function(), span, std::move(before), std::move(after)};
}

SurroundStatements atStartOf(const Writer& writer, NodeId body, std::vector<Code> lines) {
    const std::vector<NodeId> statements = statementsOf(writer.syntax(), body);
    return surround(writer, statements.front(), statements.back(), std::move(lines));
}

Slice neededAnyway(const Writer& writer, const Slicer& slicer, NodeId body) {
    const Syntax& syntax = writer.syntax();
    Slice needed;
    for (const auto& [unit, effects] : slicer.units())
        if (syntax.holds(body, unit) && effects.acts())
            slicer.add(unit, needed);
    for (const NodeId unit : slicer.carriedOutOf(body))
        slicer.add(unit, needed);
    for (const NodeId jump : slicer.jumpsOutOf(body))
        if (syntax[jump].text != "continue")
            slicer.add(slicer.unitOf(jump), needed);
    return needed;
}

std::vector<Rewrite> guardsFor(const Writer& writer, const Slicer& slicer, NodeId body, const std::string& condition) {
    const GuardPlanner planner(writer, slicer, body);
    requireSkippable(writer, slicer, planner.needed());
    const std::string kept = freshName(*writer.source, "leeway_kept");
    std::vector<Rewrite> rewrites{atStartOf(writer, body, {fmt::format("const bool {} = {};", kept, condition)})};
    for (const auto& [first, last] : planner.runs)
        rewrites.emplace_back(surround(writer, first, last, {fmt::format("if ({}) {{", kept)}, {"}"}));
    if (planner.tail)
        rewrites.emplace_back(
            surround(writer, *planner.tail, *planner.tail,
                     {fmt::format("if (!{}) {};", kept, body == writer.body() ? "return" : "continue")}));
    return rewrites;
}

Rewrite guardFor(const Writer& writer, const Slicer& slicer, const Store& store, const std::string& condition) {
    // Another store may be kept, and be made from what this one leaves.
    Slice needed = neededAnyway(writer, slicer, writer.body());
    for (const NodeId unit : slicer.carriedOutOf(store.statement))
        needed.insert(unit);
    for (const NodeId read : writer.reads)
        if (!writer.syntax().holds(store.statement, read) &&
            std::ranges::count(writer.stores, slicer.unitOf(read), &Store::statement) == 0)
            needed.insert(slicer.unitOf(read));
    requireSkippable(writer, slicer, needed);
    return surround(writer, store.statement, store.statement, {fmt::format("if ({}) {{", condition)}, {"}"});
}

} // namespace leeway::perforating
