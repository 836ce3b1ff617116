// The `.leeway` format. docs/explorations.md describes it.

#include "core/explore/exploration.h"

#include "core/explore/figures_json.h"
#include "core/support/files.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace leeway {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

namespace {

constexpr int applicationId = 0x4c656577; // "Leew"
constexpr int formatVersion = 1;
constexpr int busyTimeoutMs = 10'000;

constexpr const char* schema = R"(
    DROP TABLE IF EXISTS workload;
    DROP TABLE IF EXISTS sources;
    DROP TABLE IF EXISTS data_files;
    DROP TABLE IF EXISTS variants;
    CREATE TABLE workload (relative_path BLOB, absolute_path BLOB, text BLOB, settings TEXT, notes TEXT);
    CREATE TABLE sources (name BLOB PRIMARY KEY, text BLOB);
    CREATE TABLE data_files (name BLOB PRIMARY KEY, hash TEXT);
    CREATE TABLE variants (name TEXT PRIMARY KEY, notes TEXT, plan TEXT, patch BLOB, ptx TEXT, figures TEXT, remarks TEXT);
)";

struct Bytes {
    const std::string& bytes;
};

void bind(SQLite::Statement& statement, int index, const std::string& text) {
    statement.bind(index, text);
}

void bind(SQLite::Statement& statement, int index, Bytes blob) {
    statement.bind(index, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
}

template <typename... Values>
void insert(SQLite::Database& database, std::string_view table, const Values&... values) {
    std::string marks = "?";
    for (std::size_t i = 1; i < sizeof...(values); ++i)
        marks += ", ?";
    SQLite::Statement statement(database, fmt::format("INSERT INTO {} VALUES ({})", table, marks));
    int index = 0;
    (bind(statement, ++index, values), ...);
    statement.exec();
}

/// Whether the database holds an exploration that this release can read. False if it holds nothing at all.
Result<bool> checkFormat(SQLite::Database& database, const fs::path& path) {
    if (database.execAndGet("PRAGMA application_id").getInt() != applicationId) {
        if (database.execAndGet("SELECT count(*) FROM sqlite_master").getInt() == 0)
            return false;
        return badInput({path}, "this is a database, but not an exploration");
    }
    if (const int version = database.execAndGet("PRAGMA user_version").getInt(); version > formatVersion)
        return badInput(
            {path},
            fmt::format("this exploration has format {}, and this Leeway reads up to {}", version, formatVersion),
            "use a newer Leeway; the file has not been changed");
    return true;
}

std::vector<std::string> stringsOf(const SQLite::Column& column) {
    return Json::parse(column.getString());
}

Result<Exploration> read(SQLite::Database& database, const fs::path& path) {
    SQLite::Statement workload(database, "SELECT relative_path, absolute_path, text, settings, notes FROM workload");
    workload.executeStep();
    Exploration exploration{.workloadText = workload.getColumn(2).getString(),
                            .settings = stringsOf(workload.getColumn(3)),
                            .notes = workload.getColumn(4).getString()};
    // The file may have moved with its workload, or without it.
    std::error_code ignored;
    exploration.workloadPath = (folderOf(path) / workload.getColumn(0).getString()).lexically_normal();
    if (const fs::path absolute = workload.getColumn(1).getString();
        !fs::exists(exploration.workloadPath, ignored) && fs::exists(absolute, ignored))
        exploration.workloadPath = absolute;

    for (SQLite::Statement row(database, "SELECT name, text FROM sources ORDER BY rowid"); row.executeStep();)
        exploration.sources.push_back({row.getColumn(0).getString(), row.getColumn(1).getString()});
    for (SQLite::Statement row(database, "SELECT name, hash FROM data_files"); row.executeStep();)
        exploration.dataHashes[row.getColumn(0).getString()] = row.getColumn(1).getString();
    for (SQLite::Statement row(database,
                               "SELECT name, notes, plan, patch, ptx, figures, remarks FROM variants ORDER BY rowid");
         row.executeStep();) {
        const Plan plan = LEEWAY_TRY(parsePlan(stringsOf(row.getColumn(2))));
        exploration.variants.push_back({row.getColumn(0).getString(), row.getColumn(1).getString(), plan,
                                        row.getColumn(3).getString(), row.getColumn(4).getString(),
                                        figuresFromJson(Json::parse(row.getColumn(5).getString())),
                                        stringsOf(row.getColumn(6))});
    }
    if (exploration.sources.empty())
        return badInput({path}, "the exploration is damaged: it holds no source");
    return exploration;
}

void write(SQLite::Database& database, const fs::path& path, const Exploration& exploration) {
    database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};", applicationId, formatVersion));
    database.exec(schema);
    const fs::path workload = folderOf(exploration.workloadPath) / exploration.workloadPath.filename();
    insert(database, "workload", Bytes{workload.lexically_relative(folderOf(path)).native()}, Bytes{workload.native()},
           Bytes{exploration.workloadText}, toText(exploration.settings), exploration.notes);
    for (const SourceFile& file : exploration.sources)
        insert(database, "sources", Bytes{file.name}, Bytes{file.text});
    for (const auto& [name, hash] : exploration.dataHashes)
        insert(database, "data_files", Bytes{name}, hash);
    for (const Variant& variant : exploration.variants)
        insert(database, "variants", variant.name, variant.notes, toText(toStrings(variant.plan)), Bytes{variant.patch},
               variant.ptx, toText(toJson(variant.figures)), toText(variant.remarks));
}

