#pragma once

#include "core/explore/registers/flow.h"

namespace leeway::registers {

/// Compares expressions of the source with what PTX instructions compute. Line information alone names a statement,
/// not which of its values an instruction makes, and after optimisation it may name a neighbour.
class Matcher {
public:
    /// All must outlive the matcher. `known` has the variables that each node can be in, as far as that is known yet.
    Matcher(const Statements& statements, const Flow& flow, const std::vector<Statements::Reach>& known)
        : m_statements(statements), m_flow(flow), m_known(known) {}

    /// Whether the whole tree of operators and constants agrees. A call agrees with anything, and a variable with
    /// all that is not known to be another.
    [[nodiscard]] bool computes(int node, NodeId expression) const;
    /// Whether the last operation could be the expression's. The compiler may have rearranged the others.
    [[nodiscard]] bool endsLike(int node, NodeId expression) const;
    /// The smallest part of some statements that is sure to hold what a node computes, if one does.
    [[nodiscard]] std::optional<NodeId> partOf(int node, std::span<const NodeId> statements) const;

    /// What a place in memory such as `a[i + 2]` or `a[i].z` lies in, and its offset from its neighbours.
    struct Element {
        NameId array = 0;
        std::int64_t offset = 0;
    };
    [[nodiscard]] std::optional<Element> elementOf(NodeId place) const;
    /// `partOf` among the statements that use a node. An instruction that is moved out of a loop may lose its line.
    [[nodiscard]] std::optional<NodeId> partOfUsers(int node) const;

private:
    [[nodiscard]] bool canBe(const Flow::Input& input, Local local) const;
    [[nodiscard]] NodeId withoutCasts(NodeId expression) const;
    [[nodiscard]] bool stepsCounter(int node, const Syntax::Node& step) const;
    [[nodiscard]] bool loadsFrom(int node, NodeId place) const;
    [[nodiscard]] bool isOperand(const Flow::Input& input, NodeId expression, int user) const;
    [[nodiscard]] bool areOperands(int node, NodeId left, NodeId right) const;
    [[nodiscard]] bool isFusedProduct(int node, NodeId expression) const;

    const Statements& m_statements;
    const Flow& m_flow;
    const std::vector<Statements::Reach>& m_known;
};

} // namespace leeway::registers
