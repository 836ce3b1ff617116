#include "gpu-backends/emulator/jit/plan/algebra.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

using enum Primitive;

/// A root and offsets that are both below this add up without overflow.
constexpr std::int64_t small = 1 << 30;

template <typename Change>
Offsets eachOf(const Value& value, Change change) {
    Offsets offsets{};
    for (int lane = 0; lane < warpSize; ++lane)
        offsets[lane] = change(value.offsets[lane], lane) & lowBits(widthOf(value.type));
    return offsets;
}

std::ranges::minmax_result<std::int64_t> extremesOf(const Value& value) {
    const auto asSigned = [&](std::uint64_t offset) { return signedOf(offset, widthOf(value.type)); };
    const auto [least, most] = std::ranges::minmax(value.offsets, {}, asSigned);
    return {asSigned(least), asSigned(most)};
}

/// What the offsets have above their lowest bits, if that is the same in all lanes. No carry then reaches the root.
std::optional<std::uint64_t> upperPartOf(const Value& value, int lowest) {
    const Offsets upper = eachOf(value, [&](std::uint64_t offset, int) { return offset & ~lowBits(lowest); });
    return isUniform(upper) ? std::optional(upper[0]) : std::nullopt;
}

bool isCommutative(Primitive primitive) {
    return primitive == Add || primitive == Multiply || (primitive >= And && primitive <= Xor) ||
           (primitive >= MinSigned && primitive <= MaxUnsigned);
}

/// Whether a second operand leaves the first as it is.
bool isNeutral(Primitive primitive, const Value& value) {
    if (!value.isConstant())
        return false;
    const std::uint64_t bits = value.offsets[0];
    if (primitive == And || primitive == Multiply)
        return bits == (primitive == And ? lowBits(widthOf(value.type)) : 1);
    return bits == 0 && (primitive == Add || primitive == Subtract || (primitive >= Or && primitive <= ShiftUnsigned));
}

} // namespace

Value Value::known(Number type, const Offsets& offsets) {
    return {.type = type, .zeros = widthOf(type), .offsets = offsets};
}

Value Value::known(Number type, std::uint64_t bits) {
    Offsets offsets{};
    offsets.fill(bits);
    return known(type, offsets);
}

Value Algebra::valueOf(NodeId node) const {
    const Node& own = m_graph[node];
    return own.is(Constant) && !isFloat(own.type) ? Value::known(own.type, own.bits)
                                                  : Value{own.type, node, own.varies};
}

NodeId Algebra::rootPlus(const Value& value, std::uint64_t addend) {
    if (addend == 0 && !value.isKnown())
        return value.node;
    const NodeId constant = m_graph.constant(value.type, addend);
    return value.isKnown() ? constant : m_graph.apply(Add, value.type, value.node, constant);
}

NodeId Algebra::lanesOf(const Value& value) {
    if (value.varies)
        return value.node;
    if (value.isUniform())
        return firstLaneOf(value);
    const auto table = [&](Number type, const Offsets& offsets) {
        return m_graph.add({.role = Node::Role::Table, .type = type, .varies = true, .bits = m_graph.tableOf(offsets)});
    };
    if (value.type == Number::Bool) {
        const NodeId words = table(Number::I32, value.offsets);
        return m_graph.apply(Equal, Number::Bool, words, m_graph.constant(Number::I32, 1));
    }
    if (value.isKnown())
        return table(value.type, value.offsets);
    const NodeId first = firstLaneOf(value);
    const Offsets steps = eachOf(value, [&](std::uint64_t offset, int) { return offset - value.offsets[0]; });
    return m_graph.apply(Add, value.type, first, table(value.type, steps));
}

