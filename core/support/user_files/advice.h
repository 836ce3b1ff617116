#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Hints for causes that a reader cannot see, in text that came from another system or a word processor.
namespace leeway {

/// Why a path that works elsewhere names nothing here: a drive, backslashes, `~`, or a name that differs from a real
/// one only in its case or accents. Empty if it is none of these.
[[nodiscard]] std::string adviceOnMissingFile(const std::filesystem::path& path);

/// Names the first character that only looks like one of ASCII's, such as a curly quote. Empty if there is none.
[[nodiscard]] std::string adviceOnLookalikes(std::string_view text);

} // namespace leeway
