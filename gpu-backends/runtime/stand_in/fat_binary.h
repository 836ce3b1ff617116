#pragma once

#include "core/support/error.h"

namespace leeway::stand_in {

/// The PTX in what a program passes to `__cudaRegisterFatBinary`. It must not be compressed.
[[nodiscard]] Result<std::string> ptxInFatBinary(const void* wrapper);

} // namespace leeway::stand_in
