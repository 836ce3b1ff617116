#pragma once

#include "core/workload/document.h"
#include "core/workload/table/table.h"

namespace leeway::tables {

/// One kind of line end, and ASCII for the minus sign, and for the spaces and apostrophes that group digits. Files that
/// were joined have byte-order marks inside.
[[nodiscard]] std::string normalised(std::string text);

/// Parts normalised text into rows and cells, without comments, blank rows and what the layout skips. The separator is
/// the one that the text declares, or else comes from the lines that hold only numbers.
[[nodiscard]] Table splitTable(std::string_view text, const TextLayout& layout);

} // namespace leeway::tables
