#pragma once

#include "core/support/error.h"
#include "views/common/panel.h"

#include <filesystem>

namespace leeway::views {

/// Writes what a panel shows as PNG, SVG or PDF, by the path's extension.
[[nodiscard]] Result<void> exportPicture(Panel& panel, const std::filesystem::path& path);

} // namespace leeway::views
