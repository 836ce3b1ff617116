#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// The flags that both programs share.
struct EnvironmentRequest {
    std::string backend = "auto";
    std::string device; ///< Empty for the backend's own card, or the default one.
    RunOptions runOptions;
    bool useCache = true;
    std::optional<int> schedules;
};

/// Puts the plugins and a backend together. Asking whether there is a GPU may take a second.
[[nodiscard]] Result<Environment> makeEnvironment(const EnvironmentRequest& request);

} // namespace leeway
