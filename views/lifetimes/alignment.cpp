#include "views/lifetimes/alignment.h"

#include <algorithm>

namespace leeway::views {

namespace {

/// Of each line's loops the longest: an unrolled loop has shorter ones beside it for the remainder.
std::map<std::pair<std::string, int>, LoopBand> mainLoopsOf(const KernelAnalysis& code) {
    std::map<std::pair<std::string, int>, LoopBand> longest;
    for (const LoopBand& band : loopBandsOf(code))
        if (LoopBand& kept = longest[{band.source.file, band.source.line}];
            band.end - band.begin > kept.end - kept.begin)
            kept = band;
    return longest;
}

double interpolate(double x, const std::vector<double>& from, const std::vector<double>& to) {
    const auto i =
        std::clamp<std::ptrdiff_t>(std::ranges::upper_bound(from, x) - from.begin(), 1, std::ssize(from) - 1);
    return to[i - 1] + (x - from[i - 1]) * (to[i] - to[i - 1]) / (from[i] - from[i - 1]);
}

} // namespace

std::vector<LoopBand> loopBandsOf(const KernelAnalysis& code) {
    std::vector<LoopBand> bands;
    for (const KernelAnalysis::Loop& loop : code.loops) {
        const std::size_t first = bands.size();
        for (const int index : loop.blocks) {
            const KernelAnalysis::Block& block = code.blocks[index];
            if (bands.size() > first && bands.back().end == block.begin)
                bands.back().end = block.end;
            else
                bands.push_back({block.begin, block.end, loop.depth, loop.source});
        }
    }
    std::ranges::stable_sort(bands, {}, &LoopBand::depth);
    return bands;
}

Alignment::Alignment(const KernelAnalysis& shown, const KernelAnalysis& other) : m_shown{0}, m_other{0} {
    const auto theirs = mainLoopsOf(other);
    std::vector<std::pair<int, int>> anchors;
    for (const auto& [line, own] : mainLoopsOf(shown))
        if (const auto same = theirs.find(line); same != theirs.end())
            anchors.insert(anchors.end(), {{own.begin, same->second.begin}, {own.end, same->second.end}});
    std::ranges::sort(anchors);
    const double shownEnd = std::max<double>(shown.instructions.size(), 1);
    const double otherEnd = std::max<double>(other.instructions.size(), 1);
    for (const auto& [own, same] : anchors)
        if (own > m_shown.back() && same > m_other.back() && own < shownEnd && same < otherEnd) {
            m_shown.push_back(own);
            m_other.push_back(same);
        }
    m_shown.push_back(shownEnd);
    m_other.push_back(otherEnd);
}

double Alignment::toShown(double other) const {
    return interpolate(other, m_other, m_shown);
}

double Alignment::toOther(double shown) const {
    return interpolate(shown, m_shown, m_other);
}

} // namespace leeway::views
