#pragma once

#include "core/workload/document.h"

namespace leeway {

/// Reads a picture as [height, width] if it is grey and [height, width, 3] if not, from 0 to 1 in a float type.
/// `channels` asks for grey (1), RGB (3) or RGBA (4), whichever the file holds.
[[nodiscard]] Result<Array> readImage(const std::filesystem::path& path, ScalarType type, std::optional<int> channels);

/// Reads a table of numbers as [rows, columns], or as a vector if it has one row or one column. Where the file
/// leaves a doubt, a plain reading that gives `declaredCount` values settles it.
[[nodiscard]] Result<Array> readTextTable(const std::filesystem::path& path, ScalarType type, const TextLayout& layout,
                                          std::uint64_t declaredCount = 0);

/// What to do with a file whose extension, given in lower case, is none that a buffer reads.
[[nodiscard]] std::string adviceOnExtension(std::string_view extension);

/// The error of a file that could not be read, or a better one if its first bytes are those of another format.
[[nodiscard]] Error withRealFormat(Error error, const std::filesystem::path& path);

} // namespace leeway
