// Tables of numbers as people and spreadsheets save them. The separator comes from the lines that hold only numbers,
// and the decimal mark from the numbers that can be read in only one way. What stays in doubt is an error.

#include "core/support/user_files/text_file.h"
#include "core/workload/data_files.h"
#include "core/workload/limits.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

namespace leeway {

namespace {

constexpr auto npos = std::string_view::npos;

struct Row {
    int line = 0;
    std::vector<std::string_view> cells; ///< Trimmed and unquoted, without the empty ones at the end.
    bool endsEmpty = false;              ///< Whether there were such.
};

struct Table {
    std::vector<Row> headings;
    std::vector<Row> rows;
    std::size_t columnsDropped = 0; ///< From the left of both.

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
constexpr std::string_view emptyQuotes = R"("")";

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

/// One kind of line end, and ASCII for the byte-order mark, the minus sign, and the spaces and apostrophes that group
/// digits.
std::string normalised(std::string text) {
    constexpr std::pair<std::string_view, std::string_view> replacements[] = {
        {"\r\n", "\n"},  {"\r", "\n"},    {"\uFEFF", ""},  {"\u2212", "-"},
        {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"\u2019", "'"}};
    for (const auto& [from, to] : replacements)
        text = replaceAll(text, from, to);
    return text;
}

std::string_view takeLine(std::string_view& rest) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return line;
}

/// `#` starts a comment, but also a spreadsheet's `#N/A` and `#DIV/0!`.
bool isComment(std::string_view line) {
    line = text::trimmed(line);
    const std::string_view first = line.substr(0, line.find_first_of(",;\t|"));
    return line.starts_with('#') && first != "#N/A" &&
           !(first.find(' ') == npos && (first.ends_with('!') || first.ends_with('?')));
}

/// Takes one cell and its separator off `rest`. A quoted cell may hold separators and line ends. As a
/// separator, a space stands for any run of blanks.
std::string_view takeCell(std::string_view& rest, char separator, int& line) {
    rest.remove_prefix(std::min(rest.find_first_not_of(separator == '\t' ? " " : " \t"), rest.size()));
    std::size_t close = rest.starts_with('"') ? rest.find('"', 1) : npos;
    while (close != npos && rest.substr(close).starts_with("\"\""))
        close = rest.find('"', close + 2);
    const char ends[] = {'\n', separator, separator == ' ' ? '\t' : separator, '\0'};
    const std::size_t end = std::min(rest.find_first_of(ends, close == npos ? 0 : close), rest.size());
    std::string_view cell = text::trimmed(rest.substr(0, end));
    line += static_cast<int>(std::ranges::count(rest.substr(0, end), '\n'));
    if (close != npos && cell.size() == close + 1)
        cell = text::trimmed(cell.substr(1, close - 1));
    rest.remove_prefix(end + (end < rest.size() && rest[end] != '\n' ? 1 : 0));
    return cell;
}

std::vector<Row> splitRows(std::string_view rest, char separator, int line) {
    std::vector<Row> rows;
    for (; !rest.empty(); takeLine(rest), ++line) {
        const std::string_view whole = rest.substr(0, rest.find('\n'));
        if (isComment(whole))
            continue;
        Row row{.line = line, .endsEmpty = separator != ' ' && whole.ends_with(separator)};
        while (!rest.empty() && rest.front() != '\n')
            row.cells.push_back(takeCell(rest, separator, line));
        for (; !row.cells.empty() && row.cells.back().empty(); row.cells.pop_back())
            row.endsEmpty = separator != ' ';
        if (whole == emptyQuotes)
            row.cells = {emptyQuotes};
        if (!row.cells.empty())
            rows.push_back(std::move(row));
    }
    return rows;
}

/// Whether a cell is meant as a value, though it may be mistyped or stand for a missing one.
bool isMeantAsNumber(std::string_view cell) {
    const std::string lower = text::lowerCase(cell);
    if (parseNumber(cell) || lower == "na" || lower == "n/a" || lower == "null" || lower == "none" || lower == "-" ||
        lower == emptyQuotes || (lower.starts_with('#') && lower.size() > 1 && lower.find(' ') == npos))
        return true;
    if (cell >= "\uFF10" && cell < "\uFF1A") // It starts with a full-width digit.
        return true;
    return !cell.empty() && !text::isLetter(cell.front()) && std::ranges::any_of(cell, text::isDigit) &&
           std::ranges::count_if(cell, text::isLetter) <= 1;
}

/// Whether the cells are the integers from `first` up.
bool countsFrom(std::size_t first, std::ranges::range auto&& cells) {
    return std::ranges::all_of(cells, [&](std::string_view cell) { return cell == std::to_string(first++); });
}

/// Sets the titles and headers above the values apart, and drops the empty columns to their left. A row that has both
/// words and values is a title only if it starts with a word and is not as wide as the table.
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

/// pandas and R label each row, in a first column whose heading is empty or, in R's `write.table`, left out.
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

/// For a buffer without a shape, which would catch a header that is read as values, or a column that is lost.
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
        return std::ranges::all_of(row.cells, [](std::string_view cell) { return cell.find_first_of(".,e") != npos; });
    };
    const Row& first = table.rows.front();
    if (table.rows.size() < 2 || table.columns() < 2 || !countsFrom(0, first.cells) ||
        !std::ranges::all_of(table.rows | std::views::drop(1), hasOnlyDecimals))
        return {};
    return badInput(
        {file, first.line}, "this row counts from 0, so it may be a header or hold values",
        fmt::format("set skip_rows = {} on the buffer, or give it a shape that includes the row", first.line));
}

