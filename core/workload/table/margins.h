#pragma once

#include "core/support/error.h"
#include "core/workload/table/table.h"

// What stands above and to the left of a table's values.
namespace leeway::tables {

/// Sets the titles and headers above the values apart, and drops the empty columns to their left. A row that has both
/// words and values is a title only if it starts with a word and is not as wide as the table.
void findMargins(Table& table);

/// pandas and R label each row, in a first column whose heading is empty or, in R's `write.table`, left out.
[[nodiscard]] Result<void> dropRowLabels(Table& table, std::uint64_t declaredCount, const std::string& file);

/// For a buffer without a shape, which would catch a header that is read as values, or a column that is lost.
[[nodiscard]] Result<void> checkHeader(const Table& table, const std::string& file);

} // namespace leeway::tables
