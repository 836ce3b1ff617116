#pragma once

#include "core/source/syntax.h"

#include <set>

namespace leeway::perforating {

/// What a statement or an expression does, with all that it calls, apart from giving a value.
struct Effects {
    std::set<NameId> locals; ///< The thread's own variables that it may change.
    bool reachesOut = false; ///< It writes global memory, prints, or does what cannot be followed.
    bool cooperates = false; ///< It writes shared memory, waits for other threads or exchanges values with them.
    bool usesWarps = false;  ///< It may matter which threads share a warp.
    bool readsShared = false;
    bool readsMemory = false;     ///< Through a subscript, a pointer or a call, so it needs its operands to be valid.
    bool knowsRealThread = false; ///< It asks which thread it is in, where a local `threadIdx` would not be seen.

    [[nodiscard]] bool acts() const { return reachesOut || cooperates; }
};

/// The assignments in `ignored` count as writing nothing.
[[nodiscard]] Effects effectsOf(const Syntax& syntax, NodeId node, const std::set<NodeId>& ignored);

} // namespace leeway::perforating
