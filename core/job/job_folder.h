#pragma once

#include "core/job/backend.h"

#include <filesystem>

namespace leeway {

/// Jobs and their results as files: `NAME.job.json`, `NAME.result.json`, and `blobs/HASH` for code and data.
/// Jobs in one folder share their blobs, and a blob that is there already is not written again.
[[nodiscard]] Result<void> writeJob(const std::filesystem::path& folder, const std::string& name, const Job& job);
[[nodiscard]] Result<Job> readJob(const std::filesystem::path& folder, const std::string& name);
/// The names of a folder's jobs, sorted.
[[nodiscard]] Result<std::vector<std::string>> listJobs(const std::filesystem::path& folder);

[[nodiscard]] std::filesystem::path resultPath(const std::filesystem::path& folder, const std::string& name);
/// A run that failed is written too, and read back as its error.
[[nodiscard]] Result<void> writeResult(const std::filesystem::path& folder, const std::string& name,
                                       const Result<JobResult>& result);
[[nodiscard]] Result<JobResult> readResult(const std::filesystem::path& folder, const std::string& name);

/// The card that ran a folder's jobs, as `gpu.json`, or why there was none.
[[nodiscard]] Result<void> writeGpu(const std::filesystem::path& folder, const Result<GpuDescription>& gpu);
[[nodiscard]] Result<GpuDescription> readGpu(const std::filesystem::path& folder);

} // namespace leeway
