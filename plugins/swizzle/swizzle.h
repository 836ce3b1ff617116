#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `swizzle`: moves a shared array's elements so that a warp's accesses fall in different banks.
[[nodiscard]] std::shared_ptr<const Technique> makeSwizzle();

} // namespace leeway
