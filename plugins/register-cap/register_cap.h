#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `register-cap`: limits a kernel's registers. It is exact.
[[nodiscard]] std::shared_ptr<const Technique> makeRegisterCap();

} // namespace leeway
