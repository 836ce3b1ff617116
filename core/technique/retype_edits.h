#pragma once

#include "core/technique/edit.h"
#include "core/technique/rewrite.h"

#include <set>

namespace leeway {

/// Turns all of a plan's retypes into edits of the variables, their uses and their aliases. Returns the helpers whose
/// signatures change.
[[nodiscard]] std::set<FunctionId> addRetypes(const SourceModel& source, std::span<const Retype> retypes,
                                              std::vector<Edit>& edits);

} // namespace leeway
