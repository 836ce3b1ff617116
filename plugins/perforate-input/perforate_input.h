#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `perforate-input`: loads only some of a buffer's elements, and rebuilds the others from them.
[[nodiscard]] std::shared_ptr<const Technique> makePerforateInput();

} // namespace leeway
