#include "core/workload/table/margins.h"

#include "core/workload/table/cells.h"

#include <fmt/core.h>

#include <ranges>

namespace leeway::tables {

namespace {

/// Whether the cells are the integers from `first` up.
bool countsFrom(std::size_t first, std::ranges::range auto&& cells) {
    return std::ranges::all_of(cells, [&](std::string_view cell) { return cell == std::to_string(first++); });
}

} // namespace

void findMargins(Table& table) {
    std::vector<Row>& rows = table.rows;
    const auto isHeading = [&](const Row& row) {
        return std::ranges::none_of(row.cells, isMeantAsNumber) ||
               (row.cells.size() != rows.back().cells.size() && !row.cells.front().empty() &&
                !isMeantAsNumber(row.cells.front()));
    };
    auto first = std::ranges::find_if_not(rows, isHeading);
    // In a single column, nothing else tells a header from a first value with a word before it: "about 1.5".
    if (first != rows.begin() && rows.back().cells.size() == 1) {
        const std::string_view above = std::prev(first)->cells.back();
        if (const auto lastWord = parseNumber(above.substr(above.rfind(' ') + 1)); lastWord && !lastWord->exact)
            --first;
    }
    // pandas numbers the columns that have no names, and leaves the corner above its index empty.
    if (rows.end() - first > 1 && first->cells.front().empty() && std::next(first)->cells.front() == "0" &&
        countsFrom(0, first->cells | std::views::drop(1)))
        ++first;
    table.headings.assign(rows.begin(), first);
    rows.erase(rows.begin(), first);
    std::size_t margin = rows.empty() ? 0 : table.columns();
    for (const Row& row : rows)
        margin = std::min<std::size_t>(margin, std::ranges::find(row.cells, false, &std::string_view::empty) -
                                                   row.cells.begin());
    table.dropColumns(margin);
}

Result<void> dropRowLabels(Table& table, std::uint64_t declaredCount, const std::string& file) {
    if (table.headings.empty() || table.columns() < 2)
        return {};
    const Row& header = table.headings.back();
    const auto labels = table.rows | std::views::transform([](const Row& row) { return row.cells.front(); });
    const bool counts = countsFrom(0, labels) || countsFrom(1, labels);
    const bool hasEmptyCorner =
        header.cells.size() == table.columns() && std::ranges::all_of(table.headings, [&](const Row& row) {
            return row.cells.size() != table.columns() || row.cells.front().empty();
        });
    if (!hasEmptyCorner && !(counts && header.cells.size() + 1 == table.columns()))
        return {};
    const bool isSure = hasEmptyCorner && (counts || std::ranges::none_of(labels, isMeantAsNumber));
    if (!isSure && declaredCount != table.count() - table.rows.size())
        return badInput(
            {file, header.line},
            fmt::format("column {} has no heading, so it may hold labels or values", table.columnsDropped + 1),
            fmt::format("say which with skip_columns = {} or skip_columns = 0 on the buffer",
                        table.columnsDropped + 1));
    table.dropColumns(1);
    return {};
}

Result<void> checkHeader(const Table& table, const std::string& file) {
    if (!table.headings.empty()) {
        const Row& header = table.headings.back();
        if (header.cells.size() <= table.columns() || !std::ranges::all_of(table.rows, &Row::endsEmpty))
            return {};
        return badInput(
            {file, header.line},
            fmt::format("column {} has a heading, but no values", table.columnsDropped + header.cells.size()),
            "fill it in, or give the buffer a shape that leaves it out");
    }
    const auto hasOnlyDecimals = [](const Row& row) {
        return std::ranges::all_of(
            row.cells, [](std::string_view cell) { return cell.find_first_of(".,e") != std::string_view::npos; });
    };
    const Row& first = table.rows.front();
    if (table.rows.size() < 2 || table.columns() < 2 || !countsFrom(0, first.cells) ||
        !std::ranges::all_of(table.rows | std::views::drop(1), hasOnlyDecimals))
        return {};
    return badInput(
        {file, first.line}, "this row counts from 0, so it may be a header or hold values",
        fmt::format("set skip_rows = {} on the buffer, or give it a shape that includes the row", first.line));
}

} // namespace leeway::tables
