#pragma once

#include "core/job/backend.h"

#include <memory>

namespace leeway {

/// Runs jobs on this machine's first card (CUDA_VISIBLE_DEVICES chooses it), through `leeway-cuda-runner`, which must
/// lie beside the running program. Fails, saying why, if there is no driver or no card that CUDA 13 supports.
[[nodiscard]] Result<std::shared_ptr<Backend>> makeCudaBackend(const Control& control = {});

} // namespace leeway
