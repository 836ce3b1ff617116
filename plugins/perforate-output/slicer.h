#pragma once

#include "plugins/perforate-output/effects.h"
#include "plugins/perforate-output/writers.h"

#include <map>

namespace leeway::perforating {

/// Some of a kernel's units. A unit is a statement that is not taken apart, or a part of the header of one that is.
using Slice = std::set<NodeId>;

/// Finds which of a kernel's statements others depend on, through its local variables and through control.
class Slicer {
public:
    explicit Slicer(const Writer& writer);

    /// Leaving aside the writer's stores.
    [[nodiscard]] const Effects& effects() const { return m_effects; }
    [[nodiscard]] const std::map<NodeId, Effects>& units() const { return m_units; }
    [[nodiscard]] NodeId unitOf(NodeId node) const { return std::prev(m_units.upper_bound(node))->first; }

    /// Adds a unit and all that it needs. What a unit that is there already needs is not looked for.
    void add(NodeId unit, Slice& slice) const;
    /// Adds what decides whether, and how often, a statement is reached.
    void addControl(NodeId statement, Slice& slice) const;
    /// Whether a slice has any part of a statement.
    [[nodiscard]] bool hasPart(const Slice& slice, NodeId statement) const;

    /// The units inside a statement that set a value which is read outside it, or when it runs again.
    [[nodiscard]] std::vector<NodeId> carriedOutOf(NodeId statement) const;
    /// The `return`s, `break`s and `continue`s that leave a statement.
    [[nodiscard]] std::vector<NodeId> jumpsOutOf(NodeId statement) const;

private:
    void addUnits(NodeId statement);
    /// The nodes among which lies whatever gave a name the value that a use sees, the second excluded.
    [[nodiscard]] std::pair<NodeId, NodeId> originsOf(NodeId use) const;
    [[nodiscard]] std::vector<NodeId> settersOf(NodeId use) const;
    [[nodiscard]] bool mayBypass(NodeId jump, NodeId statement) const;

    const Syntax& m_syntax;
    NodeId m_body;
    std::set<NodeId> m_stores;
    Effects m_effects;
    std::map<NodeId, Effects> m_units;
    std::map<NodeId, NodeId> m_jumps; ///< The loop that each one belongs to; for a `return`, the kernel's body.
    std::set<NameId> m_aliased;       ///< Locals that a pointer or a reference is kept to.
};

} // namespace leeway::perforating