/// Whether `mark` parts the digits into thousands, as in 1,234,567.
bool isGrouped(std::string_view digits, char mark) {
    digits.remove_prefix(std::min(digits.find_first_not_of("+-"), digits.size()));
    if (digits.size() < 5 || digits.size() % 4 == 0 || digits.front() == '0')
        return false;
    for (std::size_t fromEnd = 1; fromEnd <= digits.size(); ++fromEnd) {
        const char c = digits[digits.size() - fromEnd];
        if (fromEnd % 4 == 0 ? c != mark : !text::isDigit(c))
            return false;
    }
    return true;
}

char otherMark(char mark) {
    return mark == '.' ? ',' : '.';
}

std::optional<Number> parseCell(std::string_view cell, char decimalMark) {
    constexpr char latinNoBreakSpace = '\xA0';
    if (decimalMark == '.' || cell.find('.') == npos)
        if (std::optional<Number> number = parseNumber(cell))
            return number;
    const std::size_t point = std::min(cell.find(decimalMark), cell.size());
    std::string plain(cell.substr(0, point));
    for (const char mark : {otherMark(decimalMark), ' ', '\'', latinNoBreakSpace}) {
        if (isGrouped(plain, mark))
            std::erase(plain, mark);
    }
    if (plain.find('.') != npos)
        return std::nullopt;
    if (point < cell.size())
        plain.append(".").append(cell.substr(point + 1));
    // Fortran writes a double's exponent with D.
    if (const std::size_t exponent = plain.find_first_of("dD"); exponent != npos && point < exponent)
        plain[exponent] = 'e';
    return parseNumber(plain);
}

/// The first lines that hold only numbers or, if there are none, those that hold any digit.
std::string sampleOf(std::string_view rest) {
    std::string ofNumbers;
    std::string ofOthers;
    for (int lines = 0; !rest.empty() && lines < 1000; ++lines) {
        const std::string_view line = text::trimmed(takeLine(rest));
        if (isComment(line) || std::ranges::none_of(line, text::isDigit))
            continue;
        (line.find_first_not_of("0123456789+-.,;|'\t \"eEdDnNaAiIfF\xA0") == npos ? ofNumbers : ofOthers)
            .append(line) += '\n';
    }
    return ofNumbers.empty() ? ofOthers : ofNumbers;
}

/// The first separator that parts the sample into numbers or, failing that, that parts it at all.
char findSeparator(std::string_view rest, const TextLayout& layout) {
    const std::string sample = sampleOf(rest);
    const auto isNumber = [](std::string_view cell) {
        return cell.empty() || parseCell(cell, '.') || parseCell(cell, ',');
    };
    std::optional<char> fallback;
    for (const char separator : {';', '|', '\t', ',', ' '}) {
        const std::vector<Row> rows = splitRows(sample, separator, 1);
        if (separator == layout.decimalMark ||
            std::ranges::none_of(rows, [](const Row& row) { return row.cells.size() > 1; }))
            continue;
        if (std::ranges::all_of(rows, [&](const Row& row) { return std::ranges::all_of(row.cells, isNumber); }))
            return separator;
        fallback = fallback.value_or(separator);
    }
    return fallback.value_or(layout.decimalMark == ',' ? ';' : ',');
}

