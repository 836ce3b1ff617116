#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `perforate-output`: computes some of a buffer's elements, and fills in the others from them.
[[nodiscard]] std::shared_ptr<const Technique> makePerforateOutput();

} // namespace leeway
