#pragma once

#include "core/plugin/plugins.h"

namespace leeway {

/// The plugins that were built outside. The first call loads them, and must come before a workload that names one's
/// metric is read.
[[nodiscard]] const Plugins& outsidePlugins();

/// Leeway's own, and then those of the outside plugins.
[[nodiscard]] std::vector<std::shared_ptr<const Technique>> allTechniques();

} // namespace leeway
