#include "core/explore/ranges/sums.h"

#include <algorithm>

namespace leeway::value_flow {

namespace {

using Kind = Syntax::Kind;
using Node = Syntax::Node;

/// How deep definitions and helpers are followed, which also ends a recursion.
constexpr int maxDepth = 5;

/// What an expression makes of a value that it may hold.
enum class Carry { Loses, Keeps, AddsTo };

bool holdsFloats(const Syntax::Type& type) {
    return isFloat(type.scalar) || type.kind == Syntax::Type::Kind::Other;
}

class SumFinder {
public:
    explicit SumFinder(const Syntax& syntax) : m_syntax(syntax) {}

    /// What is found in a helper can make a sum of its call, so this goes round until nothing is new.
    Sums find() {
        for (std::size_t known = SIZE_MAX; known != m_sums.all.size() + m_sums.repeated.size();) {
            known = m_sums.all.size() + m_sums.repeated.size();
            for (NodeId id = 0; id < m_syntax.nodes.size(); ++id)
                if (!m_syntax.instances[m_syntax[id].instance].isOutside)
                    visit(id);
        }
        return std::move(m_sums);
    }

private:
    void visit(NodeId id) {
        const Node& node = m_syntax[id];
        if (node.children.empty() || (node.kind != Kind::Assign && node.kind != Kind::Call))
            return;
        const NodeId first = node.children.front();
        if (node.callee)
            return visitCall(id);
        if (!holdsFloats(m_syntax[first].type))
            return;
        if (node.kind == Kind::Call) {
            if (node.text.starts_with("atomicAdd"))
                note(first, {}, node.where, true);
        } else if (!node.type.isPointer() && (node.text[0] == '+' || node.text[0] == '-')) {
            note(first, {}, node.where, isRepeated(id, first));
        } else if (std::vector<NameId> carriers;
                   node.text == "=" && carryOf(node.children.back(), first, carriers, 0) == Carry::AddsTo) {
            note(first, {}, node.where, isRepeated(id, first));
            for (const NameId parameter : carriers)
                if (isRepeated(id, first))
                    repeatSumsOf(parameter, node.where);
        }
    }

    void visitCall(NodeId id) {
        const Node& call = m_syntax[id];
        const std::vector<NameId> receivers = receiversOf(*call.callee, m_syntax);
        for (std::size_t at = 0; at < std::min(receivers.size(), call.children.size()); ++at)
            if (isAlias(receivers[at], m_syntax))
                for (const auto& [place, where] : sumsOf(receivers[at]))
                    note(call.children[at], place.member, m_sums.repeated.contains(place) ? where : call.where,
                         m_sums.repeated.contains(place) || isRepeated(id, call.children[at]));
    }

    [[nodiscard]] std::map<Place, Location> sumsOf(NameId name) const {
        return {m_sums.all.lower_bound({name}), m_sums.all.lower_bound({name + 1})};
    }

    /// For a parameter through which a running sum passes by value.
    void repeatSumsOf(NameId parameter, const Location& where) {
        const std::map<Place, Location> own = sumsOf(parameter);
        m_sums.repeated.insert(own.begin(), own.end());
        if (own.empty() && !isAlias(parameter, m_syntax))
            m_sums.repeated.emplace(Place{parameter}, where);
    }

    void note(NodeId target, const std::string& member, const Location& where, bool repeats, int depth = 0) {
        for (Place place : placesOf(target, m_syntax)) {
            place.member = place.member.empty() ? member : place.member;
            m_sums.all.emplace(place, where);
            if (repeats)
                m_sums.repeated.emplace(place, where);
            if (const auto value = initialiserOf(place.name);
                value && isAlias(place.name, m_syntax) && depth < maxDepth)
                note(*value, place.member, where, repeats, depth + 1);
        }
    }

    [[nodiscard]] std::optional<NodeId> initialiserOf(NameId name) const {
        const auto declaration = name < m_syntax.names.size() ? m_syntax.names[name].declaration : std::nullopt;
        if (!declaration || m_syntax[*declaration].children.empty())
            return std::nullopt;
        return m_syntax[*declaration].children.front();
    }

    [[nodiscard]] bool isSame(NodeId one, NodeId other) const {
        const Node& a = m_syntax[one];
        const Node& b = m_syntax[other];
        return a.kind == b.kind && a.text == b.text && a.name == b.name && a.integer == b.integer &&
               std::ranges::equal(a.children, b.children, [&](NodeId x, NodeId y) { return isSame(x, y); });
    }

    /// `carriers` gains the parameters that the value passes through.
    Carry carryOf(NodeId id, NodeId value, std::vector<NameId>& carriers, int depth) const {
        const Node& node = m_syntax[id];
        if (isSame(id, value))
            return Carry::Keeps;
        const auto among = [&](auto&& operands, bool adds) {
            Carry most = Carry::Loses;
            for (const NodeId operand : operands)
                most = std::max(most, carryOf(operand, value, carriers, depth));
            return adds && most != Carry::Loses ? Carry::AddsTo : most;
        };
        const auto isNamed = [&](std::initializer_list<std::string_view> stems) {
            return std::ranges::any_of(stems, [&](std::string_view stem) { return node.text.starts_with(stem); });
        };
        if (node.kind == Kind::Cast || node.kind == Kind::Member || node.kind == Kind::List)
            return among(node.children, false);
        if (node.kind == Kind::Conditional)
            return among(node.children | std::views::drop(1), false);
        if (node.kind != Kind::Binary && node.kind != Kind::Call)
            return Carry::Loses;
        if (isNamed({"+", "operator+", "__fadd_", "__dadd_", "__hadd"}))
            return among(node.children, true);
        if (isNamed({"-", "operator-", "__fsub_", "__dsub_"}))
            return among(node.children | std::views::take(1), true);
        if (node.isLibrary && (node.text == "fma" || isNamed({"fmaf", "__fma", "__hfma"})))
            return among(node.children | std::views::drop(2), true);
        if (node.isLibrary && isNamed({"make_"}))
            return among(node.children, false);
        return node.callee && depth < maxDepth ? carryOfCall(node, value, carriers, depth) : Carry::Loses;
    }

