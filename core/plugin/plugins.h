#pragma once

#include "core/support/error.h"

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

namespace leeway {

class Technique;

/// What came of the plugins in some folders. Each is taken whole or not at all.
struct Plugins {
    struct Loaded {
        std::filesystem::path file;
        std::vector<std::string> techniques;
        std::vector<std::string> metrics;
    };
    std::vector<Loaded> loaded;
    std::vector<Error> refused; ///< Each names its file or folder.
    std::vector<std::shared_ptr<const Technique>> techniques;
};

/// Those of `$LEEWAY_PLUGIN_PATH`, and then `plugins` in each data folder. None if the variable is set and empty.
/// Neither the working folder nor anything in a workload has a say.
[[nodiscard]] std::vector<std::filesystem::path> pluginFolders();

/// Loads each `.so` file, folder by folder and in the order of their names. A file hides those of its name in later
/// folders. Their metrics become known to the whole program.
[[nodiscard]] Plugins loadPlugins(std::span<const std::filesystem::path> folders,
                                  std::span<const std::string> takenTechniqueNames);

} // namespace leeway
