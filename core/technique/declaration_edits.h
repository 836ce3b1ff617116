#pragma once

#include "core/technique/edit.h"

#include <map>

namespace leeway {

/// Gives local variables new types, splitting the statements that declare several.
void addNewTypes(const SourceModel& source, const std::map<VariableId, std::string>& types, std::vector<Edit>& edits);

} // namespace leeway
