#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `elide-sync`: removes a barrier, narrows it to the warp, or keeps it only on every k-th pass.
[[nodiscard]] std::shared_ptr<const Technique> makeElideSync();

} // namespace leeway
