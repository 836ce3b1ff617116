#pragma once

#include "core/technique/code.h"
#include "plugins/perforate-loop/effects.h"

#include <span>

namespace leeway::looping {

/// The part of a loop's body that gives some variables their values: their assignments, what those read, and the
/// branches, inner loops and jumps that decide whether they run. It writes no memory, so it can be run alone.
///
/// It ignores the order of statements: a variable that is needed anywhere brings all of its assignments.
class Slice {
public:
    Slice(const Syntax& syntax, NodeId loop);

    /// Takes in what an expression of the loop's header reads.
    void addInputsOf(NodeId expression);
    void addVariable(NameId variable);
    /// Takes in a `break` or a `return`, with the rest of its branch.
    void addExit(NodeId exit);

    /// Why it cannot be run alone. The rest holds only if this is absent.
    [[nodiscard]] const std::optional<Obstacle>& obstacle() const { return m_obstacle; }
    [[nodiscard]] const std::set<NodeId>& nodes() const { return m_nodes; }
    [[nodiscard]] const std::set<NameId>& variables() const { return m_variables; }
    /// Whether some code does anything that outlasts the iteration and is not in the slice.
    [[nodiscard]] bool leavesWorkIn(NodeId code) const;
    /// Its part of some statements, on one line, with a space before each. Nothing if a macro hides any of that.
    [[nodiscard]] std::optional<Code> codeOf(std::span<const NodeId> statements) const;

    /// The `break`, `return` and `goto` statements that may leave the loop.
    [[nodiscard]] std::vector<NodeId> exits() const;
    /// The nodes that change a local, or a part of it, in some code.
    [[nodiscard]] std::vector<NodeId> changesOf(NameId variable, NodeId code) const;

private:
    void addExpression(NodeId expression);
    void addControlOf(NodeId node);
    void addJumpsBefore(NodeId node);
    void fail(NodeId node, std::string reason);
    [[nodiscard]] std::optional<NodeId> targetOf(NodeId jump) const;
    [[nodiscard]] bool isOnWayOut(NodeId node) const;
    [[nodiscard]] bool hasPartIn(NodeId node) const;
    [[nodiscard]] bool write(NodeId statement, Code& code) const;

    const Syntax* m_syntax;
    NodeId m_loop;
    NodeId m_body;
    WrittenMemory m_written;
    std::set<NodeId> m_nodes;
    std::set<NameId> m_variables;
    std::optional<Obstacle> m_obstacle;
};

/// A copy of a `for`, `while` or `do` loop around other statements. Nothing if a macro hides a part of its header.
[[nodiscard]] std::optional<Code> loopAround(const Syntax& syntax, NodeId loop, const Code& statements);

} // namespace leeway::looping
