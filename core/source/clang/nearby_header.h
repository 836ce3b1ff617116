#pragma once

#include <filesystem>
#include <optional>

namespace leeway::parsing {

/// The nearest folder with which `#include <name>` would work, looking below `start` and below its parents within the
/// project. It looks at a bounded number of folders, so it may miss one.
[[nodiscard]] std::optional<std::filesystem::path> findFolderWith(const std::filesystem::path& name,
                                                                  const std::filesystem::path& start);

} // namespace leeway::parsing
