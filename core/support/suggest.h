#pragma once

#include <span>
#include <string>
#include <string_view>

namespace leeway {

/// A hint for an unknown name: "did you mean 'NEAREST'?", or the known names if none is close.
[[nodiscard]] std::string suggestName(std::string_view unknown, std::span<const std::string> known);

} // namespace leeway
