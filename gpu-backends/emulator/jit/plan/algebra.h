#pragma once

#include "gpu-backends/emulator/jit/plan/graph.h"

#include <span>

namespace leeway::emulator::jit {

/// What a plan may assume, and check at run time, to keep a value a pattern. Each allows what those before it do.
enum class Trust : std::uint8_t {
    Nothing,
    Ranges, ///< An index is far from overflowing, and is not negative where it is divided or extended as unsigned.
    Habits, ///< The `min` or `max` of an index and a bound is the index, addresses lie as they were seen to, and a
            ///< uniform index is small too.
};

/// What a warp's lanes hold while a stretch is planned: a node that varies, or a root and offsets as in Pattern.
struct Value {
    Number type = Number::I32;
    NodeId node = noNode; ///< None if the offsets are all there is. A float always has one, and no offsets.
    bool varies = false;
    int zeros = 0;
    Offsets offsets{};

    [[nodiscard]] static Value known(Number type, const Offsets& offsets);
    [[nodiscard]] static Value known(Number type, std::uint64_t bits);
    [[nodiscard]] bool isKnown() const { return node == noNode; }
    [[nodiscard]] bool isUniform() const { return !varies && jit::isUniform(offsets); }
    [[nodiscard]] bool isConstant() const { return isKnown() && isUniform(); }
};

/// Computes with values, and keeps the results patterns where it can, so that their work is done once for a warp.
class Algebra {
public:
    Algebra(Graph& graph, Trust trust) : m_graph(graph), m_trust(trust) {}

    /// The inputs and the result are integers, as in slots.
    [[nodiscard]] Value apply(const Formula& formula, std::span<const Value* const> inputs);
    [[nodiscard]] Value valueOf(NodeId node) const;
    /// A node that varies as a pattern, with these distances from lane 0. What is checked is the narrowest part of it.
    [[nodiscard]] Value assumeDistances(NodeId node, const Offsets& distances);
    /// A pattern with the root of another, whose first lane is `gap` less, so that their accesses can share a span.
    [[nodiscard]] Value assumeGap(const Value& value, const Value& other, std::uint64_t gap);
    [[nodiscard]] Trust trust() const { return m_trust; }
    /// A node for all the lanes. It varies unless the value is uniform.
    [[nodiscard]] NodeId lanesOf(const Value& value);
    /// For one that does not vary.
    [[nodiscard]] NodeId firstLaneOf(const Value& value) { return rootPlus(value, value.offsets[0]); }
    [[nodiscard]] NodeId rootPlus(const Value& value, std::uint64_t addend);

private:
    using Operands = std::array<const Value*, 3>;
    Value apply(Primitive primitive, Number type, const Operands& operands);
    std::optional<Value> keepPattern(Primitive primitive, Number type, const Operands& operands);
    Value sum(const Value& a, const Value& b);
    Value scaled(Value value, std::uint64_t factor);
    std::optional<Value> bitwise(Primitive primitive, const Value& a, const Value& b);
    std::optional<Value> shiftedRight(Primitive primitive, const Value& value, int count);
    std::optional<Value> converted(Primitive primitive, Number type, const Value& value);
    std::optional<Value> clamped(Primitive primitive, const Value& index, const Value& bound);
    std::optional<Value> picked(const Value& condition, const Value& a, const Value& b);
    bool assumeSmall(const Value& value, bool andNotNegative, bool evenIfUniform = false);

    Graph& m_graph;
    Trust m_trust;
};

} // namespace leeway::emulator::jit
