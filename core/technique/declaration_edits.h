#pragma once

#include "core/technique/edit.h"

#include <map>

namespace leeway {

using NewTypes = std::map<VariableId, std::string>;

/// Gives local variables new types, splitting the statements that declare several.
void addNewTypes(const SourceModel& source, const NewTypes& types, std::vector<Edit>& edits);

} // namespace leeway
