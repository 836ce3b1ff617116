#pragma once

#include "gpu-backends/emulator/decode/formula.h"
#include "gpu-backends/emulator/jit/plan/pattern.h"

namespace leeway::emulator::jit {

using NodeId = std::uint32_t;
inline constexpr NodeId noNode = UINT32_MAX;

struct Node {
    enum class Role : std::uint8_t {
        Arithmetic, ///< A primitive. Where it varies, an operand that does not is the same in every lane.
        Read,       ///< The slot at `bits`: its lanes if the node varies, and otherwise its first.
        Parameter,  ///< At the offset `bits`.
        Table,      ///< The table `bits`.
        Active,     ///< Whether the lane takes part.
        Load,       ///< From a `Locate`, at the distances in the table `bits`.
        // These have effects.
        Assume, ///< If its operand is false, the interpreter runs the stretch.
        Match,  ///< What the table `bits` must be added to for its operand, in the active lanes; or as `Assume`.
        Locate, ///< Checks the span `bits` about its operand, or leaves the stretch to the interpreter.
        Store,  ///< As `Load`, of its second operand.
        Write,  ///< As `Read`.
    };
    Role role = Role::Arithmetic;
    Primitive primitive = Primitive::Constant;
    Number type = Number::I32;
    bool varies = false;    ///< It has a value for each lane. Of the others, only a `Match` depends on such.
    std::uint8_t bytes = 0; ///< That a lane loads or stores.
    std::array<NodeId, 3> operands{noNode, noNode, noNode};
    std::uint64_t bits = 0;
    bool isInLoop = false; ///< It varies, and more than a `Match` needs it. `neededNodes` sets this.

    [[nodiscard]] bool is(Primitive which) const { return role == Role::Arithmetic && primitive == which; }
    auto operator<=>(const Node&) const = default;
};

/// A primitive of integers or truth values, whose first operand is of the type `from`.
[[nodiscard]] std::uint64_t evaluate(Primitive primitive, Number type, Number from,
                                     const std::array<std::uint64_t, 3>& operands);

/// Straight-line code in which no value is computed twice. Nodes come after their operands, and effects in their order.
class Graph {
public:
    [[nodiscard]] const Node& operator[](NodeId id) const { return m_nodes[id]; }
    [[nodiscard]] std::size_t size() const { return m_nodes.size(); }

    NodeId add(const Node& node);
    [[nodiscard]] NodeId constant(Number type, std::uint64_t bits);
    [[nodiscard]] NodeId apply(Primitive primitive, Number type, NodeId a, NodeId b = noNode, NodeId c = noNode);
    [[nodiscard]] std::uint64_t tableOf(const Offsets& offsets);
    void assume(NodeId condition);
    /// Takes back an effect.
    void cancel(NodeId effect) { m_nodes[effect] = {}; }

    /// The effects and what they need, numbered anew.
    [[nodiscard]] std::vector<Node> neededNodes() const;
    [[nodiscard]] const std::vector<Offsets>& tables() const { return m_tables; }

private:
    std::vector<Node> m_nodes;
    std::map<Node, NodeId> m_known;
    std::vector<Offsets> m_tables;
};

} // namespace leeway::emulator::jit
