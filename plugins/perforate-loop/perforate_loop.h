#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `perforate-loop`: skips some of a loop's iterations.
[[nodiscard]] std::shared_ptr<const Technique> makePerforateLoop();

} // namespace leeway
