#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `storage`: holds a buffer in a narrower type in global memory.
[[nodiscard]] std::shared_ptr<const Technique> makeStorage();

} // namespace leeway
