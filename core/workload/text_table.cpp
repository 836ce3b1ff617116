// Tables of numbers as people and spreadsheets save them. The separator comes from the lines that hold only numbers,
// and the decimal mark from the numbers that can be read in only one way. What stays in doubt is an error.

#include "core/support/files.h"
#include "core/workload/data_files.h"
#include "core/workload/limits.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <utility>

namespace leeway {

namespace {

constexpr auto npos = std::string_view::npos;

struct Row {
    int line = 0;
    std::vector<std::string_view> cells; ///< Trimmed and unquoted, without the empty ones at the end.
};

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

/// One kind of line end, and ASCII for the byte-order mark, the minus sign and the no-break spaces.
std::string normalised(std::string text) {
    constexpr std::pair<std::string_view, std::string_view> replacements[] = {
        {"\r\n", "\n"}, {"\r", "\n"}, {"\uFEFF", ""}, {"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}};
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
        if (isComment(rest.substr(0, rest.find('\n'))))
            continue;
        Row row{.line = line};
        while (!rest.empty() && rest.front() != '\n')
            row.cells.push_back(takeCell(rest, separator, line));
        while (!row.cells.empty() && row.cells.back().empty())
            row.cells.pop_back();
        if (!row.cells.empty())
            rows.push_back(std::move(row));
    }
    return rows;
}

/// Whether a cell is meant as a value, though it may be mistyped or stand for a missing one.
bool isMeantAsNumber(std::string_view cell) {
    const std::string lower = text::lowerCase(cell);
    if (parseNumber(cell) || lower == "na" || lower == "n/a" || lower == "null" || lower == "none" || lower == "-" ||
        (lower.starts_with('#') && lower.size() > 1 && lower.find(' ') == npos))
        return true;
    if (cell >= "\uFF10" && cell < "\uFF1A") // It starts with a full-width digit.
        return true;
    return !cell.empty() && !text::isLetter(cell.front()) && std::ranges::any_of(cell, text::isDigit) &&
           std::ranges::count_if(cell, text::isLetter) <= 1;
}

/// Drops the titles and headers above the values, and the empty columns to their left. A row that has both words and
/// values is a title only if it starts with a word and is not as wide as the table.
void dropMargins(std::vector<Row>& rows) {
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
    rows.erase(rows.begin(), first);
    while (!rows.empty() && std::ranges::all_of(rows, [](const Row& row) { return row.cells.front().empty(); })) {
        for (Row& row : rows)
            row.cells.erase(row.cells.begin());
    }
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
    if (cell.find_first_of(decimalMark == '.' ? ", '" : ",. '") == npos)
        return parseNumber(cell);
    const std::size_t point = std::min(cell.find(decimalMark), cell.size());
    std::string plain(cell.substr(0, point));
    for (const char mark : {otherMark(decimalMark), ' ', '\''}) {
        if (isGrouped(plain, mark))
            std::erase(plain, mark);
    }
    if (plain.find('.') != npos)
        return std::nullopt;
    return parseNumber(point == cell.size() ? plain : plain.append(".").append(cell.substr(point + 1)));
}

/// The first lines that hold only numbers or, if there are none, those that hold any digit.
std::string sampleOf(std::string_view rest) {
    std::string ofNumbers;
    std::string ofOthers;
    for (int lines = 0; !rest.empty() && lines < 1000; ++lines) {
        const std::string_view line = text::trimmed(takeLine(rest));
        if (isComment(line) || std::ranges::none_of(line, text::isDigit))
            continue;
        (line.find_first_not_of("0123456789+-.,;|'\t \"eEnNaAiIfF") == npos ? ofNumbers : ofOthers).append(line) +=
            '\n';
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
Result<void> checkCommasSeparate(const std::vector<Row>& rows, const std::string& file) {
    const auto isInteger = [](std::string_view cell) { return cell.find_first_not_of("+-0123456789") == npos; };
    if (!std::ranges::all_of(rows, [&](const Row& row) { return std::ranges::all_of(row.cells, isInteger); }))
        return {};
    for (const Row& row : rows) {
        if (row.cells.size() < 2)
            continue;
        const std::string_view second = row.cells[1];
        const bool ragged = row.cells.size() == 2 && (rows.front().cells.size() == 1 || rows.back().cells.size() == 1);
        if (ragged || row.cells[0] == "-0" || (row.cells.size() == 2 && second.size() > 1 && second.front() == '0'))
            return inDoubt(
                file, row.line,
                fmt::format("the comma in '{},{}' may be a decimal mark or a separator", row.cells[0], second));
    }
    return {};
}

Result<char> findDecimalMark(const std::vector<Row>& rows, char separator, const std::string& file) {
    if (separator == ',')
        LEEWAY_TRY(checkCommasSeparate(rows, file));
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

Failure badCell(const Location& where, std::size_t column, std::string_view cell, bool inFirstRow) {
    constexpr std::size_t mostShown = 40;
    return badInput(
        where,
        cell.empty() ? fmt::format("column {} is empty", column + 1)
                     : fmt::format("'{}' in column {} is not a number", cell.substr(0, mostShown), column + 1),
        inFirstRow ? fmt::format("every column must hold numbers; if this row is a heading, set skip_rows = {} "
                                 "on the buffer",
                                 where.line)
                   : "every cell must hold a number, with one decimal mark throughout; nan is one");
}

Result<Array> toArray(const std::vector<Row>& rows, ScalarType type, char decimalMark, const std::string& file) {
    const std::size_t columns = rows.front().cells.size();
    for (const Row& row : rows) {
        if (row.cells.size() != columns && std::ranges::none_of(row.cells, isMeantAsNumber))
            return badInput({file, row.line}, "this row holds words, among rows of numbers",
                            "remove it, or start it with #");
        if (row.cells.size() != columns)
            return badInput({file, row.line}, fmt::format("this row has {} columns, but the one on line {} has {}",
                                                          row.cells.size(), rows.front().line, columns));
    }
    ArrayBuilder array(type,
                       rows.size() == 1 || columns == 1 ? Shape{rows.size() * columns} : Shape{rows.size(), columns});
    std::uint64_t index = 0;
    for (const Row& row : rows) {
        for (std::size_t column = 0; column < columns; ++column) {
            const std::optional<Number> number = parseCell(row.cells[column], decimalMark);
            if (!number)
                return badCell({file, row.line}, column, row.cells[column], &row == &rows.front());
            if (!array.store(index++, *number))
                return badInput({file, row.line},
                                fmt::format("column {} {}", column + 1, describeMisfit(type, *number)));
        }
    }
    return array.finish();
}

} // namespace

Result<Array> readTextTable(const std::filesystem::path& path, ScalarType type, const TextLayout& layout) {
    const std::string file = path.string();
    const std::string content = normalised(LEEWAY_TRY(readFile(path, limits::textFileBytes)));
    if (content.find('\0') != npos)
        return badInput({file}, "the file is not UTF-8 text", "save it as CSV in UTF-8, not as UTF-16 or a workbook");
    std::string_view rest = content;
    int line = 1;
    for (; !rest.empty() && std::cmp_less_equal(line, layout.skipRows); ++line)
        takeLine(rest);

    const char separator = findSeparator(rest, layout);
    std::vector<Row> rows = splitRows(rest, separator, line);
    dropMargins(rows);
    if (rows.empty())
        return badInput({file}, "the file holds no row of numbers");
    const char decimalMark =
        layout.decimalMark ? *layout.decimalMark : LEEWAY_TRY(findDecimalMark(rows, separator, file));
    return toArray(rows, type, decimalMark, file);
}

} // namespace leeway
