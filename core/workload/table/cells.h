#pragma once

#include "core/workload/number.h"
#include "core/workload/table/table.h"

// Numbers as people and spreadsheets spell them.
namespace leeway::tables {

/// Whether a cell is meant as a value, though it may be mistyped or stand for a missing one.
[[nodiscard]] bool isMeantAsNumber(std::string_view cell);
/// It may have grouped thousands, or Fortran's exponent.
[[nodiscard]] std::optional<Number> parseCell(std::string_view cell, char decimalMark);

/// That of the first number which can be read in only one way. It is an error if a doubt remains.
[[nodiscard]] Result<char> findDecimalMark(const Table& table, const std::string& file);
/// Decimal commas in a single column look like separators. This fails on a sign that they are not.
[[nodiscard]] Result<void> checkCommasSeparate(const Table& table, std::uint64_t declaredCount,
                                               const std::string& file);

} // namespace leeway::tables
