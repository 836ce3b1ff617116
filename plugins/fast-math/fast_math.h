#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `fast-math`: uses the hardware's approximations of division, roots and other functions.
[[nodiscard]] std::shared_ptr<const Technique> makeFastMath();

} // namespace leeway
