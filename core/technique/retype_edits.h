#pragma once

#include "core/technique/declaration_edits.h"
#include "core/technique/rewrite.h"

#include <set>

namespace leeway {

/// Turns all of a plan's retypes into new types for the variables and their aliases, and edits of their uses.
/// Returns the helpers whose signatures change.
[[nodiscard]] std::set<FunctionId> addRetypes(const SourceModel& source, std::span<const Retype> retypes,
                                              NewTypes& types, std::vector<Edit>& edits);

} // namespace leeway