/// Runs `change`, which is told whether the file holds an exploration, in one transaction that other writers wait for.
template <typename Change>
Result<void> modify(const fs::path& path, Change change) try {
    SQLite::Database database(folderOf(path) / path.filename(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE,
                              busyTimeoutMs);
    SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
    LEEWAY_TRY(change(database, LEEWAY_TRY(checkFormat(database, path))));
    transaction.commit();
    return {};
} catch (const std::exception& error) {
    return badInput({path}, fmt::format("cannot save the exploration: {}", error.what()),
                    "what was there has not been changed; try another name or folder");
}

} // namespace

Result<Exploration> loadExploration(const fs::path& path) try {
    if (std::error_code error; !fs::exists(fs::status(path, error)))
        return badInput({path}, "cannot read the file: " + error.message());
    // It is opened for writing, where that is allowed, only so that SQLite can roll back a save that was cut short.
    SQLite::Database database(folderOf(path) / path.filename(), SQLite::OPEN_READWRITE, busyTimeoutMs);
    const SQLite::Transaction snapshot(database);
    if (!LEEWAY_TRY(checkFormat(database, path)))
        return badInput({path}, "the file is empty");
    return read(database, path);
} catch (const std::exception& error) {
    return badInput({path}, fmt::format("this is not an exploration, or it is damaged: {}", error.what()),
                    "the file has not been changed");
}

Result<void> saveExploration(const fs::path& path, const Exploration& exploration) {
    return modify(path, [&](SQLite::Database& database, bool) {
        write(database, path, exploration);
        return Result<void>();
    });
}

Result<void> addToExploration(const fs::path& path, const Exploration& exploration) {
    return modify(path, [&](SQLite::Database& database, bool holdsOne) -> Result<void> {
        Exploration all = holdsOne ? LEEWAY_TRY(read(database, path)) : exploration;
        if (std::tie(all.workloadText, all.settings, all.sources, all.dataHashes) !=
            std::tie(exploration.workloadText, exploration.settings, exploration.sources, exploration.dataHashes))
            return badInput(
                {path}, "its variants are for another workload, source, data or --set, so this one cannot join them",
                "save to a new file, or run this exploration itself to add to it");
        if (!holdsOne)
            all.variants.clear();
        for (const Variant& variant : exploration.variants)
            if (!variant.plan.empty() || all.variants.empty())
                LEEWAY_TRY(keepVariant(all, variant));
        write(database, path, all);
        return {};
    });
}

} // namespace leeway
