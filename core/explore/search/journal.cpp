#include "core/explore/search/journal.h"

#include "core/explore/exploration_database.h"
#include "core/explore/figures_json.h"
#include "core/support/files.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>

namespace leeway::search {

namespace {

using Record = nlohmann::ordered_json;

// JSON has no infinity, and writes null for it.
double errorIn(const Record& value) {
    return value.is_null() ? HUGE_VAL : value.get<double>();
}

std::optional<double> optionalIn(const Record& record, const char* key) {
    return record.contains(key) ? std::optional(errorIn(record[key])) : std::nullopt;
}

Record recordOf(const Cost& cost) {
    Record record{{"ms", cost.ms}, {"speedup", cost.speedup}};
    for (const auto& [key, value] : {std::pair{"joules", cost.joules}, {"energy_gain", cost.energyGain}})
        if (value)
            record[key] = *value;
    return record;
}

std::optional<Cost> costIn(const Record& record, const char* key) {
    if (!record.contains(key))
        return std::nullopt;
    const Record& cost = record[key];
    return Cost{cost.at("ms"), cost.at("speedup"), optionalIn(cost, "joules"), optionalIn(cost, "energy_gain")};
}

std::string lineOf(const Entry& entry) {
    Record record{{"moves", entry.moves},    {"plan", toStrings(entry.plan)}, {"status", nameOf(entry.status)},
                  {"cause", entry.cause},    {"outputs", entry.outputsHash},  {"goal", entry.goal},
                  {"when", entry.timestamp}, {"compile_ms", entry.compileMs}, {"unseen", Record::array()}};
    for (const auto& [key, cost] : {std::pair{"screened", entry.screened}, {"checked", entry.checked}})
        if (cost)
            record[key] = recordOf(*cost);
    if (entry.ownError)
        record["error"] = *entry.ownError;
    for (const Entry::UnseenError& unseen : entry.unseen)
        record["unseen"].push_back({{"input", unseen.input}, {"error", unseen.error}});
    // A patch keeps its source's bytes, which need not be UTF-8. Such a plan is checked again.
    if (const Variant* variant = entry.variant.get();
        variant && Record::parse(toText(variant->patch)) == variant->patch)
        record["variant"] = {{"patch", variant->patch},
                             {"ptx", variant->ptx.text()},
                             {"figures", toJson(variant->figures)},
                             {"remarks", variant->remarks}};
    return toText(record);
}

std::optional<Entry> entryIn(const std::string& line) try {
    const Record record = Record::parse(line);
    const Result<Plan> plan = parsePlan(record.at("plan").get<std::vector<std::string>>());
    const auto* status = std::ranges::find(statusNames, record.at("status").get<std::string>());
    if (!plan || status == statusNames.end())
        return std::nullopt;
    Entry entry{.moves = record.at("moves"),
                .plan = *plan,
                .status = static_cast<Entry::Status>(status - statusNames.begin()),
                .cause = record.at("cause"),
                .screened = costIn(record, "screened"),
                .checked = costIn(record, "checked"),
                .ownError = optionalIn(record, "error"),
                .outputsHash = record.at("outputs"),
                .goal = record.at("goal"),
                .timestamp = record.at("when"),
                .compileMs = record.at("compile_ms")};
    for (const Record& unseen : record.at("unseen"))
        entry.unseen.push_back({unseen.at("input"), errorIn(unseen.at("error"))});
    if (const auto variant = record.find("variant"); variant != record.end())
        entry.variant = std::make_shared<const Variant>(Variant{.plan = *plan,
                                                                .patch = variant->at("patch"),
                                                                .ptx = Blob(variant->at("ptx").get<std::string>()),
                                                                .figures = figuresFromJson(variant->at("figures")),
                                                                .remarks = variant->at("remarks")});
    else if (entry.status == Entry::Status::Checked)
        entry.status = Entry::Status::Run;
    return entry.hasFailed() || entry.screened ? std::optional(entry) : std::nullopt;
} catch (const Record::exception&) {
    return std::nullopt;
}

/// None if the file has none, or cannot be read.
std::vector<std::string> linesIn(const std::filesystem::path& file, const std::string& key) {
    std::vector<std::string> lines;
    std::ignore = readDatabase(file, [&](SQLite::Database& database) {
        SQLite::Statement row(database, "SELECT entry FROM search WHERE key = ? ORDER BY rowid");
        for (row.bind(1, key); row.executeStep();)
            lines.push_back(row.getColumn(0).getString());
        return Result<void>();
    });
    return lines;
}

template <typename Change>
Result<void> changeTable(const std::filesystem::path& file, Change change) {
    if (file.empty())
        return {};
    return changeDatabase(file, [&](SQLite::Database& database, bool holdsExploration) -> Result<void> {
        if (!holdsExploration)
            return badInput({file}, "cannot save the search's results: the exploration has gone");
        database.exec("CREATE TABLE IF NOT EXISTS search (key TEXT, moves TEXT, entry TEXT, PRIMARY KEY (key, moves))");
        change(database);
        return {};
    });
}

} // namespace

Journal::Journal(std::string key, const std::optional<std::filesystem::path>& cacheFolder, std::filesystem::path file)
    : m_key(std::move(key)), m_cacheKey("search " + m_key), m_cache(cacheFolder), m_file(std::move(file)) {
    // Another build of Leeway may have other techniques or another model.
    for (std::error_code ignored; const char* program : {"leeway-compiler", "leeway-emulator"})
        m_cacheKey += std::to_string(
            std::filesystem::last_write_time(programFolder() / program, ignored).time_since_epoch().count());
}

std::vector<Entry> Journal::read(std::span<const std::filesystem::path> files) const {
    std::vector<std::string> lines;
    for (const std::filesystem::path& file : files)
        if (!file.empty())
            std::ranges::move(linesIn(file, m_key), std::back_inserter(lines));
    std::istringstream cached(m_cache ? m_cache->find(m_cacheKey).value_or("") : "");
    for (std::string line; std::getline(cached, line);)
        lines.push_back(std::move(line));

    std::vector<Entry> entries;
    for (const std::string& line : lines) {
        std::optional<Entry> entry = entryIn(line);
        if (!entry)
            continue;
        const auto known = std::ranges::find(entries, entry->moves, &Entry::moves);
        if (known == entries.end())
            entries.push_back(std::move(*entry));
        else if (entry->status > known->status)
            *known = std::move(*entry);
    }
    return entries;
}

Result<void> Journal::write(std::span<const Entry> entries) {
    std::vector<std::pair<std::string, std::string>> added;
    for (const Entry& entry : entries) {
        const auto& line = added.emplace_back(toText(entry.moves), lineOf(entry));
        const auto known = std::ranges::find(m_lines, line.first, &std::pair<std::string, std::string>::first);
        (known == m_lines.end() ? m_lines.emplace_back() : *known) = line;
    }
    if (m_cache) {
        std::string text;
        for (const auto& [moves, line] : m_lines)
            text += line + '\n';
        m_cache->store(m_cacheKey, text);
    }
    return changeTable(m_file, [&](SQLite::Database& database) {
        for (const auto& [moves, line] : added) {
            SQLite::Statement insert(
                database, "INSERT INTO search VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET entry = excluded.entry");
            insert.bind(1, m_key);
            insert.bind(2, moves);
            insert.bind(3, line);
            insert.exec();
        }
    });
}

Result<void> Journal::clear() {
    m_lines.clear();
    return changeTable(m_file, [&](SQLite::Database& database) {
        SQLite::Statement remove(database, "DELETE FROM search WHERE key = ?");
        remove.bind(1, m_key);
        remove.exec();
    });
}

} // namespace leeway::search
