#include "core/model/cache/reuse.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr double binsPerOctave = 16;

constexpr std::size_t lowestBit(std::size_t time) {
    return time & -time;
}

} // namespace

/// The count in a set is nearly Poisson, and the square root of such a count is nearly normal.
double CacheShape::missChance(double distanceBytes) const {
    const double inSet = distanceBytes / std::max(capacityBytes, lineBytes) * ways;
    const double deviations = 2 * (std::sqrt(ways - 0.25) - std::sqrt(inSet));
    return deviations > 6 ? 0 : std::erfc(deviations / std::sqrt(2.0)) / 2;
}

double ReuseHistogram::distanceOf(int bin) {
    return bin == 0 ? 0 : lineBytes * std::exp2((bin - 1) / binsPerOctave);
}

void ReuseHistogram::add(double distanceBytes, double sectors) {
    const double lines = distanceBytes / lineBytes;
    if (sectors > 0)
        bins[lines < 1 ? 0 : 1 + static_cast<int>(std::lround(std::log2(lines) * binsPerOctave))] += sectors;
}

void ReuseHistogram::add(const ReuseHistogram& other, double factor) {
    first += other.first * factor;
    for (const auto& [bin, sectors] : other.bins)
        bins[bin] += sectors * factor;
}

double ReuseHistogram::total() const {
    return first + beyond(0);
}

double ReuseHistogram::missesIn(const CacheShape& cache) const {
    double misses = first;
    for (const auto& [bin, sectors] : bins)
        misses += sectors * cache.missChance(distanceOf(bin));
    return misses;
}

double ReuseHistogram::beyond(double distanceBytes) const {
    double sum = 0;
    for (const auto& [bin, sectors] : bins)
        sum += distanceOf(bin) >= distanceBytes ? sectors : 0;
    return sum;
}

ReuseStack::Use ReuseStack::use(std::uint64_t address) {
    Line& line = m_lines.try_emplace(address, Line{m_lines.size()}).first->second;
    Use use{.line = line.number, .lastTime = line.time};
    if (line.time != 0) {
        use.distanceBytes = (m_total - linesUpTo(line.time)) * lineBytes;
        for (std::size_t node = line.time; node < m_tree.size(); node += lowestBit(node))
            --m_tree[node];
        --m_total;
    }
    pushUnseen(1);
    line.time = now();
    return use;
}

void ReuseStack::pushUnseen(double lines) {
    const std::size_t time = m_tree.size();
    double sum = lines;
    for (std::size_t span = 1; span < lowestBit(time); span *= 2)
        sum += m_tree[time - span];
    m_tree.push_back(sum);
    m_total += lines;
}

double ReuseStack::linesUpTo(std::size_t time) const {
    double sum = 0;
    for (; time != 0; time -= lowestBit(time))
        sum += m_tree[time];
    return sum;
}

} // namespace leeway
