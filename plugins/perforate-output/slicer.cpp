#include "plugins/perforate-output/slicer.h"

#include <algorithm>

namespace leeway::perforating {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;

/// Whether a statement gives a name a value that owes nothing to its old one.
bool resets(const Syntax& syntax, NodeId statement, NameId name) {
    const Syntax::Node& node = syntax[statement];
    const auto names = [&](NodeId id) { return syntax[id].name == name; };
    if (node.kind == Kind::Declarations)
        return std::ranges::any_of(node.children, names);
    return node.kind == Kind::Assign && node.text == "=" && names(statement + 1) &&
           std::ranges::none_of(syntax.within(node.children[1]), names);
}

bool isSpelledOut(const Syntax::Node& node) {
    return node.kind == Kind::Empty || (node.outer && node.spelling != Syntax::Spelling::Argument);
}

} // namespace

Slicer::Slicer(const Writer& writer) : m_syntax(writer.syntax()), m_body(writer.body()) {
    for (const Store& store : writer.stores)
        m_stores.insert(store.statement);
    m_effects = effectsOf(m_syntax, m_body, m_stores);
    for (const NodeId id : m_syntax.within(m_body)) {
        const Syntax::Node& node = m_syntax[id];
        if (node.kind == Kind::Jump && node.text == "goto")
            decline(m_syntax, id, "the kernel has a goto");
        if (node.kind == Kind::Lambda) {
            const Effects inside = effectsOf(m_syntax, id, {});
            if (inside.acts() || std::ranges::any_of(inside.locals, [&](NameId name) {
                    return !m_syntax.holds(id, m_syntax.names[name].declaration.value_or(0));
                }))
                decline(m_syntax, id, "a lambda in the kernel changes things outside itself");
        }
        if (node.kind == Kind::BuiltIn && node.span && writer.source->textOf(*node.span).starts_with("::"))
            m_effects.knowsRealThread = true;
        if (node.kind == Kind::Lambda || (node.kind == Kind::Assign && node.type.isPointer()) ||
            (node.kind == Kind::Declare && (node.type.isPointer() || m_syntax.names[*node.name].isReference)))
            for (const NodeId part : m_syntax.within(id))
                if (m_syntax[part].kind == Kind::Name &&
                    (m_syntax[part].access != Access::Read || node.kind == Kind::Lambda))
                    m_aliased.insert(*m_syntax[part].name);
        if (node.kind != Kind::Jump && node.kind != Kind::Return)
            continue;
        NodeId owner = id;
        for (Kind kind = node.kind; owner != m_body && kind != Kind::Lambda; kind = m_syntax[owner].kind) {
            if (node.kind == Kind::Jump && (kind == Kind::Loop || (kind == Kind::Switch && node.text == "break")))
                break;
            owner = *m_syntax[owner].parent;
        }
        m_jumps[id] = owner;
    }
    addUnits(m_body);
    for (const NodeId store : m_stores)
        if (!m_units.contains(store))
            decline(m_syntax, store, "a macro writes the statements around the store");
}

void Slicer::addUnits(NodeId statement) {
    const Syntax::Node& node = m_syntax[statement];
    const std::size_t header = node.kind == Kind::If ? 1 : node.kind == Kind::Loop ? 3 : 0;
    const auto inner = std::span(node.children).subspan(header);
    if ((header == 0 && node.kind != Kind::Block) || node.text == "range" ||
        !std::ranges::all_of(inner, [&](NodeId id) { return isSpelledOut(m_syntax[id]); }))
        return void(m_units[statement] = effectsOf(m_syntax, statement, m_stores));
    for (const NodeId part : std::span(node.children).first(header))
        m_units[part] = effectsOf(m_syntax, part, m_stores);
    for (const NodeId part : inner)
        addUnits(part);
}

