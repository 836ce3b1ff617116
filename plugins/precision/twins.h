#pragma once

#include "core/source/syntax.h"

#include <map>
#include <span>

namespace leeway {

/// The nodes that one piece of a template's text becomes in its instances. An edit of the text reaches them all, so it
/// is decided on the widest of their types. Outside a template a node is its own only twin.
class Twins {
public:
    Twins(const Syntax& syntax, std::span<const NodeId> bodies);

    /// F32 or F64, or nothing if some twin is neither.
    [[nodiscard]] std::optional<ScalarType> widestType(NodeId id) const;
    /// The same for the type that a calculation computes in.
    [[nodiscard]] std::optional<ScalarType> widestCalculation(NodeId id) const;
    [[nodiscard]] bool haveOneType(NodeId id) const;

private:
    [[nodiscard]] std::span<const NodeId> of(NodeId id) const { return m_groups[m_groupOf.at(id)]; }

    const Syntax& m_syntax;
    std::vector<std::vector<NodeId>> m_groups;
    std::map<NodeId, std::size_t> m_groupOf;
};

} // namespace leeway
