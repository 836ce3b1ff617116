#pragma once

#include <fmt/core.h>

#include <string>

namespace leeway::report {

/// Markup. Text becomes markup only by being escaped.
struct Html {
    std::string markup;

    Html& operator+=(const Html& more) {
        markup += more.markup;
        return *this;
    }
    [[nodiscard]] bool empty() const { return markup.empty(); }
};

/// For an element or a quoted attribute. Control characters, and bytes that are not UTF-8, become U+FFFD.
[[nodiscard]] Html escaped(std::string_view text);

/// Fills the `{}` in some markup. Texts are escaped; markup and numbers go in as they are.
template <typename... Parts>
[[nodiscard]] Html html(const char* pattern, const Parts&... parts) {
    [[maybe_unused]] const auto filling = []<typename Part>(const Part& part) {
        if constexpr (std::is_same_v<Part, Html>)
            return std::string_view(part.markup);
        else if constexpr (std::is_arithmetic_v<Part>)
            return part;
        else
            return escaped(part).markup;
    };
    return {fmt::format(fmt::runtime(pattern), filling(parts)...)};
}

/// `1 variant`, `2 variants`.
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

} // namespace leeway::report
