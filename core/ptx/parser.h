#pragma once

#include "core/ptx/module.h"

namespace leeway::ptx {

/// Reads PTX with 64-bit addresses. The first mistake ends it, with its line and column in `fileName`.
[[nodiscard]] Result<Module> parse(std::string_view text, const std::string& fileName);

} // namespace leeway::ptx
