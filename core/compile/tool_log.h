#pragma once

#include "core/job/kernel.h"
#include "core/support/error.h"

#include <map>

namespace leeway {

/// Each kernel's resources, by PTX name, from what `ptxas -v` prints.
[[nodiscard]] std::map<std::string, KernelResources> readResources(const std::string& log);

/// The first error that NVRTC, nvcc, ptxas or a host compiler printed. One that names no line is placed at `file`.
[[nodiscard]] Error readFirstError(const std::string& log, const std::string& file);

} // namespace leeway
