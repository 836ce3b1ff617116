#include "core/technique/diff/line_diff.h"

#include <dtl/dtl.hpp>

#include <algorithm>

namespace leeway {

std::vector<std::string_view> linesWithEnds(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
        text.remove_prefix(lines.back().size());
    }
    return lines;
}

std::vector<MarkedLine> diffLines(const std::vector<std::string_view>& before,
                                  const std::vector<std::string_view>& after) {
    dtl::Diff<std::string_view> diff(before, after);
    diff.compose();
    std::vector<MarkedLine> lines;
    for (const auto& [text, info] : diff.getSes().getSequence())
        lines.push_back({info.type == dtl::SES_COMMON ? ' ' : info.type == dtl::SES_ADD ? '+' : '-', text});
    for (auto run = lines.begin(); run != lines.end();) {
        const auto end = std::ranges::find(run, lines.end(), ' ', &MarkedLine::mark);
        std::stable_partition(run, end, [](const MarkedLine& line) { return line.mark == '-'; });
        run = end == lines.end() ? end : end + 1;
    }
    return lines;
}

} // namespace leeway
