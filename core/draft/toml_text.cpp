#include "core/draft/toml_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::draft {

namespace {

struct Character {
    char32_t code = 0;
    std::string_view bytes;

    [[nodiscard]] bool isControl() const {
        return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x2028 || code == 0x2029;
    }
};

/// Takes the first character off `text`. One byte that starts none gives U+FFFD.
Character takeCharacter(std::string_view& text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    bool valid = length != 0 && lead < 0xf5 && length <= text.size();
    char32_t code = length == 1 ? lead : lead & (0x7fU >> length);
    for (std::size_t at = 1; valid && at < length; ++at) {
        const auto next = static_cast<unsigned char>(text[at]);
        valid = (next & 0xc0) == 0x80;
        code = code << 6 | (next & 0x3f);
    }
    constexpr char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    valid = valid && code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    const Character character = valid ? Character{code, text.substr(0, length)} : Character{0xfffd, "\uFFFD"};
    text.remove_prefix(valid ? length : 1);
    return character;
}

} // namespace

std::string tomlString(std::string_view text) {
    std::string result = "\"";
    while (!text.empty()) {
        const Character character = takeCharacter(text);
        if (character.code == '"' || character.code == '\\')
            result += '\\';
        if (character.isControl())
            result += fmt::format("\\u{:04X}", static_cast<unsigned>(character.code));
        else
            result += character.bytes;
    }
    return result + '"';
}

std::string tomlKey(std::string_view name) {
    const bool bare = !name.empty() && std::ranges::all_of(name, [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
    });
    return bare ? std::string(name) : tomlString(name);
}

std::string commentText(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const Character character = takeCharacter(text);
        result += character.isControl() ? " " : character.bytes;
    }
    return result;
}

} // namespace leeway::draft
