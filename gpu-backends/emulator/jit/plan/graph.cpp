#include "gpu-backends/emulator/jit/plan/graph.h"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace leeway::emulator::jit {
namespace {

using enum Primitive;

/// Whether a NaN operand gives a NaN or an answer that is the same for all NaNs.
bool ignoresWhichNan(Primitive primitive, Number operand) {
    constexpr std::array such{Add,   Subtract, Multiply, Divide, Fma,         SquareRoot,    Rint,      Trunc,
                              Floor, Ceil,     Equal,    Less,   LessOrEqual, LessOrGreater, Unordered, ToHalf};
    return isFloat(operand) ? std::ranges::count(such, primitive) > 0 : primitive == FromHalf;
}

} // namespace

std::uint64_t evaluate(Primitive primitive, Number type, Number from, const std::array<std::uint64_t, 3>& operands) {
    const auto [a, b, c] = operands;
    const int width = widthOf(from);
    const bool isLess = signedOf(a, width) < signedOf(b, width);
    const std::uint64_t kept = lowBits(widthOf(type));
    switch (primitive) {
    case FromSigned: return signedOf(a, width) & kept;
    case FromUnsigned: return a & kept;
    case CountOnes: return std::popcount(a);
    case Add: return (a + b) & kept;
    case Subtract: return (a - b) & kept;
    case Multiply: return (a * b) & kept;
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case ShiftLeft: return (a << b % 64) & kept;
    case ShiftSigned: return (signedOf(a, width) >> b % 64) & kept;
    case ShiftUnsigned: return a >> b % 64;
    case MinSigned: return isLess ? a : b;
    case MaxSigned: return isLess ? b : a;
    case MinUnsigned: return std::min(a, b);
    case MaxUnsigned: return std::max(a, b);
    case Equal: return a == b;
    case Less: return isLess;
    case LessUnsigned: return a < b;
    default: assert(primitive == Pick); return a ? b : c;
    }
}

NodeId Graph::add(const Node& node) {
    const auto next = static_cast<NodeId>(m_nodes.size());
    if (node.role <= Node::Role::Match)
        if (const auto [known, isNew] = m_known.try_emplace(node, next); !isNew)
            return known->second;
    m_nodes.push_back(node);
    return next;
}

NodeId Graph::constant(Number type, std::uint64_t bits) {
    return add({.type = type, .bits = bits & lowBits(widthOf(type))});
}

NodeId Graph::apply(Primitive primitive, Number type, NodeId a, NodeId b, NodeId c) {
    const Node first = m_nodes[a];
    if (primitive == Reinterpret && first.is(Reinterpret))
        return first.operands[0];
    if (primitive == Reinterpret && first.is(Constant))
        return constant(type, first.bits);
    if ((primitive == Negate || primitive == Abs) && first.is(UpToNan)) {
        const NodeId loose = apply(primitive, type, first.operands[0]);
        return apply(UpToNan, type, loose, apply(primitive, type, first.operands[1]));
    }
    Node node{.primitive = primitive, .type = type, .operands = {a, b, c}};
    for (int i = 0; i < arityOf(primitive); ++i) {
        NodeId& operand = node.operands[i];
        if (m_nodes[operand].is(UpToNan) &&
            (ignoresWhichNan(primitive, m_nodes[operand].type) || (primitive == UpToNan && i == 0)))
            operand = m_nodes[operand].operands[0];
        node.varies |= m_nodes[operand].varies;
    }
    if (primitive == Add && !isFloat(type) && a > b)
        std::swap(node.operands[0], node.operands[1]);
    return add(node);
}

std::uint64_t Graph::tableOf(const Offsets& offsets) {
    const std::size_t index = std::ranges::find(m_tables, offsets) - m_tables.begin();
    if (index == m_tables.size())
        m_tables.push_back(offsets);
    return index;
}

void Graph::assume(NodeId condition) {
    add({.role = Node::Role::Assume, .operands = {condition, noNode, noNode}});
}

std::vector<Node> Graph::neededNodes() const {
    const auto meant = [&](NodeId id) {
        while (m_nodes[id].is(UpToNan))
            id = m_nodes[id].operands[1];
        return id;
    };
    std::vector<bool> isNeeded(m_nodes.size());
    for (std::size_t id = m_nodes.size(); id-- > 0;) {
        if (m_nodes[id].role >= Node::Role::Assume)
            isNeeded[id] = true;
        for (const NodeId operand : m_nodes[id].operands)
            if (isNeeded[id] && operand != noNode)
                isNeeded[meant(operand)] = true;
    }
    std::vector<Node> needed;
    std::vector<NodeId> renumbered(m_nodes.size());
    for (std::size_t id = 0; id < m_nodes.size(); ++id) {
        if (!isNeeded[id])
            continue;
        renumbered[id] = static_cast<NodeId>(needed.size());
        for (NodeId& operand : needed.emplace_back(m_nodes[id]).operands)
            operand = operand == noNode ? noNode : renumbered[meant(operand)];
    }
    for (Node& node : needed | std::views::reverse) {
        node.isInLoop = node.varies && (node.isInLoop || node.role >= Node::Role::Store);
        for (const NodeId operand : node.operands)
            if (node.isInLoop && operand != noNode)
                needed[operand].isInLoop = true;
    }
    return needed;
}

} // namespace leeway::emulator::jit
