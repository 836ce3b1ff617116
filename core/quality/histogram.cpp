#include "core/quality/histogram.h"

#include "core/quality/scored_part.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace leeway {

namespace {

double edgeOf(int step) {
    return std::pow(10.0, static_cast<double>(step) / ErrorHistogram::binsPerDecade);
}

/// The last edge that is not above a magnitude. The logarithm alone may be out at an edge.
int stepOf(double magnitude) {
    int step = static_cast<int>(std::floor(std::log10(magnitude) * ErrorHistogram::binsPerDecade)) - 1;
    while (edgeOf(step + 1) <= magnitude)
        ++step;
    return step;
}

/// Output minus yardstick for each element: 0 where both are the same NaN or infinity, and NaN where only one is.
template <typename Visit>
void forEachDifference(const Array& exact, const Array& output, Visit visit) {
    constexpr std::uint64_t chunk = 1024;
    constexpr double largest = std::numeric_limits<double>::max();
    const bool needsWholeNumbers = exact.type == ScalarType::I64 || exact.type == ScalarType::U64;
    std::array<double, chunk> right{};
    std::array<double, chunk> given{};
    for (std::uint64_t first = 0; first < exact.size(); first += chunk) {
        const std::uint64_t count = std::min(chunk, exact.size() - first);
        loadElements(exact, first, std::span(right).first(count));
        loadElements(output, first, std::span(given).first(count));
        for (std::uint64_t at = 0; at < count; ++at) {
            if (needsWholeNumbers)
                visit(exactDifference(output, first + at, exact, first + at));
            else if (std::isfinite(right[at]) && std::isfinite(given[at]))
                visit(std::clamp(given[at] - right[at], -largest, largest));
            else
                visit(given[at] == right[at] || (std::isnan(given[at]) && std::isnan(right[at])) ? 0.0 : std::nan(""));
        }
    }
}

} // namespace

std::uint64_t ErrorHistogram::total() const {
    std::uint64_t count = exact + nonFinite;
    for (const Bin& bin : bins)
        count += bin.tooLow + bin.tooHigh;
    return count;
}

ErrorHistogram histogramOf(const Yardstick& yardstick, const Array& output) {
    const Array exact = scoredPart(yardstick.values, yardstick.scoring.region);
    const Array given = scoredPart(output, yardstick.scoring.region);
    ErrorHistogram histogram;
    double least = HUGE_VAL;
    double most = 0;
    forEachDifference(exact, given, [&](double difference) {
        histogram.exact += difference == 0;
        histogram.nonFinite += std::isnan(difference);
        if (std::abs(difference) > 0) {
            least = std::min(least, std::abs(difference));
            most = std::max(most, std::abs(difference));
        }
    });
    if (most == 0)
        return histogram;

    const int last = stepOf(most);
    for (int step = std::max(stepOf(least), last + 1 - ErrorHistogram::mostBins); step <= last; ++step)
        histogram.bins.push_back({edgeOf(step), edgeOf(step + 1)});
    if (least < histogram.bins.front().from)
        histogram.bins.front().from = 0;
    forEachDifference(exact, given, [&](double difference) {
        if (std::abs(difference) > 0) {
            ErrorHistogram::Bin& bin =
                *std::ranges::upper_bound(histogram.bins, std::abs(difference), {}, &ErrorHistogram::Bin::to);
            ++(difference < 0 ? bin.tooLow : bin.tooHigh);
        }
    });
    return histogram;
}

} // namespace leeway
