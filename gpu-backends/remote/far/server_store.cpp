#include "gpu-backends/remote/far/server_store.h"

#include "core/support/blob.h"
#include "core/support/files.h"

#include <algorithm>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

constexpr std::chrono::hours blobSparedFor{1};
constexpr std::chrono::days batchKeptFor{1};
constexpr std::chrono::days runnerKeptFor{30};

struct StoredEntry {
    fs::file_time_type::duration age;
    fs::path path;

    auto operator<=>(const StoredEntry&) const = default;
};

/// The newest first.
std::vector<StoredEntry> entriesByAge(const fs::path& folder) {
    std::vector<StoredEntry> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::error_code gone;
        if (const fs::file_time_type used = entry->last_write_time(gone); !gone)
            entries.push_back({fs::file_time_type::clock::now() - used, entry->path()});
    }
    std::ranges::sort(entries);
    return entries;
}

/// False if it is not there.
bool markAsUsed(const fs::path& path) {
    std::error_code error;
    fs::last_write_time(path, fs::file_time_type::clock::now(), error);
    return !error;
}

} // namespace

Result<fs::path> ServerStore::openBatch(const std::string& name) const {
    fs::path batch = m_folder / "batches" / name;
    std::error_code error;
    for (const fs::path& folder : {m_folder / "blobs", batch})
        if (!error)
            fs::create_directories(folder, error);
    if (!error)
        fs::create_directory_symlink("../../blobs", batch / "blobs", error);
    if (error && error != std::errc::file_exists)
        return badInput({batch}, "cannot make the folder: " + error.message());
    return batch;
}

void ServerStore::dropBatch(const std::string& name) const {
    std::error_code ignored;
    fs::remove_all(m_folder / "batches" / name, ignored);
}

std::vector<std::string> ServerStore::lacking(std::vector<std::string> hashes) {
    std::erase_if(hashes, [&](const std::string& hash) {
        const fs::path file = m_folder / "blobs" / hash;
        if (!m_checked.contains(hash) && readFile(file).map(&contentHash) == hash)
            m_checked.insert(hash);
        return m_checked.contains(hash) && markAsUsed(file);
    });
    return hashes;
}

void ServerStore::trim(std::uintmax_t keptBytes) const {
    std::error_code ignored;
    if (programFolder().parent_path().filename() == "runners")
        markAsUsed(programFolder());
    for (const auto& [part, keptFor] : {std::pair{"batches", batchKeptFor}, {"runners", runnerKeptFor}})
        for (const StoredEntry& entry : entriesByAge(m_folder / part))
            if (entry.age > keptFor)
                fs::remove_all(entry.path, ignored);
    std::uintmax_t bytes = 0;
    for (const StoredEntry& entry : entriesByAge(m_folder / "blobs")) {
        std::error_code gone;
        const std::uintmax_t size = fs::file_size(entry.path, gone);
        bytes += gone ? 0 : size;
        if (bytes > keptBytes && entry.age > blobSparedFor)
            fs::remove(entry.path, ignored);
    }
}

} // namespace leeway::remote
