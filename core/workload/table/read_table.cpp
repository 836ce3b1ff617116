// Tables of numbers as people and spreadsheets save them. What stays in doubt is an error.

#include "core/support/user_files/text_file.h"
#include "core/workload/data_files.h"
#include "core/workload/limits.h"
#include "core/workload/table/cells.h"
#include "core/workload/table/margins.h"
#include "core/workload/table/splitting.h"

#include <fmt/core.h>

namespace leeway {

using namespace tables;

namespace {

Failure badCell(const Table& table, const Row& row, std::size_t index, const std::string& file) {
    constexpr std::size_t mostShown = 40;
    const std::string_view cell = row.cells[index];
    const std::size_t column = table.columnsDropped + index + 1;
    std::string hint = "every cell must hold a number, with one decimal mark throughout; nan is one";
    if (std::ranges::any_of(cell, [](unsigned char c) { return c > 127; }))
        hint += "\nif the cell looks right, save the file as UTF-8";
    if (&row == &table.rows.front())
        hint += fmt::format("\nif this row is a heading, set skip_rows = {} on the buffer", row.line);
    if (&row == &table.rows.front() && index == 0 && table.columns() > 1)
        hint += fmt::format("\nif this column labels the rows, set skip_columns = {}", column);
    return badInput({file, row.line},
                    cell.empty() || cell == emptyQuotes
                        ? fmt::format("column {} is empty", column)
                        : fmt::format("'{}' in column {} is not a number", cell.substr(0, mostShown), column),
                    hint);
}

Result<Array> toArray(const Table& table, ScalarType type, char decimalMark, const std::string& file) {
    const std::vector<Row>& rows = table.rows;
    const std::size_t columns = table.columns();
    for (const Row& row : rows) {
        if (row.cells.size() != columns && std::ranges::none_of(row.cells, isMeantAsNumber))
            return badInput({file, row.line}, "this row holds words, among rows of numbers",
                            "remove it, or start it with #");
        if (row.cells.size() != columns)
            return badInput({file, row.line}, fmt::format("this row has {} columns, but the one on line {} has {}",
                                                          table.columnsDropped + row.cells.size(), rows.front().line,
                                                          table.columnsDropped + columns));
    }
    ArrayBuilder array(type,
                       rows.size() == 1 || columns == 1 ? Shape{rows.size() * columns} : Shape{rows.size(), columns});
    std::uint64_t index = 0;
    for (const Row& row : rows) {
        for (std::size_t column = 0; column < columns; ++column) {
            const std::optional<Number> number = parseCell(row.cells[column], decimalMark);
            if (!number)
                return badCell(table, row, column, file);
            if (!array.store(index++, *number))
                return badInput({file, row.line}, fmt::format("column {} {}", table.columnsDropped + column + 1,
                                                              describeMisfit(type, *number)));
        }
    }
    return array.finish();
}

} // namespace

Result<Array> readTextTable(const std::filesystem::path& path, ScalarType type, const TextLayout& layout,
                            std::uint64_t declaredCount) {
    const std::string file = path.string();
    const std::string content = normalised(LEEWAY_TRY(readTextFile(path, limits::textFileBytes)));
    Table table = splitTable(content, layout);
    findMargins(table);
    if (table.rows.empty())
        return badInput({file}, "the file holds no row of numbers");
    if (table.separator == ',' && !table.isSeparatorDeclared && !layout.decimalMark)
        LEEWAY_TRY(checkCommasSeparate(table, declaredCount, file));
    if (!layout.skipColumns && table.count() != declaredCount)
        LEEWAY_TRY(dropRowLabels(table, declaredCount, file));
    if (declaredCount == 0)
        LEEWAY_TRY(checkHeader(table, file));
    const char decimalMark = layout.decimalMark ? *layout.decimalMark : LEEWAY_TRY(findDecimalMark(table, file));
    return toArray(table, type, decimalMark, file);
}

} // namespace leeway
