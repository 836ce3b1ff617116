#include "core/support/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace leeway {

namespace {

std::size_t editDistance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const unsigned char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const bool same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j - 1]));
            const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
            diagonal = std::exchange(row[j], best);
        }
    }
    return row.back();
}

} // namespace

std::string suggestName(std::string_view unknown, std::span<const std::string> known) {
    if (known.empty())
        return {};
    const auto distance = [&](const std::string& name) { return editDistance(unknown, name); };
    const std::string& nearest = *std::ranges::min_element(known, {}, distance);
    if (distance(nearest) <= std::max<std::size_t>(2, unknown.size() / 3))
        return fmt::format("did you mean '{}'?", nearest);
    constexpr std::size_t mostListed = 16;
    return fmt::format("the nearest is '{}'; there are: {}{}", nearest,
                       fmt::join(known.first(std::min(known.size(), mostListed)), ", "),
                       known.size() > mostListed ? ", …" : "");
}

} // namespace leeway
