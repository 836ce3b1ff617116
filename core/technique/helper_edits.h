#pragma once

#include "core/technique/edit.h"
#include "core/technique/rewrite.h"

#include <set>

namespace leeway {

/// The name of the template parameter that the type of a helper's pointer or reference becomes.
[[nodiscard]] std::string typeParameterFor(const Variable& parameter, const SourceModel& source);

/// Makes the types of some parameters template arguments, so that each caller passes whichever type it has.
void addTypeParameters(const SourceModel& source, const std::set<VariableId>& parameters,
                       const Conversions& conversions, std::vector<Edit>& edits);

} // namespace leeway
