// The `.leeway` format. docs/explorations.md describes it.

#include "core/explore/exploration.h"

#include "core/explore/exploration_database.h"
#include "core/explore/figures_json.h"
#include "core/explore/keeping/embedded_data.h"
#include "core/explore/keeping/merging.h"
#include "core/explore/unsaved_workload.h"
#include "core/support/files.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <sqlite3.h>

#include <fstream>
#include <unistd.h>

namespace leeway {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

namespace {

constexpr int applicationId = 0x4c656577; // "Leew"
/// A file gets the oldest format that holds all of it, so that older releases go on opening what they can.
constexpr int plainFormat = 1;
constexpr int embeddingFormat = 2;
constexpr int formatVersion = embeddingFormat;
constexpr int busyTimeoutMs = 10'000;

constexpr const char* schema = R"(
    DROP TABLE IF EXISTS workload;
    DROP TABLE IF EXISTS sources;
    DROP TABLE IF EXISTS data_files;
    DROP TABLE IF EXISTS variants;
    DROP TABLE IF EXISTS embedded_data;
    CREATE TABLE workload (relative_path BLOB, absolute_path BLOB, text BLOB, settings TEXT, notes TEXT);
    CREATE TABLE sources (name BLOB PRIMARY KEY, text BLOB);
    CREATE TABLE data_files (name BLOB PRIMARY KEY, hash TEXT);
    CREATE TABLE variants (name TEXT PRIMARY KEY, notes TEXT, plan TEXT, patch BLOB, ptx TEXT, figures TEXT, remarks TEXT);
)";

struct Bytes {
    std::string_view bytes;
};

void bind(SQLite::Statement& statement, int index, const std::string& text) {
    statement.bind(index, text);
}

void bind(SQLite::Statement& statement, int index, Bytes blob) {
    // SQLite takes a null pointer for NULL.
    statement.bind(index, blob.bytes.empty() ? "" : blob.bytes.data(), static_cast<int>(blob.bytes.size()));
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

/// Some bytes of a file, or as many zeros.
std::string bytesAt(const fs::path& file, std::streamoff offset, std::ios::seekdir from, std::size_t count) {
    std::string bytes(count, '\0');
    if (std::error_code ignored; fs::is_regular_file(file, ignored))
        std::ifstream(file, std::ios::binary).seekg(offset, from).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

/// The journal of a transaction over several databases ends with the name of a file, which SQLite deletes once it has
/// rolled back. Leeway makes no such journal.
Result<void> checkJournal(const fs::path& file, const fs::path& path) {
    constexpr std::string_view mark = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
    if (bytesAt(file.string() + "-journal", -std::ssize(mark), std::ios::end, mark.size()) == mark)
        return badInput({path}, "the journal beside it names another file, and was not written by Leeway",
                        fmt::format("remove {}-journal", path.filename().string()));
    return {};
}

/// No SQL that the file holds is ever run.
SQLite::Database openDatabase(const fs::path& file, int flags) {
    SQLite::Database database(file, flags, busyTimeoutMs);
    for (const int feature : {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_FKEY,
                              SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        database.check(sqlite3_db_config(database.getHandle(), feature, 0, nullptr));
    database.check(sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
    database.check(sqlite3_drop_modules(database.getHandle(), nullptr));
    return database;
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
    for (const std::string table : {"workload", "sources", "data_files", "variants", "search", "embedded_data"})
        for (SQLite::Statement column(database, "PRAGMA table_xinfo(" + table + ")"); column.executeStep();)
            if (column.getColumn("hidden").getInt() != 0)
                return badInput({path}, fmt::format("the exploration is damaged: '{}' has a computed column", table));
    return true;
}

std::vector<std::string> stringsOf(const SQLite::Column& column) {
    return Json::parse(column.getString());
}

Failure damagedExploration(const fs::path& path, std::string_view how) {
    return badInput({path}, fmt::format("the exploration is damaged: {}", how), "the file has not been changed");
}

Result<void> readEmbeddedData(SQLite::Database& database, const fs::path& path, Exploration& exploration) {
    if (database.execAndGet("PRAGMA user_version").getInt() < embeddingFormat)
        return {};
    exploration.embeddedData.emplace();
    for (SQLite::Statement row(database, "SELECT name, hash, bytes FROM embedded_data"); row.executeStep();) {
        const std::string name = row.getColumn(0).getString();
        const Blob& copy = (*exploration.embeddedData)[name] = Blob(row.getColumn(2).getString());
        if (copy.hash() != row.getColumn(1).getString())
            return damagedExploration(path, fmt::format("its copy of '{}' is not what was saved", name));
    }
    // That file would be read from disk, and embedded by the next save.
    if (const std::optional<std::string> name = missingCopyIn(exploration))
        return damagedExploration(path, fmt::format("it embeds its data, but has no copy of '{}'", *name));
    return {};
}

Result<Exploration> read(SQLite::Database& database, const fs::path& path) {
    SQLite::Statement workload(database, "SELECT relative_path, absolute_path, text, settings, notes FROM workload");
    workload.executeStep();
    Exploration exploration{.workloadText = workload.getColumn(2).getString(),
                            .settings = stringsOf(workload.getColumn(3)),
                            .notes = workload.getColumn(4).getString()};
    for (SQLite::Statement row(database, "SELECT name, text FROM sources ORDER BY rowid"); row.executeStep();)
        exploration.sources.push_back({row.getColumn(0).getString(), row.getColumn(1).getString()});
    for (SQLite::Statement row(database, "SELECT name, hash FROM data_files"); row.executeStep();)
        exploration.dataHashes[row.getColumn(0).getString()] = row.getColumn(1).getString();
    for (SQLite::Statement row(database,
                               "SELECT name, notes, plan, patch, ptx, figures, remarks FROM variants ORDER BY rowid");
         row.executeStep();) {
        const Result<Plan> plan = parsePlan(stringsOf(row.getColumn(2)));
        if (!plan)
            return damagedExploration(path, plan.error().message);
        exploration.variants.push_back({row.getColumn(0).getString(), row.getColumn(1).getString(), *plan,
                                        row.getColumn(3).getString(), Blob(row.getColumn(4).getString()),
                                        figuresFromJson(Json::parse(row.getColumn(5).getString())),
                                        stringsOf(row.getColumn(6))});
    }
    if (exploration.sources.empty())
        return damagedExploration(path, "it holds no source");
    // These go into `#line` and into the headers of patches, and the system would cut one short at a zero.
    for (const SourceFile& file : exploration.sources)
        if (file.name.empty() || file.name.find_first_of(std::string_view("\0\n\r", 3)) != std::string::npos)
            return damagedExploration(path, "the name of a source is not that of a file");

    // The file may have moved with its workload, or without it. A workload that has no file is where its source is.
    const auto isThere = [&](const fs::path& place) {
        std::error_code ignored;
        return fs::exists(isUnsavedWorkload(place) ? place.parent_path() / exploration.sources.front().name : place,
                          ignored);
    };
    exploration.workloadPath = (folderOf(path) / workload.getColumn(0).getString()).lexically_normal();
    if (const fs::path absolute = workload.getColumn(1).getString();
        !isThere(exploration.workloadPath) && isThere(absolute))
        exploration.workloadPath = absolute;
    LEEWAY_TRY(readEmbeddedData(database, path, exploration));
    return exploration;
}

void write(SQLite::Database& database, const fs::path& path, const Exploration& exploration) {
    database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};", applicationId,
                              exploration.embeddedData ? embeddingFormat : plainFormat));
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
               std::string(variant.ptx.text()), toText(toJson(variant.figures)), toText(variant.remarks));
    if (!exploration.embeddedData)
        return;
    database.exec("CREATE TABLE embedded_data (name BLOB PRIMARY KEY, hash TEXT, bytes BLOB)");
    for (const auto& [name, copy] : *exploration.embeddedData)
        insert(database, "embedded_data", Bytes{name}, copy.hash(), Bytes{copy.text()});
}

/// If it embeds its data, the workload may have come to name more.
Result<Exploration> completed(Exploration exploration) {
    if (exploration.embeddedData)
        return withDataEmbedded(std::move(exploration));
    return exploration;
}

/// Gives back the room of deleted variants and data. That makes every table anew, so they must all be Leeway's own.
void compact(SQLite::Database& database) {
    const auto numberOf = [&](const char* query) { return database.execAndGet(query).getInt64(); };
    if (numberOf("PRAGMA freelist_count") > std::max<std::int64_t>(numberOf("PRAGMA page_count") / 4, 64) &&
        numberOf("SELECT count(*) FROM sqlite_master WHERE sql NOT NULL AND (type != 'table' OR name NOT IN "
                 "('workload', 'sources', 'data_files', 'variants', 'embedded_data', 'search'))") == 0)
        database.tryExec("VACUUM");
}

Failure cannotSave(const fs::path& path, std::string_view cause, std::string_view remedy) {
    return badInput({path}, fmt::format("cannot save the exploration: {}", cause),
                    fmt::format("what was there has not been changed; {}", remedy));
}

/// SQLite's own words for these are "disk I/O error" and "unable to open database file".
Failure cannotSave(const fs::path& path, const SQLite::Exception& error) {
    constexpr std::string_view elsewhere = "save it under another name, or in another folder";
    if (error.getErrorCode() == SQLITE_FULL || error.getExtendedErrorCode() == SQLITE_IOERR_WRITE)
        return cannotSave(path, "the disk is full, or you are over your quota", "make room, or save to another disk");
    if (error.getErrorCode() == SQLITE_BUSY)
        return cannotSave(path, "another program is using the file", "try again");
    if (error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB)
        return cannotSave(path, "the file that is there is damaged, or is not an exploration", elsewhere);
    if (eaccess(folderOf(path).c_str(), W_OK) != 0)
        return cannotSave(path, errno == ENOENT ? "its folder does not exist" : "its folder is read-only",
                          "save it in another folder");
    if (eaccess(path.c_str(), W_OK) != 0 && errno != ENOENT)
        return cannotSave(path, "the file is read-only", elsewhere);
    if (std::string_view(error.what()).starts_with("no such "))
        return cannotSave(path, fmt::format("the file that is there is damaged ({})", error.what()), elsewhere);
    return cannotSave(path, error.what(), elsewhere);
}

Result<void> changeInPlace(const fs::path& file, const fs::path& path, const DatabaseChange& change) try {
    LEEWAY_TRY(checkJournal(file, path));
    SQLite::Database database = openDatabase(file, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
    LEEWAY_TRY(change(database, LEEWAY_TRY(checkFormat(database, path))));
    transaction.commit();
    compact(database);
    return {};
} catch (const SQLite::Exception& error) {
    return cannotSave(path, error);
} catch (const Json::exception&) {
    return cannotSave(path, "the file that is there is damaged", "save it under another name");
} catch (const std::exception& error) {
    return cannotSave(path, error.what(), "try another name or folder");
}

Result<void> load(const fs::path& file, int flags, const fs::path& path, const DatabaseReader& reader) {
    SQLite::Database database = openDatabase(file, flags);
    const SQLite::Transaction snapshot(database);
    if (!LEEWAY_TRY(checkFormat(database, path)))
        return badInput({path}, "the file is empty");
    return reader(database);
}

/// For a file that cannot be read without writing, as when a save that was cut short must be rolled back.
Result<void> loadCopy(const fs::path& file, const fs::path& path, const DatabaseReader& reader) {
    const ScratchFolder scratch = LEEWAY_TRY(ScratchFolder::create());
    const fs::path copy = scratch.path() / "copy";
    for (const char* suffix : {"-journal", "-wal", ""})
        if (fs::is_regular_file(file.string() + suffix))
            LEEWAY_TRY(writeFile(copy.string() + suffix, LEEWAY_TRY(readFile(file.string() + suffix))));
    LEEWAY_TRY(checkJournal(copy, path));
    return load(copy, SQLite::OPEN_READWRITE, path, reader);
}

} // namespace

Result<void> readDatabase(const fs::path& path, const DatabaseReader& reader) try {
    if (std::error_code error; !fs::exists(fs::status(path, error)))
        return badInput({path}, "cannot read the file: " + error.message());
    if (!fs::is_regular_file(path))
        return badInput({path}, "this is not an exploration, nor a regular file");
    const fs::path file = fs::canonical(path);
    // Even to read a database with a write-ahead log, SQLite makes files beside it.
    constexpr std::streamoff versionsOffset = 18;
    if (fs::exists(file.string() + "-wal") ||
        bytesAt(file, versionsOffset, std::ios::beg, 2).find('\2') != std::string::npos)
        return loadCopy(file, path, reader);
    try {
        return load(file, SQLite::OPEN_READONLY, path, reader);
    } catch (const SQLite::Exception& error) {
        if (error.getExtendedErrorCode() != SQLITE_READONLY_ROLLBACK)
            throw;
    }
    return loadCopy(file, path, reader);
} catch (const std::exception& error) {
    return badInput({path}, fmt::format("this is not an exploration, or it is damaged: {}", error.what()),
                    "the file has not been changed");
}

Result<void> changeDatabase(const fs::path& path, const DatabaseChange& change) {
    std::error_code error;
    const fs::path file = fs::weakly_canonical(folderOf(path) / path.filename(), error);
    if (error)
        return cannotSave(path, error.message(), "try another name or folder");
    const bool isNew = !fs::exists(file, error);
    Result<void> changed = changeInPlace(file, path, change);
    if (!changed && isNew && fs::file_size(file, error) == 0)
        fs::remove(file, error);
    return changed;
}

Result<Exploration> updateExploration(const fs::path& path, const ExplorationUpdate& update) {
    Exploration written;
    LEEWAY_TRY(changeDatabase(path, [&](SQLite::Database& database, bool holdsOne) -> Result<void> {
        std::optional<Exploration> held;
        if (holdsOne)
            held = LEEWAY_TRY(read(database, path));
        written = LEEWAY_TRY(update(std::move(held)).and_then(completed));
        write(database, path, written);
        return {};
    }));
    return written;
}

Result<Exploration> loadExploration(const fs::path& path) {
    Result<Exploration> loaded;
    LEEWAY_TRY(readDatabase(path, [&](SQLite::Database& database) {
        loaded = read(database, path);
        return Result<void>();
    }));
    return loaded;
}

Result<void> saveExploration(const fs::path& path, const Exploration& exploration) {
    const Exploration whole = LEEWAY_TRY(completed(exploration));
    return changeDatabase(path, [&](SQLite::Database& database, bool) {
        write(database, path, whole);
        return Result<void>();
    });
}

Result<void> addToExploration(const fs::path& path, const Exploration& exploration) {
    LEEWAY_TRY(updateExploration(path, [&](std::optional<Exploration> all) -> Result<Exploration> {
        if (!all)
            all.emplace(exploration).variants.clear();
        if (!haveSameSubject(*all, exploration))
            return badInput(
                {path}, "its variants are for another workload, source, data or --set, so this one cannot join them",
                "save to a new file, or run this exploration itself to add to it");
        if (!all->embeddedData)
            all->embeddedData = exploration.embeddedData;
        for (const Variant& variant : exploration.variants)
            if (!variant.plan.empty() || all->variants.empty())
                LEEWAY_TRY(keepVariant(*all, variant));
        return std::move(*all);
    }));
    return {};
}

} // namespace leeway