Value Algebra::apply(const Formula& formula, std::span<const Value* const> inputs) {
    std::vector<Value> values;
    values.reserve(formula.nodes.size());
    for (const Formula::Node& node : formula.nodes) {
        Operands operands{};
        for (int i = 0; i < arityOf(node.primitive); ++i)
            operands[i] = &values[node.operands[i]];
        if (node.primitive == Constant)
            values.push_back(valueOf(m_graph.constant(node.type, node.bits)));
        else if (node.primitive != Input)
            values.push_back(apply(node.primitive, node.type, operands));
        else if (isFloat(node.type))
            values.push_back(apply(Reinterpret, node.type, {inputs[node.bits]}));
        else
            values.push_back(*inputs[node.bits]);
    }
    const Value& result = values[formula.result];
    if (!isFloat(result.type))
        return result;
    return apply(Reinterpret, result.type == Number::F64 ? Number::I64 : Number::I32, {&result});
}

Value Algebra::apply(Primitive primitive, Number type, const Operands& operands) {
    const auto all = std::span(operands).first(arityOf(primitive));
    if (primitive == Pick && all[0]->isConstant())
        return *all[all[0]->offsets[0] ? 1 : 2];
    if (!isFloat(type) && std::ranges::all_of(all, &Value::isKnown)) {
        Value result = Value::known(type, 0);
        for (int lane = 0; lane < warpSize; ++lane) {
            std::array<std::uint64_t, 3> bits{};
            std::ranges::transform(all, bits.begin(), [&](const Value* operand) { return operand->offsets[lane]; });
            result.offsets[lane] = evaluate(primitive, type, all[0]->type, bits);
        }
        return result;
    }
    if (!isFloat(type) && !isFloat(all[0]->type))
        if (const std::optional<Value> kept = keepPattern(primitive, type, operands))
            return *kept;
    std::array nodes{noNode, noNode, noNode};
    std::ranges::transform(all, nodes.begin(), [&](const Value* operand) { return lanesOf(*operand); });
    return valueOf(m_graph.apply(primitive, type, nodes[0], nodes[1], nodes[2]));
}

std::optional<Value> Algebra::keepPattern(Primitive primitive, Number type, const Operands& operands) {
    auto [a, b, c] = operands;
    if (isCommutative(primitive) && (a->isConstant() || (a->isUniform() && !b->isUniform())))
        std::swap(a, b);
    if (b && isNeutral(primitive, *b))
        return *a;
    if (type == Number::Bool || a->varies || (b && b->varies) || (c && c->varies))
        return std::nullopt;
    const std::optional<std::uint64_t> constant = b && b->isConstant() ? std::optional(b->offsets[0]) : std::nullopt;
    switch (primitive) {
    case Add: return sum(*a, *b);
    case Subtract: return sum(*a, scaled(*b, UINT64_MAX));
    case Multiply: return constant ? std::optional(scaled(*a, *constant)) : std::nullopt;
    case ShiftLeft: return constant ? std::optional(scaled(*a, std::uint64_t{1} << *constant % 64)) : std::nullopt;
    case And:
    case Or:
    case Xor: return bitwise(primitive, *a, *b);
    case ShiftSigned:
    case ShiftUnsigned:
        return constant ? shiftedRight(primitive, *a, static_cast<int>(*constant % widthOf(type))) : std::nullopt;
    case FromSigned:
    case FromUnsigned: return converted(primitive, type, *a);
    case MinSigned:
    case MinUnsigned:
    case MaxSigned:
    case MaxUnsigned: return clamped(primitive, *a, *b);
    case Pick: return picked(*a, *b, *c);
    default: return std::nullopt;
    }
}

Value Algebra::sum(const Value& a, const Value& b) {
    return {.type = a.type,
            .node = a.isKnown()   ? b.node
                    : b.isKnown() ? a.node
                                  : m_graph.apply(Add, a.type, a.node, b.node),
            .zeros = std::min(a.zeros, b.zeros),
            .offsets = eachOf(a, [&](std::uint64_t offset, int lane) { return offset + b.offsets[lane]; })};
}

Value Algebra::scaled(Value value, std::uint64_t factor) {
    value.offsets = eachOf(value, [&](std::uint64_t offset, int) { return offset * factor; });
    value.zeros += std::countr_zero(factor);
    if (value.zeros >= widthOf(value.type))
        return Value::known(value.type, value.offsets);
    value.node = m_graph.apply(Multiply, value.type, value.node, m_graph.constant(value.type, factor));
    return value;
}

