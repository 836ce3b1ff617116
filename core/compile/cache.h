#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace leeway {

/// `$LEEWAY_CACHE_DIR`, or `leeway` in the user's cache folder.
[[nodiscard]] std::optional<std::filesystem::path> defaultCacheFolder();

/// Bytes kept on disk under the hash of all that they depend on. Several programs may share one. A cache that cannot
/// be written, or an entry that is damaged, only costs time.
class Cache {
public:
    static constexpr std::uintmax_t defaultLimitBytes = 512U << 20;

    explicit Cache(std::filesystem::path folder, std::uintmax_t limitBytes = defaultLimitBytes)
        : m_folder(std::move(folder)), m_limitBytes(limitBytes) {}

    [[nodiscard]] std::optional<std::string> find(std::string_view key) const;
    /// The first store also drops the entries that were used longest ago, down to the limit.
    void store(std::string_view key, std::string_view bytes);

private:
    void trim() const;

    std::filesystem::path m_folder;
    std::uintmax_t m_limitBytes;
    bool m_trimmed = false;
};

} // namespace leeway
