#pragma once

#include "core/source/syntax.h"
#include "core/technique/rewrite.h"

#include <map>

namespace leeway {

/// How far a piece of text is held back, since the nodes that come from it wanted different edits.
enum class Restraint {
    None,
    Classed, ///< It is given the class of leeway_narrow.cuh, whatever uses it.
    Sealed,  ///< It keeps its declared type, though calculations inside it may narrow.
    Frozen,  ///< No calculation inside it narrows either.
};

/// The edits that the nodes of one function want. One piece of text may stand for several nodes, since a macro repeats
/// its argument and a template has instances, so they are gathered again and again until those agree.
class NodeEdits {
public:
    NodeEdits(FunctionId function, const SourceModel& source);

    /// Whether the function's own text spells the node.
    [[nodiscard]] bool hasText(NodeId id) const;
    [[nodiscard]] bool canWrap(NodeId id) const;
    [[nodiscard]] Restraint restraintOf(NodeId id) const;
    /// Whether it or anything around it is.
    [[nodiscard]] bool isFrozen(NodeId id) const;

    /// Makes the node, as edited so far, the argument of a function.
    void wrap(NodeId id, const std::string& function);
    void append(NodeId id, const std::string& suffix) { m_changes[id].after += suffix; }
    /// Replaces one part of the node's text.
    void replace(NodeId id, Span part, std::string_view text);
    void sealWithin(NodeId id);

    /// Ends a round. If any text had to be restrained further, forgets the edits and returns false.
    [[nodiscard]] bool settle();
    [[nodiscard]] std::vector<Rewrite> rewrites() const;

private:
    struct Change {
        std::string before;
        std::string after;
        std::optional<Span> part;
        std::string replacement;

        bool operator==(const Change&) const = default;
    };
    /// A call to a constructor or a conversion has the span of its operand, so a span comes with a depth.
    using Text = std::pair<Span, int>;

    [[nodiscard]] Text textOf(NodeId id) const;
    void restrain(Span span, Restraint restraint);

    FunctionId m_function;
    const SourceModel& m_source;
    const Syntax& m_syntax;
    std::map<NodeId, Change> m_changes;
    std::map<Span, Restraint> m_restraints;
    bool m_isSettled = true;
};

} // namespace leeway
