#include "core/compile/cache.h"

#include "core/support/blob.h"
#include "core/support/files.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace leeway {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view entrySuffix = ".compiled";

fs::path entryOf(const fs::path& folder, std::string_view key) {
    return folder / contentHash(key).append(entrySuffix);
}

} // namespace

std::optional<fs::path> defaultCacheFolder() {
    for (const auto& [variable, below] :
         {std::pair{"LEEWAY_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "leeway"}, {"HOME", ".cache/leeway"}})
        if (const char* folder = std::getenv(variable); folder && *folder)
            return fs::path(folder) / below;
    return std::nullopt;
}

std::optional<std::string> Cache::find(std::string_view key) const {
    // An entry starts with the hash of the rest.
    const fs::path path = entryOf(m_folder, key);
    std::string entry = readFile(path).value_or("");
    const std::string hash = entry.substr(0, contentHash({}).size());
    if (contentHash(entry.erase(0, hash.size())) != hash)
        return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return entry;
}

void Cache::store(std::string_view key, std::string_view bytes) {
    if (!std::exchange(m_trimmed, true))
        trim();
    std::ignore = writeFile(entryOf(m_folder, key), contentHash(bytes).append(bytes));
}

void Cache::trim() const {
    std::error_code error;
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(m_folder, error))
        if (entry.path().extension() == entrySuffix)
            entries.emplace_back(entry.last_write_time(error), entry.path());
    std::ranges::sort(entries, std::greater());
    std::uintmax_t total = 0;
    for (const auto& [time, path] : entries) {
        const std::uintmax_t size = fs::file_size(path, error);
        total += error ? 0 : size;
        if (total > m_limitBytes)
            fs::remove(path, error);
    }
}

} // namespace leeway
