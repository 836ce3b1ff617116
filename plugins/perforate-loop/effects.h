#pragma once

#include "core/source/syntax.h"

#include <set>

namespace leeway::looping {

/// What a place, or a pointer, is reached from.
struct Root {
    NodeId node = 0;       ///< A Name, or else `this`, a call or whatever could not be followed.
    bool isMemory = false; ///< The place is not a part of a local variable or of a parameter.
};

[[nodiscard]] Root rootOf(const Syntax& syntax, NodeId place);

/// The local variable or parameter that a place is a part of, if it is one's.
[[nodiscard]] std::optional<NameId> localOf(const Syntax& syntax, NodeId place);

/// Whether a call only works out a value, so that it can be made once more.
[[nodiscard]] bool isPureCall(const Syntax& syntax, NodeId call);

/// Whether a node itself, apart from what it holds, changes more than local variables.
[[nodiscard]] bool hasOutsideEffect(const Syntax& syntax, NodeId node);

/// The memory that some code may write. Places that are reached from different parameters, arrays or members of
/// `this` are taken not to overlap.
class WrittenMemory {
public:
    WrittenMemory(const Syntax& syntax, NodeId code);

    /// Whether a node itself reads any of it, or passes a pointer to it.
    [[nodiscard]] bool isReadBy(NodeId node) const;

private:
    [[nodiscard]] std::string keyOf(NodeId place) const;

    const Syntax* m_syntax;
    std::set<std::string> m_keys;
    bool m_hasHiddenWrites = false; ///< A helper, or another thread across a barrier, may change any global.
};

} // namespace leeway::looping
