#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `register-cap`: limits a kernel's registers. It is exact.
[[nodiscard]] std::shared_ptr<const Technique> makeRegisterCap();
/// `launch-bounds`: the same, put as a number of blocks for each SM.
[[nodiscard]] std::shared_ptr<const Technique> makeLaunchBounds();

} // namespace leeway