std::optional<Value> Algebra::bitwise(Primitive primitive, const Value& a, const Value& b) {
    const int zeros = std::min(a.zeros, b.zeros);
    const Offsets offsets = eachOf(a, [&](std::uint64_t offset, int lane) {
        return evaluate(primitive, a.type, a.type, {offset, b.offsets[lane]});
    });
    const std::optional<std::uint64_t> upperA = upperPartOf(a, zeros);
    const std::optional<std::uint64_t> upperB = upperPartOf(b, zeros);
    if (b.isKnown() && upperB == (primitive == And ? lowBits(widthOf(a.type)) & ~lowBits(zeros) : 0))
        return Value{a.type, a.node, false, zeros, offsets};
    if (b.isKnown() && upperB == 0 && primitive == And)
        return Value::known(a.type, offsets);
    if (!upperA || !upperB)
        return std::nullopt;
    const NodeId left = rootPlus(a, *upperA);
    return Value{a.type, m_graph.apply(primitive, a.type, left, rootPlus(b, *upperB)), false, zeros,
                 eachOf(a, [&](std::uint64_t, int lane) { return offsets[lane] & lowBits(zeros); })};
}

std::optional<Value> Algebra::shiftedRight(Primitive primitive, const Value& value, int count) {
    const int zeros = std::max(value.zeros - count, 0);
    const auto shifted = [&](Primitive how, NodeId node) {
        return m_graph.apply(how, value.type, node, m_graph.constant(value.type, count));
    };
    // A signed division by a power of two starts from the sign.
    if (count == 31 && assumeSmall(value, true))
        return Value::known(value.type, 0);
    if (const std::optional<std::uint64_t> upper = upperPartOf(value, value.zeros))
        return Value{
            value.type, shifted(primitive, rootPlus(value, *upper)), false, zeros,
            eachOf(value, [&](std::uint64_t offset, int) { return (offset & lowBits(value.zeros)) >> count; })};
    if (value.zeros < count || !assumeSmall(value, primitive == ShiftUnsigned))
        return std::nullopt;
    return Value{value.type, shifted(ShiftSigned, value.node), false, zeros,
                 eachOf(value, [&](std::uint64_t offset, int) { return signedOf(offset, 32) >> count; })};
}

std::optional<Value> Algebra::converted(Primitive primitive, Number type, const Value& value) {
    if (value.type == Number::Bool)
        return std::nullopt;
    Value result{type, noNode, false, value.zeros, value.offsets};
    if (type == Number::I32) {
        result.offsets = eachOf(result, [](std::uint64_t offset, int) { return offset; });
        if (value.zeros >= 32)
            return Value::known(type, result.offsets);
        result.node = m_graph.apply(FromUnsigned, type, value.node);
    } else if (assumeSmall(value, primitive == FromUnsigned, m_trust == Trust::Habits && value.offsets[0] != 0)) {
        result.offsets = eachOf(result, [](std::uint64_t offset, int) { return signedOf(offset, 32); });
        result.node = m_graph.apply(FromSigned, type, value.node);
    } else if (const std::optional<std::uint64_t> upper = upperPartOf(value, value.zeros)) {
        result.offsets = eachOf(result, [&](std::uint64_t offset, int) { return offset - *upper; });
        result.node = m_graph.apply(primitive, type, rootPlus(value, *upper));
    } else {
        return std::nullopt;
    }
    return result;
}

std::optional<Value> Algebra::clamped(Primitive primitive, const Value& index, const Value& bound) {
    const bool isSigned = primitive == MinSigned || primitive == MaxSigned;
    if (m_trust < Trust::Habits || !bound.isUniform() || !assumeSmall(index, !isSigned))
        return std::nullopt;
    const bool isMin = primitive == MinSigned || primitive == MinUnsigned;
    const auto [least, most] = extremesOf(index);
    const NodeId nearest = rootPlus(index, isMin ? most : least);
    const NodeId limit = firstLaneOf(bound);
    const NodeId isCut =
        m_graph.apply(isSigned ? Less : LessUnsigned, Number::Bool, isMin ? limit : nearest, isMin ? nearest : limit);
    m_graph.assume(m_graph.apply(Xor, Number::Bool, isCut, m_graph.constant(Number::Bool, 1)));
    return index;
}

