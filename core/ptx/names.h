#pragma once

#include <string>

namespace leeway::ptx {

/// A PTX name as C++ spells it, with no result type and no parameters: `reduce<float, 256>`.
[[nodiscard]] std::string sourceName(const std::string& lowered);

/// The same without its scope: `tile` for a variable that a kernel declares.
[[nodiscard]] std::string unqualifiedName(const std::string& lowered);

} // namespace leeway::ptx
