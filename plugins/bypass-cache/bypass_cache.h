#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `bypass-cache`: lets only some of each block's warps load a buffer through L1.
[[nodiscard]] std::shared_ptr<const Technique> makeBypassCache();

} // namespace leeway
