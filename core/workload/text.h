#pragma once

#include <algorithm>
#include <string>
#include <string_view>

/// ASCII text, whatever the locale.
namespace leeway::text {

[[nodiscard]] constexpr bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

[[nodiscard]] constexpr bool isLetter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

[[nodiscard]] constexpr bool isWordCharacter(char c) {
    return isLetter(c) || isDigit(c) || c == '_';
}

[[nodiscard]] constexpr bool isIdentifier(std::string_view name) {
    return !name.empty() && !isDigit(name.front()) && std::ranges::all_of(name, isWordCharacter);
}

[[nodiscard]] constexpr std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

[[nodiscard]] inline std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower)
        c = isLetter(c) ? static_cast<char>(c | 0x20) : c;
    return lower;
}

} // namespace leeway::text
