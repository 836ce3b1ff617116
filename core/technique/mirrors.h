#pragma once

#include "core/technique/rewrite.h"

#include <span>

namespace leeway {

/// A struct with the fields of a variable's own, some of them retyped, that converts to and from it.
struct Mirror {
    std::string name;
    std::vector<Code> definition; ///< Its lines.
};

/// `retypes` may be of anything; those of the variable's members count, and there must be one.
[[nodiscard]] Mirror mirrorOf(const Variable& variable, std::span<const Retype> retypes, const Conversions& conversions,
                              const SourceModel& source);

} // namespace leeway
