#pragma once

// The only ways into a `.leeway` file. They run no SQL that it holds, and refuse a foreign or a newer one.

#include "core/explore/exploration.h"

#include <functional>

namespace SQLite { // NOLINT(readability-identifier-naming)
class Database;
}

namespace leeway {

using DatabaseReader = std::function<Result<void>(SQLite::Database&)>;
/// It is told whether the file holds an exploration.
using DatabaseChange = std::function<Result<void>(SQLite::Database&, bool)>;

/// Writes nothing, in the file or beside it.
[[nodiscard]] Result<void> readDatabase(const std::filesystem::path& path, const DatabaseReader& reader);
/// In one transaction, which other writers wait for.
[[nodiscard]] Result<void> changeDatabase(const std::filesystem::path& path, const DatabaseChange& change);

/// It gets what the file holds, if anything, and gives what it is to hold.
using ExplorationUpdate = std::function<Result<Exploration>(std::optional<Exploration>)>;
/// Reads and writes in one transaction, and gives what was written. A file that cannot be read is left alone.
[[nodiscard]] Result<Exploration> updateExploration(const std::filesystem::path& path, const ExplorationUpdate& update);

} // namespace leeway