std::optional<Value> Algebra::picked(const Value& condition, const Value& a, const Value& b) {
    const auto patternOf = [](const Value& value) { return Pattern{widthOf(value.type), value.zeros, value.offsets}; };
    const std::optional<Pattern> both = join(patternOf(a), patternOf(b));
    if (!condition.isUniform() || !both)
        return std::nullopt;
    if (both->zeros == both->width)
        return a;
    const auto rootOf = [&](const Value& value) { return rootPlus(value, value.offsets[0] - both->offsets[0]); };
    const NodeId ifTrue = rootOf(a);
    return Value{a.type, m_graph.apply(Pick, a.type, condition.node, ifTrue, rootOf(b)), false, both->zeros,
                 both->offsets};
}

Value Algebra::assumeDistances(NodeId node, const Offsets& distances) {
    const Node own = m_graph[node];
    const auto [a, b, c] = own.operands;
    if (own.is(Add) && m_graph[a].varies != m_graph[b].varies)
        return sum(assumeDistances(m_graph[a].varies ? a : b, distances), valueOf(m_graph[a].varies ? b : a));
    if ((own.is(ShiftLeft) || own.is(Multiply)) && m_graph[b].is(Constant)) {
        const std::int64_t factor =
            signedOf(own.is(Multiply) ? m_graph[b].bits : std::uint64_t{1} << m_graph[b].bits % 64, widthOf(own.type));
        Offsets parts{};
        bool divides = factor > 0;
        for (int lane = 0; divides && lane < warpSize; ++lane) {
            parts[lane] = static_cast<std::int64_t>(distances[lane]) / factor;
            divides = parts[lane] * factor == distances[lane];
        }
        if (divides)
            return scaled(assumeDistances(a, parts), factor);
    }
    if ((own.is(FromSigned) || own.is(FromUnsigned)) && m_graph[a].type == Number::I32) {
        const Value narrow = assumeDistances(a, distances);
        if (const Value wide = apply(own.primitive, own.type, {&narrow}); !wide.varies)
            return wide;
    }
    Value pattern{.type = own.type, .offsets = distances};
    pattern.offsets = eachOf(pattern, [](std::uint64_t offset, int) { return offset; });
    pattern.node = m_graph.add({.role = Node::Role::Match,
                                .type = own.type,
                                .operands = {node, noNode, noNode},
                                .bits = m_graph.tableOf(pattern.offsets)});
    return pattern;
}

Value Algebra::assumeGap(const Value& value, const Value& other, std::uint64_t gap) {
    if (value.type != other.type || value.node == other.node || std::abs(signedOf(gap, widthOf(value.type))) >= small)
        return value;
    const std::uint64_t first = other.offsets[0] + gap;
    const NodeId expected = rootPlus(other, first);
    m_graph.assume(m_graph.apply(Equal, Number::Bool, firstLaneOf(value), expected));
    return {value.type, other.node, false, other.zeros,
            eachOf(value, [&](std::uint64_t offset, int) { return offset - value.offsets[0] + first; })};
}

/// A uniform value needs no assumption to stay a pattern. With one, `i + 1` keeps the root of `i`, so that they share a
/// span.
bool Algebra::assumeSmall(const Value& value, bool andNotNegative, bool evenIfUniform) {
    const auto [least, most] = extremesOf(value);
    if (m_trust < Trust::Ranges || value.type != Number::I32 || value.isKnown() || (least == most && !evenIfUniform) ||
        least <= -small || most >= small)
        return false;
    const std::int64_t lowest = andNotNegative ? -least : -small;
    const NodeId above = rootPlus(value, -lowest);
    m_graph.assume(m_graph.apply(LessUnsigned, Number::Bool, above, m_graph.constant(Number::I32, small - lowest)));
    return true;
}

} // namespace leeway::emulator::jit
