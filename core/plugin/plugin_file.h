#pragma once

#include "core/plugin/include/leeway/plugin.h"
#include "core/support/error.h"

#include <filesystem>

namespace leeway {

struct OpenedPlugin {
    plugin::Contents contents;
    std::string fingerprint; ///< The hash of its file.
};

/// Loads a plugin, for good. Nothing of it runs, not even a static constructor, unless its file is a whole shared
/// library with this Leeway's stamp, and all its symbols are found.
[[nodiscard]] Result<OpenedPlugin> openPlugin(const std::filesystem::path& file);

} // namespace leeway
