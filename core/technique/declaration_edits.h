#pragma once

#include "core/technique/edit.h"
#include "core/technique/rewrite.h"

namespace leeway {

/// Carries out retypes, splitting a declaration where its variables no longer share a type.
void addRetypes(const SourceModel& source, std::span<const Retype> retypes, std::vector<Edit>& edits);

} // namespace leeway
