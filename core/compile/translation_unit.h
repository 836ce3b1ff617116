#pragma once

#include "core/technique/composer.h"

namespace leeway {

/// Joins a prelude, the device headers and the device code of all the user's files into one text for NVRTC.
/// `#line` directives give every line the file and the number that it has in the unpatched source.
[[nodiscard]] std::string makeTranslationUnit(const SourceModel& source, const PatchedSource& patched);

} // namespace leeway