std::pair<NodeId, NodeId> Slicer::originsOf(NodeId use) const {
    const NameId name = *m_syntax[use].name;
    for (NodeId inner = use; inner != m_body; inner = *m_syntax[inner].parent) {
        const NodeId outer = *m_syntax[inner].parent;
        const Syntax::Node& node = m_syntax[outer];
        if (m_aliased.contains(name)) {
            // It may be read through its alias anywhere in its scope.
            if (node.kind == Kind::Block && m_syntax.holds(outer, m_syntax.names[name].declaration.value_or(0)))
                return {outer, node.end};
        } else if (node.kind == Kind::Loop && inner != node.children[0] && resets(m_syntax, node.children[0], name)) {
            return {outer, node.end};
        } else if (node.kind == Kind::Block && unitOf(use) >= inner) {
            for (const NodeId earlier : node.children | std::views::reverse)
                if (earlier < inner && resets(m_syntax, earlier, name))
                    return {earlier, m_syntax[inner].end};
        }
    }
    return {m_body, m_syntax[m_body].end};
}

std::vector<NodeId> Slicer::settersOf(NodeId use) const {
    std::vector<NodeId> setters;
    const auto [first, end] = originsOf(use);
    for (auto unit = m_units.lower_bound(first); unit != m_units.lower_bound(end); ++unit)
        if (m_syntax[use].access != Access::Write && unit->second.locals.contains(*m_syntax[use].name))
            setters.push_back(unit->first);
    return setters;
}

bool Slicer::mayBypass(NodeId jump, NodeId statement) const {
    const NodeId owner = m_jumps.at(jump);
    if (!m_syntax.holds(owner, statement) || m_syntax.holds(unitOf(jump), owner))
        return false;
    if (m_syntax[jump].text == "continue")
        return jump < statement;
    for (NodeId outer = jump; outer != owner;)
        if (outer = *m_syntax[outer].parent; m_syntax[outer].kind == Kind::Loop && m_syntax.holds(outer, statement))
            return true;
    return jump < statement;
}

void Slicer::add(NodeId unit, Slice& slice) const {
    if (!slice.insert(unit).second)
        return;
    addControl(unit, slice);
    for (const NodeId id : m_syntax.within(unit)) {
        if (m_syntax[id].kind != Kind::Name)
            continue;
        for (const NodeId setter : settersOf(id))
            add(setter, slice);
        if (const auto declared = m_syntax.names[*m_syntax[id].name].declaration;
            m_syntax.holds(m_body, declared.value_or(m_body)) && declared)
            add(unitOf(*declared), slice);
    }
}

void Slicer::addControl(NodeId statement, Slice& slice) const {
    for (auto outer = m_syntax[statement].parent; outer; outer = m_syntax[*outer].parent)
        if (const Syntax::Node& node = m_syntax[*outer]; node.kind != Kind::Block)
            for (const NodeId part : std::span(node.children).first(node.kind == Kind::If ? 1 : 3))
                add(part, slice);
    for (const auto& [jump, owner] : m_jumps)
        if (mayBypass(jump, statement))
            add(unitOf(jump), slice);
}

bool Slicer::hasPart(const Slice& slice, NodeId statement) const {
    return slice.lower_bound(statement) != slice.lower_bound(m_syntax[statement].end);
}

std::vector<NodeId> Slicer::carriedOutOf(NodeId statement) const {
    std::vector<NodeId> carried;
    for (const NodeId id : m_syntax.within(m_body))
        if (m_syntax[id].kind == Kind::Name && !m_syntax.holds(statement, originsOf(id).first))
            std::ranges::copy_if(settersOf(id), std::back_inserter(carried),
                                 [&](NodeId setter) { return m_syntax.holds(statement, setter); });
    return carried;
}

std::vector<NodeId> Slicer::jumpsOutOf(NodeId statement) const {
    std::vector<NodeId> jumps;
    for (const auto& [jump, owner] : m_jumps)
        if (m_syntax.holds(statement, jump) && !m_syntax.holds(statement, owner))
            jumps.push_back(jump);
    return jumps;
}

} // namespace leeway::perforating
