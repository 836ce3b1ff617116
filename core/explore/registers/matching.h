#pragma once

#include "core/explore/registers/flow.h"

namespace leeway::registers {

/// Compares expressions of the source with what PTX instructions compute. Line information alone names a statement,
/// not which of its values an instruction makes, and after optimisation it may name a neighbour.
class Matcher {
public:
    /// Both must outlive the matcher.
    Matcher(const Statements& statements, const Flow& flow) : m_statements(statements), m_flow(flow) {}

    /// Whether the whole tree of operators and constants agrees. Variables and calls agree with anything.
    [[nodiscard]] bool computes(int node, NodeId expression) const;
    /// Whether the last operation could be the expression's. The compiler may have rearranged the others.
    [[nodiscard]] bool endsLike(int node, NodeId expression) const;
    /// The part of a statement that a node computes, if that is certain, or else the statement.
    [[nodiscard]] NodeId partOf(int node, NodeId statement) const;

private:
    [[nodiscard]] NodeId withoutCasts(NodeId expression) const;
    [[nodiscard]] bool isOperand(const Flow::Input& input, NodeId expression, int user) const;
    [[nodiscard]] bool areOperands(int node, NodeId left, NodeId right) const;
    [[nodiscard]] bool isFusedProduct(int node, NodeId expression) const;

    const Statements& m_statements;
    const Flow& m_flow;
};

} // namespace leeway::registers
