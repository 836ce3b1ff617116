#pragma once

#include "core/support/error.h"

#include <string>
#include <string_view>
#include <vector>

namespace leeway {
struct TomlNode;
}

namespace leeway::draft {

/// The keys that lead to a value, with a position in a list as its digits: `steps`, `0`, `grid`.
using Path = std::vector<std::string>;

[[nodiscard]] Path operator/(Path path, std::string key);
[[nodiscard]] bool startsWith(const Path& path, const Path& start);

/// A stretch of a TOML text that defines something.
struct Piece {
    enum class Kind {
        Header,  ///< `[a.b]` or `[[a.b]]`
        Line,    ///< `key = value`, under a header or at the top.
        Member,  ///< The same in braces.
        Element, ///< Of a list.
    };
    Kind kind = Kind::Line;
    Path path;
    std::size_t ownerDepth = 0; ///< How much of the path is not spelled by its own key.
    std::size_t begin = 0;
    std::size_t lastKeyBegin = 0;
    std::size_t lastKeyEnd = 0;
    std::size_t valueBegin = 0;
    std::size_t end = 0;
};

/// Where everything lies in a text that is valid TOML, in order, with a value before its parts.
/// toml++ gives the values, but neither the bytes that they take nor the form in which a table was written.
[[nodiscard]] std::vector<Piece> layOut(std::string_view text);

/// A text that is one value to its last byte, so that it cannot bring a comment or more keys along.
[[nodiscard]] Result<TomlNode> parseValue(const std::string& text);

/// What a TOML string holds, given with its quotes.
[[nodiscard]] std::string unquoted(std::string_view literal);

} // namespace leeway::draft
