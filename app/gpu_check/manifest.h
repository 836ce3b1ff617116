#pragma once

#include "core/job/kernel.h"
#include "core/support/error.h"

#include <filesystem>
#include <map>

namespace leeway::gpu_check {

/// One variant of one workload.
struct Case {
    std::string workload;   ///< Its name. The first case of a workload is its baseline.
    std::string plan;       ///< Its choices, with spaces between.
    std::string outputsJob; ///< At the size of `[params]`.
    std::string timeJob;    ///< At the size of `[timing]`. Empty if it is not timed.
    std::map<std::string, KernelResources> resources;
};

/// `cases.json`: what the jobs of a packed folder are.
struct Manifest {
    std::string card;             ///< That the code was compiled for.
    std::uint64_t sampleSize = 0; ///< How many elements of each output come back.
    std::vector<Case> cases;
};

[[nodiscard]] Result<void> writeManifest(const std::filesystem::path& folder, const Manifest& manifest);
[[nodiscard]] Result<Manifest> readManifest(const std::filesystem::path& folder);

} // namespace leeway::gpu_check
