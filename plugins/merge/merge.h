#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `merge`: keeps two values in each register.
[[nodiscard]] std::shared_ptr<const Technique> makeMerge();

} // namespace leeway
