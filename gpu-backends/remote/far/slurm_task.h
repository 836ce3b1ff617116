#pragma once

#include "gpu-backends/remote/shared_folder.h"

#include <memory>

namespace leeway::remote {

using BackendMaker = std::function<Result<std::shared_ptr<Backend>>(const Control&)>;

/// One task of a job array: runs the shared folder's parcels on this node, until none has come for a while or Slurm
/// ends it. A parcel that it does not finish stays taken, for the backend to find. Call it before any thread starts.
[[nodiscard]] Result<void> runSlurmTask(const std::filesystem::path& folder, const BackendMaker& makeBackend);

} // namespace leeway::remote
