#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <set>
#include <vector>

namespace leeway::remote {

/// One user's folder on a server: `blobs/HASH`, which all batches and connections share, `batches/NAME` and
/// `runners/HASH`.
class ServerStore {
public:
    explicit ServerStore(std::filesystem::path folder) : m_folder(std::move(folder)) {}

    /// Makes the batch's job folder if it is not there, and gives it.
    [[nodiscard]] Result<std::filesystem::path> openBatch(const std::string& name) const;
    void dropBatch(const std::string& name) const;
    /// Those of the blobs that are absent or damaged. The others count as just used.
    [[nodiscard]] std::vector<std::string> lacking(std::vector<std::string> hashes);
    /// Removes the batches of connections that never came back, runners long out of use, and the blobs used longest
    /// ago beyond `keptBytes`. It spares what another connection may be working with.
    void trim(std::uintmax_t keptBytes = std::uintmax_t{2} << 30) const;

private:
    std::filesystem::path m_folder;
    std::set<std::string> m_checked;
};

} // namespace leeway::remote
