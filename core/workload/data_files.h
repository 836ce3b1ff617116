#pragma once

#include "core/workload/document.h"

namespace leeway {

/// Reads a picture as [height, width] if it is grey and [height, width, 3] if not, from 0 to 1 in a float type.
/// `channels` asks for grey (1), RGB (3) or RGBA (4), whichever the file holds.
[[nodiscard]] Result<Array> readImage(const std::filesystem::path& path, ScalarType type, std::optional<int> channels);

/// Reads a table of numbers as [rows, columns], or as a vector if it has one row or one column.
[[nodiscard]] Result<Array> readTextTable(const std::filesystem::path& path, ScalarType type, const TextLayout& layout);

} // namespace leeway
