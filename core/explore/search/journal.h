#pragma once

#include "core/compile/cache.h"
#include "core/explore/search/findings.h"

namespace leeway::search {

/// Keeps a search's entries as they come, so that no stop or kill loses one: in the cache, and in an exploration.
class Journal {
public:
    /// `key` covers all that the entries depend on. `file` is an exploration that exists, or empty.
    Journal(std::string key, const std::optional<std::filesystem::path>& cacheFolder, std::filesystem::path file);

    /// What the cache and `files` hold under the key, each plan once. What cannot be read is passed over.
    [[nodiscard]] std::vector<Entry> read(std::span<const std::filesystem::path> files) const;
    /// Each replaces any entry of the same moves.
    [[nodiscard]] Result<void> write(std::span<const Entry> entries);
    /// Forgets what the file holds under the key.
    [[nodiscard]] Result<void> clear();

private:
    std::string m_key;
    std::string m_cacheKey;
    std::optional<Cache> m_cache;
    std::filesystem::path m_file;
    std::vector<std::pair<std::string, std::string>> m_lines; ///< Of the cache's entry, by their moves.
};

} // namespace leeway::search
