#pragma once

#include "core/explore/explorer.h"
#include "core/remote/slurm_options.h"

namespace leeway {

/// The flags that both programs share.
struct EnvironmentRequest {
    std::string backend = "auto";
    std::string device; ///< Empty for the backend's own card, or the default one.
    RunOptions runOptions;
    bool useCache = true;
    std::optional<int> schedules;
    SlurmOptions slurm;
};

/// Puts the plugins and a backend together. Asking whether there is a GPU may take a second, and on another machine
/// as long as its queue.
[[nodiscard]] Result<Environment> makeEnvironment(const EnvironmentRequest& request, const Control& control = {});

} // namespace leeway
