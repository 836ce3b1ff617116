#pragma once

#include "core/technique/composer.h"

namespace leeway {

struct FileChange {
    std::filesystem::path path;        ///< Absolute.
    std::optional<std::string> before; ///< Absent for a new file.
    std::string after;
};

/// The files that a plan changes or adds. A header that an earlier patch has left in place is not added again.
[[nodiscard]] std::vector<FileChange> fileChangesOf(const SourceModel& source, const PatchedSource& patched);

/// A unified diff for `git apply` and `patch -p1` in `root`, which is absolute. It keeps every byte and line end.
/// It has no `diff --git` lines, with which git would silently skip it in a sub-folder of a repository.
[[nodiscard]] std::string unifiedDiff(std::span<const FileChange> changes, const std::filesystem::path& root);

/// Writes a patch. It replaces only a file that is empty or a patch itself, so a slip cannot cost the source.
[[nodiscard]] Result<void> writePatch(const std::filesystem::path& path, std::string_view patch);

} // namespace leeway
