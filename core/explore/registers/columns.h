#pragma once

#include "core/source/edited_text.h"
#include "core/source/source_file.h"
#include "core/support/error.h"

#include <span>

namespace leeway::registers {

/// A variant's code has the lines of the unpatched source, but the columns of the patched one. This gives the column
/// of the same word in the unpatched line, or the line's first if the patch wrote that word.
[[nodiscard]] Location unpatchedPlace(Location compiled, std::span<const SourceFile> files,
                                      std::span<const EditedText> patched);

} // namespace leeway::registers
