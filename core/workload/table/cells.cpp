#include "core/workload/table/cells.h"

#include "core/workload/text.h"

#include <fmt/core.h>

namespace leeway::tables {

namespace {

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

Failure inDoubt(const std::string& file, int line, std::string message) {
    return badInput({file, line}, std::move(message), R"(say which with decimal = "," or decimal = "." on the buffer)");
}

} // namespace

bool isMeantAsNumber(std::string_view cell) {
    const std::string lower = text::lowerCase(cell);
    if (parseNumber(cell) || lower == "na" || lower == "n/a" || lower == "null" || lower == "none" || lower == "-" ||
        lower == emptyQuotes ||
        (lower.starts_with('#') && lower.size() > 1 && lower.find(' ') == std::string_view::npos))
        return true;
    if (cell >= "\uFF10" && cell < "\uFF1A") // It starts with a full-width digit.
        return true;
    return !cell.empty() && !text::isLetter(cell.front()) && std::ranges::any_of(cell, text::isDigit) &&
           std::ranges::count_if(cell, text::isLetter) <= 1;
}

std::optional<Number> parseCell(std::string_view cell, char decimalMark) {
    if (decimalMark == '.' || cell.find('.') == std::string_view::npos)
        if (std::optional<Number> number = parseNumber(cell))
            return number;
    const std::size_t point = std::min(cell.find(decimalMark), cell.size());
    std::string plain(cell.substr(0, point));
    for (const char mark : {otherMark(decimalMark), ' ', '\''}) {
        if (isGrouped(plain, mark))
            std::erase(plain, mark);
    }
    if (plain.find('.') != std::string_view::npos)
        return std::nullopt;
    if (point < cell.size())
        plain.append(".").append(cell.substr(point + 1));
    // Fortran writes a double's exponent with D.
    if (const std::size_t exponent = plain.find_first_of("dD"); exponent != std::string_view::npos && point < exponent)
        plain[exponent] = 'e';
    return parseNumber(plain);
}

Result<char> findDecimalMark(const Table& table, const std::string& file) {
    std::optional<Failure> doubt;
    for (const Row& row : table.rows) {
        for (const std::string_view cell : row.cells) {
            const std::size_t last = cell.find_last_of(".,");
            if (last == std::string_view::npos)
                continue;
            const bool withPoint = parseCell(cell, '.').has_value();
            if (withPoint != parseCell(cell, ',').has_value())
                return withPoint ? '.' : ',';
            // A point is the decimal mark unless semicolons suggest a spreadsheet that groups thousands with it.
            if (withPoint && !doubt && (cell[last] == ',' || table.separator == ';'))
                doubt = inDoubt(file, row.line,
                                fmt::format("the '{}' in '{}' may mark decimals or thousands", cell[last], cell));
        }
    }
    return doubt ? Result<char>(*doubt) : '.';
}

Result<void> checkCommasSeparate(const Table& table, std::uint64_t declaredCount, const std::string& file) {
    const std::vector<Row>& rows = table.rows;
    const auto isInteger = [](std::string_view cell) {
        return cell.find_first_not_of("+-0123456789") == std::string_view::npos;
    };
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

} // namespace leeway::tables
