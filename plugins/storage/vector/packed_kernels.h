#pragma once

#include "core/technique/technique.h"

namespace leeway::packing {

/// Adds to a form that stores some buffers what gives each thread of their kernels `lanes` elements: new bodies and
/// narrower blocks. A kernel that does not suit stays as it is, with a remark. It is an error if none suits.
[[nodiscard]] Result<void> packKernels(const Facts& facts, std::span<const std::string> buffers, StoredType stored,
                                       int lanes, Form& form);

} // namespace leeway::packing