    Carry carryOfCall(const Node& call, NodeId value, std::vector<NameId>& carriers, int depth) const {
        const std::vector<NameId> receivers = receiversOf(*call.callee, m_syntax);
        Carry most = Carry::Loses;
        for (std::size_t at = 0; at < std::min(receivers.size(), call.children.size()); ++at) {
            const Carry given = carryOf(call.children[at], value, carriers, depth);
            if (given == Carry::Loses || receivers[at] >= m_syntax.names.size())
                continue;
            const std::vector<NodeId>& uses = m_syntax.names[receivers[at]].uses;
            for (const NodeId id : m_syntax.within(m_syntax.instances[*call.callee].body)) {
                if (m_syntax[id].kind != Kind::Return || m_syntax[id].children.empty() || uses.empty())
                    continue;
                const Carry returned = carryOf(m_syntax[id].children.front(), uses.front(), carriers, depth + 1);
                if (returned == Carry::Loses)
                    continue;
                carriers.push_back(receivers[at]);
                most = std::max({most, given, returned, sumsOf(receivers[at]).empty() ? Carry::Keeps : Carry::AddsTo});
            }
        }
        return most;
    }

    /// Whether some loop around a sum comes back to the same element.
    [[nodiscard]] bool isRepeated(NodeId sum, NodeId target) const {
        for (auto outer = m_syntax[sum].parent; outer; outer = m_syntax[*outer].parent)
            if (m_syntax[*outer].kind == Kind::Loop && m_syntax[*outer].loop && !isFreshIn(*outer, target, sum) &&
                !movesWith(*outer, target, 0))
                return true;
        return false;
    }

    /// Whether each pass of a loop declares the place anew, or gives it a new value before the sum.
    [[nodiscard]] bool isFreshIn(NodeId loop, NodeId target, NodeId sum) const {
        const NodeId body = m_syntax[loop].children.back();
        const auto isDeclared = [&](const Place& place) {
            if (isAlias(place.name, m_syntax))
                return false;
            const std::optional<NodeId> declaration = m_syntax.names[place.name].declaration;
            return declaration && m_syntax.holds(body, *declaration);
        };
        const auto resets = [&](NodeId id) {
            const Node& node = m_syntax[id];
            std::vector<NameId> ignored;
            return node.kind == Kind::Assign && node.text == "=" && node.parent && m_syntax.holds(*node.parent, sum) &&
                   m_syntax[*node.parent].kind == Kind::Block && isSame(node.children.front(), target) &&
                   carryOf(node.children.back(), target, ignored, 0) == Carry::Loses;
        };
        return std::ranges::any_of(placesOf(target, m_syntax), isDeclared) ||
               std::ranges::any_of(std::views::iota(std::min(body, sum), sum), resets);
    }

    /// Whether a place's address is worked out from a loop's counter. One that is loaded may come up again.
    [[nodiscard]] bool movesWith(NodeId loop, NodeId id, int depth) const {
        const Node& node = m_syntax[id];
        if (node.kind == Kind::Subscript && node.type.isInteger())
            return false;
        if (node.kind != Kind::Name || !node.name)
            return std::ranges::any_of(node.children, [&](NodeId child) { return movesWith(loop, child, depth); });
        if (!node.type.isInteger() && !isAlias(*node.name, m_syntax))
            return false;
        std::vector<NodeId> values;
        if (const auto first = initialiserOf(*node.name);
            first && m_syntax.holds(m_syntax[loop].children.back(), *first))
            values.push_back(*first);
        bool steps = false;
        for (const NodeId use : m_syntax.names[*node.name].uses) {
            const Node& parent = m_syntax[*m_syntax[use].parent];
            if (parent.kind != Kind::Assign || parent.children.front() != use || !m_syntax.holds(loop, use) ||
                m_syntax.holds(m_syntax[loop].children.front(), use) || holdsFloatValue(parent))
                continue;
            if (parent.text == "=" && !m_syntax.holds(m_syntax[loop].children[2], use))
                values.push_back(parent.children.back());
            else
                steps = true;
        }
        return values.empty()
                   ? steps
                   : depth < maxDepth &&
                         std::ranges::any_of(values, [&](NodeId value) { return movesWith(loop, value, depth + 1); });
    }

    /// An assignment to a reference changes what it refers to, and does not move it.
    static bool holdsFloatValue(const Node& assignment) {
        return !assignment.type.isInteger() && !assignment.type.isPointer();
    }

    const Syntax& m_syntax;
    Sums m_sums;
};

} // namespace

Sums findSums(const Syntax& syntax) {
    return SumFinder(syntax).find();
}

} // namespace leeway::value_flow
