#include "core/workload/table/splitting.h"

#include "core/support/user_files/text_file.h"
#include "core/workload/table/cells.h"
#include "core/workload/text.h"

#include <utility>

namespace leeway::tables {

namespace {

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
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
           !(first.find(' ') == std::string_view::npos && (first.ends_with('!') || first.ends_with('?')));
}

/// Takes one cell and its separator off `rest`. A quoted cell may hold separators and line ends. As a
/// separator, a space stands for any run of blanks.
std::string_view takeCell(std::string_view& rest, char separator, int& line) {
    rest.remove_prefix(std::min(rest.find_first_not_of(separator == '\t' ? " " : " \t"), rest.size()));
    std::size_t close = rest.starts_with('"') ? rest.find('"', 1) : std::string_view::npos;
    while (close != std::string_view::npos && rest.substr(close).starts_with("\"\""))
        close = rest.find('"', close + 2);
    const char ends[] = {'\n', separator, separator == ' ' ? '\t' : separator, '\0'};
    const std::size_t end =
        std::min(rest.find_first_of(ends, close == std::string_view::npos ? 0 : close), rest.size());
    std::string_view cell = text::trimmed(rest.substr(0, end));
    line += static_cast<int>(std::ranges::count(rest.substr(0, end), '\n'));
    if (close != std::string_view::npos && cell.size() == close + 1)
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

/// The first lines that hold only numbers or, if there are none, those that hold any digit.
std::string sampleOf(std::string_view rest) {
    std::string ofNumbers;
    std::string ofOthers;
    for (int lines = 0; !rest.empty() && lines < 1000; ++lines) {
        const std::string_view line = text::trimmed(takeLine(rest));
        if (isComment(line) || std::ranges::none_of(line, text::isDigit))
            continue;
        (line.find_first_not_of("0123456789+-.,;|'\t \"eEdDnNaAiIfF") == std::string_view::npos ? ofNumbers : ofOthers)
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

} // namespace

std::string normalised(std::string text) {
    constexpr std::pair<std::string_view, std::string_view> replacements[] = {
        {"\r\n", "\n"},  {"\r", "\n"},    {"\uFEFF", ""},  {"\u2212", "-"},
        {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"\u2019", "'"}};
    for (const auto& [from, to] : replacements)
        text = replaceAll(text, from, to);
    return text;
}

Table splitTable(std::string_view text, const TextLayout& layout) {
    const std::optional<char> declared = declaredSeparator(text);
    int line = 1;
    for (; !text.empty() && (std::cmp_less_equal(line, layout.skipRows) || (declared && line == 1)); ++line)
        takeLine(text);
    const char separator = declared ? *declared : findSeparator(text, layout);
    Table table{
        .rows = splitRows(text, separator, line), .separator = separator, .isSeparatorDeclared = declared.has_value()};
    table.dropColumns(layout.skipColumns.value_or(0));
    return table;
}

} // namespace leeway::tables
