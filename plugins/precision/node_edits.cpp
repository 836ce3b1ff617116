#include "plugins/precision/node_edits.h"

#include "core/source/arithmetic.h"

#include <algorithm>
#include <set>
#include <utility>

namespace leeway {

NodeEdits::NodeEdits(FunctionId function, const SourceModel& source)
    : m_function(function), m_source(source), m_syntax(*source.syntax) {}

bool NodeEdits::hasText(NodeId id) const {
    const Syntax::Node& node = m_syntax[id];
    const Function& function = m_source.functions[m_function];
    // A default argument is spelled in another function.
    return node.span && node.where.file == function.where.file && node.where.line >= function.where.line &&
           node.where.line <= function.lastLine;
}

bool NodeEdits::canWrap(NodeId id) const {
    return hasText(id) && restraintOf(id) < Restraint::Sealed && !isFrozen(id);
}

Restraint NodeEdits::restraintOf(NodeId id) const {
    const auto found = m_syntax[id].span ? m_restraints.find(*m_syntax[id].span) : m_restraints.end();
    return found == m_restraints.end() ? Restraint::None : found->second;
}

bool NodeEdits::isFrozen(NodeId id) const {
    for (std::optional<NodeId> outer = id; outer; outer = m_syntax[*outer].parent)
        if (restraintOf(*outer) == Restraint::Frozen)
            return true;
    return false;
}

void NodeEdits::wrap(NodeId id, const std::string& function) {
    Change& change = m_changes[id];
    const bool hasComma = m_syntax[id].text == "," && change.before.empty();
    change.before.insert(0, function + (hasComma ? "((" : "("));
    change.after += hasComma ? "))" : ")";
}

void NodeEdits::replace(NodeId id, Span part, std::string_view text) {
    m_changes[id].part = part;
    m_changes[id].replacement = text;
}

void NodeEdits::sealWithin(NodeId id) {
    for (const NodeId inner : m_syntax.within(id))
        if (m_syntax[inner].span)
            restrain(*m_syntax[inner].span, Restraint::Sealed);
}

bool NodeEdits::settle() {
    std::map<Text, Change> first;
    std::map<Span, Restraint> stricter;
    for (const NodeId body : bodiesOf(m_syntax, m_function)) {
        for (const NodeId id : m_syntax.within(body)) {
            if (m_syntax[id].isImplicit || !hasText(id))
                continue;
            const Change change = m_changes.contains(id) ? m_changes.at(id) : Change();
            if (first.emplace(textOf(id), change).first->second != change && restraintOf(id) != Restraint::Frozen)
                stricter[*m_syntax[id].span] = static_cast<Restraint>(static_cast<int>(restraintOf(id)) + 1);
        }
    }
    // What is inside may differ only because what is around it does, and the other way round: the inside goes first.
    for (const auto& [span, restraint] : stricter)
        if (std::ranges::none_of(stricter,
                                 [&](const auto& other) { return other.first != span && span.contains(other.first); }))
            restrain(span, restraint);
    if (!m_isSettled)
        m_changes.clear();
    return std::exchange(m_isSettled, true);
}

std::vector<Rewrite> NodeEdits::rewrites() const {
    std::vector<Rewrite> rewrites;
    std::set<Text> done;
    for (const auto& [id, change] : m_changes) {
        if (!done.insert(textOf(id)).second)
            continue;
        if (!change.after.empty())
            rewrites.emplace_back(WrapExpression{m_function, *m_syntax[id].span, change.before, change.after});
        if (change.part)
            rewrites.emplace_back(ReplaceName{m_function, *change.part, change.replacement});
    }
    return rewrites;
}

NodeEdits::Text NodeEdits::textOf(NodeId id) const {
    Text text(*m_syntax[id].span, 0);
    for (; m_syntax[id].parent && m_syntax[userOf(m_syntax, id)].span == text.first; id = userOf(m_syntax, id))
        ++text.second;
    return text;
}

void NodeEdits::restrain(Span span, Restraint restraint) {
    if (Restraint& known = m_restraints[span]; known < restraint) {
        known = restraint;
        m_isSettled = false;
    }
}

} // namespace leeway
