#pragma once

#include "core/source/syntax.h"

#include <set>

namespace leeway::packing {

/// What differs between the lanes of a thread, which are neighbours along x in the original kernel; and which of that
/// is data, whose arithmetic is done in 16 bits.
class Variation {
public:
    Variation(const Syntax& syntax, InstanceId kernel, bool hasPackedArithmetic);

    /// Whether a node must be worked out, or run, for each lane.
    [[nodiscard]] bool varies(NodeId node) const { return m_varying.contains(node); }
    [[nodiscard]] bool nameVaries(NameId name) const { return m_varyingNames.contains(name); }
    /// Whether lanes may part ways at an If, a Switch or a Loop.
    [[nodiscard]] bool diverges(NodeId statement) const;

    /// A number that each lane reads from memory. The place of `+=` is one too.
    [[nodiscard]] bool isLoad(NodeId node) const;
    /// A floating-point value that comes from a load. `+=` and its like stand for the value that they assign.
    [[nodiscard]] bool isData(NodeId node) const { return m_data.contains(node); }
    /// A local, a parameter or a shared array that is held in 16 bits, since it is given data.
    [[nodiscard]] bool isNarrow(NameId name) const { return m_narrowNames.contains(name); }

private:
    void visit(NodeId id);
    void noteAssignment(NodeId assignment);
    [[nodiscard]] bool givesData(NodeId id) const;
    [[nodiscard]] bool canBeNarrow(NameId id) const;
    /// Whether only some of the lanes that can read a name may run a node.
    [[nodiscard]] bool isMasked(NodeId id, const Syntax::Name& name) const;
    [[nodiscard]] bool skipsSomeLanes(NodeId loop) const;

    const Syntax& m_syntax;
    bool m_hasPackedArithmetic;
    std::set<NodeId> m_varying;
    std::set<NodeId> m_data;
    std::set<NameId> m_varyingNames;
    std::set<NameId> m_narrowNames;
};

/// The type in which an expression, or the operation of a `+=`, is worked out, if that is a floating-point one.
[[nodiscard]] std::optional<ScalarType> floatTypeOf(const Syntax::Node& node);

} // namespace leeway::packing
