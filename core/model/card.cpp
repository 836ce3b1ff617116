#include "core/model/card_file.h"

#include "core/support/files.h"
#include "core/support/suggest.h"
#include "core/support/user_files/text_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace leeway {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view cardsCsv =
#include "cards.csv.inc"
    ;
constexpr std::uintmax_t maxCardFileBytes = 1 << 20;
constexpr std::string_view extension = ".csv";
constexpr std::string_view driverName = "driver_name";
constexpr std::string_view like = "like";

struct Row {
    std::vector<std::string> cells;
    int line = 0;
};

std::vector<std::string> cellsOf(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool quoted = false;
    for (std::size_t i = 0; i < line.size(); ++i) {
        if (quoted && line.substr(i).starts_with("\"\""))
            cells.back() += line[i++];
        else if (line[i] == '"')
            quoted = !quoted;
        else if (line[i] == separator && !quoted)
            cells.emplace_back();
        else
            cells.back() += line[i];
    }
    for (std::string& cell : cells) {
        cell.erase(cell.find_last_not_of(" \t") + 1);
        cell.erase(0, cell.find_first_not_of(" \t"));
    }
    return cells;
}

/// Without blank rows and comments.
std::vector<Row> rowsOf(std::string_view text, char separator = ',') {
    std::vector<Row> rows;
    for (int line = 1; !text.empty(); ++line) {
        const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
        Row row{cellsOf(text.substr(0, end), separator), line};
        text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
        if (!row.cells.front().starts_with('#') && !std::ranges::all_of(row.cells, &std::string::empty))
            rows.push_back(std::move(row));
    }
    return rows;
}

/// The one that makes the most rows of a figure and its value.
char separatorOf(std::string_view text) {
    return std::ranges::max({',', ';', '\t'}, {}, [&](char separator) {
        return std::ranges::count_if(rowsOf(text, separator), [](const Row& row) {
            return row.cells.size() > 1 && row.cells.front().find_first_of(",;\t") == std::string::npos;
        });
    });
}

/// A spreadsheet may write a decimal comma, and one that separates with semicolons may group thousands with a point.
Result<std::string> withDecimalPoint(std::string value, char separator, const Location& where) {
    const std::size_t mark = value.find_first_of(separator == ';' ? ",." : ",");
    if (mark == std::string::npos || value.find_first_not_of("0123456789.,eE+-") != std::string::npos)
        return value;
    if (mark <= 3 && value.size() == mark + 4 && !value.starts_with('0'))
        return badInput(where, fmt::format("the '{}' in '{}' may mark decimals or thousands", value[mark], value),
                        "leave out a thousands separator, or add a 0 to the decimals");
    if (value.find_first_of(",.") == value.find_last_of(",."))
        value[mark] = '.';
    return value;
}

Result<void> setFigure(Card& card, const CardEntry& entry, const Location& where) {
    if (entry.figure == driverName) {
        card.gpu.name = entry.value;
        return {};
    }
    const auto figure = std::ranges::find(cardFigures(), entry.figure, &CardFigure::name);
    if (figure == cardFigures().end()) {
        std::vector<std::string> names{std::string(driverName), std::string(like)};
        for (const CardFigure& known : cardFigures())
            names.emplace_back(known.name);
        return badInput(where, fmt::format("a card has no figure '{}'", entry.figure),
                        suggestName(entry.figure, names));
    }
    double value = 0;
    const char* end = entry.value.data() + entry.value.size();
    if (const auto parsed = std::from_chars(entry.value.data(), end, value);
        parsed.ec != std::errc{} || parsed.ptr != end)
        return badInput(where, fmt::format("'{}' is '{}', which is not a number", entry.figure, entry.value),
                        "write it with a decimal point, and with no unit or thousands separator");
    if (!(value >= figure->least && value <= figure->most) || (figure->isWhole && value != std::round(value)))
        return badInput(where, fmt::format("'{}' is {}, but must be a {}number from {} to {}", entry.figure,
                                           entry.value, figure->isWhole ? "whole " : "", figure->least, figure->most));
    figure->set(card, value);
    card.estimated.erase(entry.figure);
    if (entry.basis == "estimate")
        card.estimated.insert(entry.figure);
    return {};
}

