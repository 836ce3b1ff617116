#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// The baseline's profile, for what can do without it. It is cancelled once the limit has passed.
[[nodiscard]] Result<Variant> profileWithin(Seconds limit, Explorer& explorer, const Control& control);

} // namespace leeway
