#pragma once

#include "core/source/source_model.h"

// How a variable lives among the loops, as far as their lines tell. These guide choices, and decide no meaning.
namespace leeway {

/// Whether a loop that reads a variable again and again also writes it.
[[nodiscard]] bool isRewritten(const Variable& variable, const SourceModel& source);

/// Whether it is declared in a loop, and lives through no loop inside that which stays one. A loop that is marked to
/// be unrolled whole does not.
[[nodiscard]] bool isTransient(const Variable& variable, const SourceModel& source);

} // namespace leeway
