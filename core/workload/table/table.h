#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

// A table of text, whose cells are views of that text.
namespace leeway::tables {

struct Row {
    int line = 0;
    std::vector<std::string_view> cells; ///< Trimmed and unquoted, without the empty ones at the end.
    bool endsEmpty = false;              ///< Whether there were such.
};

struct Table {
    std::vector<Row> headings;
    std::vector<Row> rows;
    std::size_t columnsDropped = 0; ///< From the left of both.
    char separator = ',';
    bool isSeparatorDeclared = false;

    [[nodiscard]] std::size_t columns() const { return rows.front().cells.size(); }
    [[nodiscard]] std::uint64_t count() const { return rows.size() * columns(); }

    /// A row that has no other cells keeps an empty one, as its values are missing.
    void dropColumns(std::uint64_t count) {
        for (std::vector<Row>* part : {&headings, &rows}) {
            for (Row& row : *part) {
                row.cells.erase(row.cells.begin(),
                                row.cells.begin() + std::min<std::uint64_t>(count, row.cells.size()));
                row.cells.resize(std::max<std::size_t>(row.cells.size(), 1));
            }
        }
        columnsDropped += count;
    }
};

/// How pandas and Python write a missing value that is alone in its row.
inline constexpr std::string_view emptyQuotes = R"("")";

} // namespace leeway::tables