Failure inDoubt(const std::string& file, int line, std::string message) {
    return badInput({file, line}, std::move(message), R"(say which with decimal = "," or decimal = "." on the buffer)");
}

/// Decimal commas in a single column look like separators. These are the signs that they are not.
Result<void> checkCommasSeparate(const Table& table, std::uint64_t declaredCount, const std::string& file) {
    const std::vector<Row>& rows = table.rows;
    const auto isInteger = [](std::string_view cell) { return cell.find_first_not_of("+-0123456789") == npos; };
    if (!std::ranges::all_of(rows, [&](const Row& row) { return std::ranges::all_of(row.cells, isInteger); }))
        return {};
    const bool oneIsExpected = declaredCount == 0 ? !table.headings.empty() && table.headings.back().cells.size() == 1
                                                  : declaredCount == rows.size();
    for (const Row& row : rows) {
        if (row.cells.size() < 2)
            continue;
        const std::string_view second = row.cells[1];
        const bool tooWide =
            row.cells.size() == 2 && (oneIsExpected || rows.front().cells.size() == 1 || rows.back().cells.size() == 1);
        if (tooWide || row.cells[0] == "-0" || (row.cells.size() == 2 && second.size() > 1 && second.front() == '0'))
            return inDoubt(
                file, row.line,
                fmt::format("the comma in '{},{}' may be a decimal mark or a separator", row.cells[0], second));
    }
    return {};
}

Result<char> findDecimalMark(const std::vector<Row>& rows, char separator, const std::string& file) {
    std::optional<Failure> doubt;
    for (const Row& row : rows) {
        for (const std::string_view cell : row.cells) {
            const std::size_t last = cell.find_last_of(".,");
            if (last == npos)
                continue;
            const bool withPoint = parseCell(cell, '.').has_value();
            if (withPoint != parseCell(cell, ',').has_value())
                return withPoint ? '.' : ',';
            // A point is the decimal mark unless semicolons suggest a spreadsheet that groups thousands with it.
            if (withPoint && !doubt && (cell[last] == ',' || separator == ';'))
                doubt = inDoubt(file, row.line,
                                fmt::format("the '{}' in '{}' may mark decimals or thousands", cell[last], cell));
        }
    }
    return doubt ? Result<char>(*doubt) : '.';
}

Failure badCell(const Table& table, const Row& row, std::size_t index, const std::string& file) {
    constexpr std::size_t mostShown = 40;
    const std::string_view cell = row.cells[index];
    const std::size_t column = table.columnsDropped + index + 1;
    std::string hint = "every cell must hold a number, with one decimal mark throughout; nan is one";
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
    const std::optional<char> declared = declaredSeparator(content);
    std::string_view rest = content;
    int line = 1;
    for (; !rest.empty() && (std::cmp_less_equal(line, layout.skipRows) || (declared && line == 1)); ++line)
        takeLine(rest);

    const char separator = declared ? *declared : findSeparator(rest, layout);
    Table table{.rows = splitRows(rest, separator, line)};
    table.dropColumns(layout.skipColumns.value_or(0));
    findMargins(table);
    if (table.rows.empty())
        return badInput({file}, "the file holds no row of numbers");
    if (separator == ',' && !declared && !layout.decimalMark)
        LEEWAY_TRY(checkCommasSeparate(table, declaredCount, file));
    if (!layout.skipColumns && table.count() != declaredCount)
        LEEWAY_TRY(dropRowLabels(table, declaredCount, file));
    if (declaredCount == 0)
        LEEWAY_TRY(checkHeader(table, file));
    const char decimalMark =
        layout.decimalMark ? *layout.decimalMark : LEEWAY_TRY(findDecimalMark(table.rows, separator, file));
    return toArray(table, type, decimalMark, file);
}

} // namespace leeway
