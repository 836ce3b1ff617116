#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `tensor-core`: computes a matrix product on tensor cores.
[[nodiscard]] std::shared_ptr<const Technique> makeTensorCore();

} // namespace leeway
