#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `approximate-load`: skips a share of a read-only float buffer's sectors, and predicts their values.
[[nodiscard]] std::shared_ptr<const Technique> makeApproximateLoad();

} // namespace leeway
