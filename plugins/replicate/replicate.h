#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

/// `replicate`: keeps several copies of a shared histogram, so that fewer votes collide.
[[nodiscard]] std::shared_ptr<const Technique> makeReplicate();

} // namespace leeway