/// Each row is `card,field,value,basis,source,taken_from_card`, and a card's rows are together.
std::vector<Card> readKnownCards() {
    std::vector<Card> cards;
    const std::vector<Row> rows = rowsOf(cardsCsv);
    for (const auto& [cells, line] : std::span(rows).subspan(1)) {
        if (cards.empty() || cards.back().name != cells[0])
            cards.push_back({cells[0]});
        [[maybe_unused]] const auto set =
            setFigure(cards.back(), {cells[1], cells[2], cells[5].empty() ? cells[3] : "estimate"}, {});
        assert(set);
    }
    return cards;
}

Result<Card> findKnownCard(std::string_view name, std::vector<std::string> otherNames, const Location& where) {
    const std::string wanted = asCardName(name);
    for (const Card& card : knownCards()) {
        if (card.name == wanted)
            return card;
        otherNames.push_back(card.name);
    }
    return badInput(where, fmt::format("unknown card '{}'", name), suggestName(wanted, otherNames));
}

/// Figures that are 0 are not known, and do not count.
const Card& nearestKnownCard(const GpuDescription& gpu) {
    const auto apart = [](double known, double given) { return given == 0 ? 0 : std::abs(known - given); };
    // Threads for each SM tell the data-centre chips from the graphics ones, whose rates differ more than generations.
    return *std::ranges::min_element(knownCards(), {}, [&](const Card& known) {
        return std::tuple(known.gpu.name != gpu.name, apart(known.gpu.maxThreadsPerSm, gpu.maxThreadsPerSm),
                          apart(known.gpu.architecture(), gpu.architecture()),
                          apart(known.gpu.dramPeakGbPerS, gpu.dramPeakGbPerS));
    });
}

/// Another card's figures, as guesses for this one. Those of the whole card grow with it.
Card borrowedFor(const GpuDescription& gpu, Card card) {
    const bool isSame = card.gpu.name == gpu.name && (gpu.smCount == 0 || card.gpu.smCount == gpu.smCount);
    if (isSame)
        return card;
    card.name = asCardName(gpu.name);
    if (gpu.dramPeakGbPerS > 0)
        card.rates.dramGbPerS *= gpu.dramPeakGbPerS / card.gpu.dramPeakGbPerS;
    if (gpu.smCount > 0)
        card.rates.powerLimitWatts *= static_cast<double>(gpu.smCount) / card.gpu.smCount;
    for (const CardFigure& figure : cardFigures())
        if (!figure.isDrivers)
            card.estimated.emplace(figure.name);
    return card;
}

Result<Card> makeCard(const fs::path& file, std::span<const CardEntry> entries) {
    const auto setAll = [&](Card card) -> Result<Card> {
        for (const CardEntry& entry : entries)
            if (entry.figure != like)
                LEEWAY_TRY(setFigure(card, entry, {file, entry.line}));
        return card;
    };
    std::set<std::string_view> seen;
    for (const CardEntry& entry : entries)
        if (!seen.insert(entry.figure).second)
            return badInput({file, entry.line}, fmt::format("'{}' is given twice", entry.figure));
    const GpuDescription given = LEEWAY_TRY(setAll({})).gpu;
    const auto named = std::ranges::find(entries, like, &CardEntry::figure);
    if (named == entries.end() && (!seen.contains("compute_major") || !seen.contains("compute_minor")))
        return badInput({file}, "the file does not say what kind of card it is",
                        "give compute_major and compute_minor, or a row such as 'like,rtx4090'");
    Card card = named == entries.end() ? nearestKnownCard(given)
                                       : LEEWAY_TRY(findKnownCard(named->value, {}, {file, named->line}));
    card = LEEWAY_TRY(setAll(borrowedFor(given, card)));
    card.name = asCardName(file.stem().string());
    if (!seen.contains(driverName))
        card.gpu.name = file.stem();
    if (card.gpu.computeMajor == 7 && card.gpu.computeMinor < 5)
        return badInput({file}, "CUDA 13 compiles for compute capability 7.5 and above");
    return card;
}

