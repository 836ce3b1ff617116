#pragma once

#include <filesystem>

namespace leeway {

/// An exploration whose workload was drafted or edited, and never written to a file, keeps the workload's path with
/// this after it. The folder still locates the data files, and no file is expected to hold the text.
inline constexpr std::string_view unsavedWorkloadSuffix = ".unsaved";

[[nodiscard]] inline bool isUnsavedWorkload(const std::filesystem::path& path) {
    return path.extension() == unsavedWorkloadSuffix;
}

} // namespace leeway
