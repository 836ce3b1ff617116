#pragma once

#include "core/job/backend.h"

#include <memory>

namespace leeway {

/// Runs jobs on the CPU, in the program `leeway-emulator`, which must be beside the running one. It is started at once,
/// and again after a crash or a stop.
[[nodiscard]] std::shared_ptr<Backend> makeEmulatorBackend();

} // namespace leeway
