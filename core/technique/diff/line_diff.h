#pragma once

#include <string_view>
#include <vector>

namespace leeway {

struct MarkedLine {
    char mark = ' '; ///< Or `-` or `+`, as in a patch.
    std::string_view text;
};

/// Each with its line end, if it has one.
[[nodiscard]] std::vector<std::string_view> linesWithEnds(std::string_view text);
/// A shortest way from one list of lines to another. Within a run of changes, the old lines come first.
[[nodiscard]] std::vector<MarkedLine> diffLines(const std::vector<std::string_view>& before,
                                                const std::vector<std::string_view>& after);

} // namespace leeway
