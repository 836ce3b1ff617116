// Nearly any change to a database's bytes stops at SQLite. So an input is a whole file, or else a line
// `TABLE COLUMN` and then what to put in that column of a sound exploration.

#include "core/explore/exploration.h"
#include "tests/fuzz/readers.h"
#include "tests/testing.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <fmt/core.h>

#include <map>

namespace leeway::testing {
namespace {

struct SoundColumn {
    std::string update; ///< The SQL that sets it in the last row.
    std::vector<std::string> values;
};

struct SoundFile {
    std::string bytes;
    std::map<std::string, SoundColumn, std::less<>> columns; ///< By an input's first line.
};

/// The oldest saved file, as today's Leeway writes it.
SoundFile makeSoundFile() {
    const std::filesystem::path path = inputFolder() / "sound.leeway";
    must(saveExploration(path, must(loadExploration(sourcePath("tests/explore/saved/format-1.leeway")))));
    SoundFile sound{must(readFile(path))};
    const SQLite::Database database(path);
    SQLite::Statement names(database, "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c");
    while (names.executeStep()) {
        const std::string table = names.getColumn(0);
        const std::string name = names.getColumn(1);
        SoundColumn& column = sound.columns[fmt::format("{} {}\n", table, name)];
        column.update = fmt::format("UPDATE {0} SET {1} = ? WHERE rowid = (SELECT max(rowid) FROM {0})", table, name);
        for (SQLite::Statement row(database, fmt::format("SELECT {} FROM {}", name, table)); row.executeStep();)
            column.values.push_back(row.getColumn(0).getString());
    }
    return sound;
}

const SoundFile& soundFile() {
    static const SoundFile sound = makeSoundFile();
    return sound;
}

void writeInput(const std::filesystem::path& path, std::string_view bytes) {
    const auto column = soundFile().columns.find(bytes.substr(0, bytes.find('\n') + 1));
    if (column == soundFile().columns.end())
        return must(writeFile(path, bytes));
    must(writeFile(path, soundFile().bytes));
    SQLite::Database database(path, SQLite::OPEN_READWRITE);
    database.exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF");
    SQLite::Statement update(database, column->second.update);
    update.bind(1, std::string(bytes.substr(column->first.size())));
    update.tryExecuteStep(); // A key may be taken.
}

bool readAsExploration(std::string_view bytes) {
    const std::filesystem::path path = inputFolder() / "input.leeway";
    writeInput(path, bytes);
    const std::string before = must(readFile(path));
    const Result<Exploration> exploration = loadExploration(path);
    promised(must(readFile(path)) == before, "reading changes no file");
    if (!exploration) {
        promised(exploration.error().where.file == path, "an error names the file");
        return false;
    }
    std::filesystem::remove(path);
    if (saveExploration(path, *exploration))
        promised(must(loadExploration(path)).variants.size() == exploration->variants.size(), "what is saved loads");
    return true;
}

std::vector<std::string> explorationSeeds() {
    std::vector<std::string> seeds = filesBelow({"tests/explore/saved"}, ".leeway");
    for (const auto& [line, column] : soundFile().columns)
        for (const std::string& value : column.values)
            seeds.push_back(line + value);
    return seeds;
}

} // namespace

const FuzzedReader explorationReader{"exploration", readAsExploration, explorationSeeds};

} // namespace leeway::testing
