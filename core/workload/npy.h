#pragma once

#include "core/job/array.h"
#include "core/support/error.h"

#include <filesystem>

namespace leeway {

[[nodiscard]] Result<Array> readNpy(const std::filesystem::path& path);
/// NumPy has no bf16, so that is written as f32.
[[nodiscard]] Result<void> writeNpy(const std::filesystem::path& path, const Array& array);

} // namespace leeway
