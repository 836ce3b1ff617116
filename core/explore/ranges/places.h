#pragma once

#include "core/source/syntax.h"

namespace leeway::value_flow {

/// Where numbers are kept: a variable with all its elements and all that it points at, or one member of those.
struct Place {
    NameId name = 0;    ///< Past the syntax's names, `*this` of each instance.
    std::string member; ///< The first on the way down from the name; empty for the whole.

    auto operator<=>(const Place&) const = default;
};

[[nodiscard]] inline NameId thisOf(InstanceId instance, const Syntax& syntax) {
    return static_cast<NameId>(syntax.names.size()) + instance;
}

[[nodiscard]] inline bool isAddress(const Syntax::Type& type) {
    return type.pointerDepth > 0 || type.isArray();
}

/// The places that an expression stands for or points into. None for a mere value.
[[nodiscard]] std::vector<Place> placesOf(NodeId id, const Syntax& syntax);

/// What the callee knows each of a call's children as: its `*this`, and then its parameters.
[[nodiscard]] std::vector<NameId> receiversOf(InstanceId callee, const Syntax& syntax);

/// Whether a name is a pointer or a reference, and so has no numbers of its own.
[[nodiscard]] bool isAlias(NameId name, const Syntax& syntax);

} // namespace leeway::value_flow
