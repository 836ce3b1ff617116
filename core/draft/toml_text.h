#pragma once

#include <string>
#include <string_view>

namespace leeway::draft {

/// Starts the comment that marks a line as a guess. The reason follows it.
inline constexpr std::string_view guessMark = "guess: ";

/// A TOML string, quotes included, that holds `text`. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string tomlString(std::string_view text);
/// One key: bare where TOML allows that, and else in quotes.
[[nodiscard]] std::string tomlKey(std::string_view name);
/// `text` as it can stand in a comment: on one line, and in UTF-8.
[[nodiscard]] std::string commentText(std::string_view text);

} // namespace leeway::draft