std::string quoted(const std::string& cell) {
    std::string text;
    for (const char letter : cell)
        text.append(letter == '"' ? 2 : 1, letter == '\n' || letter == '\r' ? ' ' : letter);
    return cell.find_first_of(",\"") == std::string::npos ? text : '"' + text + '"';
}

fs::path userCardFile(const std::string& name) {
    return (*userCardFolder() / name).concat(extension);
}

} // namespace

std::string asCardName(std::string_view text) {
    std::string name(text);
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return c == ' ' ? '-' : std::tolower(c); });
    return name;
}

Result<Card> readCardFile(const fs::path& file) {
    const std::string text = LEEWAY_TRY(readTextFile(file, maxCardFileBytes));
    const char separator = separatorOf(text);
    std::vector<CardEntry> entries;
    for (auto& [cells, line] : rowsOf(text, separator)) {
        if (line == 1 && declaredSeparator(text))
            continue;
        if (cells.front().find_first_of(",;\t") != std::string::npos || cells.size() < 2)
            return badInput(
                {file, line}, "this row is not 'figure,value,basis'",
                "separate the columns with commas, or all of them with semicolons or tabs; start a title with #");
        cells.resize(std::max<std::size_t>(cells.size(), 3));
        if (!cells[2].empty() && std::isdigit(static_cast<unsigned char>(cells[2].front())) && cells[0] != driverName &&
            cells[2].find_first_not_of("0123456789.") == std::string::npos)
            return badInput({file, line}, fmt::format("'{}' has a comma in its value", cells[0]),
                            "write it with a decimal point, and with no thousands separator");
        if (asCardName(cells[0]) != driverName)
            cells[1] = LEEWAY_TRY(withDecimalPoint(cells[1], separator, {file, line}));
        if (asCardName(cells[0]) != "figure")
            entries.push_back({asCardName(cells[0]), cells[1], asCardName(cells[2]), line});
    }
    return makeCard(file, entries);
}

Result<void> writeCardFile(const fs::path& file, std::span<const CardEntry> entries) {
    LEEWAY_TRY(makeCard(file, entries));
    std::string text = "figure,value,basis\n";
    for (const CardEntry& entry : entries)
        text += fmt::format("{},{},{}\n", entry.figure, quoted(entry.value), quoted(entry.basis));
    return writeFile(file, text);
}

std::optional<fs::path> userCardFolder() {
    if (const char* config = std::getenv("XDG_CONFIG_HOME"); config && *config)
        return fs::path(config) / "leeway/cards";
    if (const char* home = std::getenv("HOME"); home && *home)
        return fs::path(home) / ".config/leeway/cards";
    return {};
}

std::vector<std::string> userCardNames() {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(userCardFolder().value_or(""), error);
         !error && entry != fs::directory_iterator(); entry.increment(error))
        if (entry->path().extension() == extension)
            names.push_back(entry->path().stem());
    std::ranges::sort(names);
    return names;
}

const std::vector<Card>& knownCards() {
    static const std::vector<Card> cards = readKnownCards();
    return cards;
}

Result<Card> findCard(std::string_view name) {
    if (name.find('/') != std::string_view::npos || asCardName(name).ends_with(extension))
        return readCardFile(name);
    std::vector<std::string> own = userCardNames();
    if (const auto found = std::ranges::find(own, asCardName(name), asCardName); found != own.end())
        return readCardFile(userCardFile(*found));
    std::ranges::transform(own, own.begin(), asCardName);
    return findKnownCard(name, own, {});
}

Card cardOf(const GpuDescription& gpu) {
    Card card = borrowedFor(gpu, nearestKnownCard(gpu));
    for (const std::string& name : userCardNames())
        if (auto own = readCardFile(userCardFile(name));
            own && own->gpu.name == gpu.name && own->gpu.smCount == gpu.smCount)
            card = *std::move(own);
    card.gpu = gpu;
    return card;
}

} // namespace leeway
