#pragma once

#include "core/draft/init/sketch.h"

namespace leeway::draft {

/// Changes a sketch so that it may get past the emulator's fault. False if it sees no way.
[[nodiscard]] bool mend(Sketch& sketch, const Error& fault);

} // namespace leeway::draft
