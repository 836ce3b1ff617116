#pragma once

#include "core/explore/explorer.h"

namespace leeway::gpu_check {

struct PackRequest {
    /// A line for each variant: a workload's path, from this file's folder, and then its choices.
    std::filesystem::path plans;
    std::filesystem::path folder;
    /// Leaves out the cubins, and shrinks inputs and outputs, so that the folder can be kept as test data.
    bool compact = false;
};

/// Fills a new or empty folder with all that a GPU host needs: `run`, the runner, `jobs/` and `cases.json`.
/// The environment's backend must be the emulator. Each case's name is reported as progress.
[[nodiscard]] Result<void> pack(const PackRequest& request, Environment environment, const Control& control = {});

} // namespace leeway::gpu_check
