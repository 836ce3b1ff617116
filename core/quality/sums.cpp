#include "core/quality/sums.h"

#include "core/quality/in_parts.h"
#include "core/quality/scored_part.h"

namespace leeway {

namespace {

constexpr std::size_t partElements = 1 << 13;

std::vector<double> loadPart(const Array& array, std::size_t begin, std::size_t end) {
    std::vector<double> values(end - begin);
    loadElements(array, begin, values);
    return values;
}

bool isWideInteger(ScalarType type) {
    return type == ScalarType::I64 || type == ScalarType::U64;
}

/// A part's sums, with what is needed to join its spread to another's.
struct BaselinePart {
    BaselineSums sums;
    Wide count = 0;
    Wide mean = 0;

    /// By Chan, Golub and LeVeque's rule for the variance of a union.
    void add(const BaselinePart& later) {
        if (sums.nonFinite == 0)
            sums.firstNonFinite = later.sums.firstNonFinite;
        sums.nonFinite += later.sums.nonFinite;
        if (later.count == 0)
            return;
        sums.least = std::min(sums.least, later.sums.least);
        sums.most = std::max(sums.most, later.sums.most);
        sums.magnitudes += later.sums.magnitudes;
        sums.squares += later.sums.squares;
        const Wide step = later.mean - mean;
        const Wide share = later.count / (count + later.count);
        sums.centredSquares += later.sums.centredSquares + step * step * count * share;
        mean += step * share;
        count += later.count;
    }
};

BaselinePart sumBaselinePart(const Array& baseline, const Array* other, std::size_t begin, std::size_t end) {
    std::vector<double> values = loadPart(baseline, begin, end);
    const std::vector<double> others = other ? loadPart(*other, begin, end) : std::vector<double>();
    BaselineSums sums;
    std::size_t kept = 0;
    double least = sums.least;
    double most = sums.most;
    for (std::size_t at = 0; at < values.size(); ++at) {
        const double value = values[at];
        if (!std::isfinite(value) || (other && !std::isfinite(others[at]))) {
            if (sums.nonFinite++ == 0)
                sums.firstNonFinite = begin + at;
            continue;
        }
        least = std::min(least, value);
        most = std::max(most, value);
        values[kept++] = value;
    }
    values.resize(kept);
    if (kept == 0)
        return {sums};
    sums.least = least;
    sums.most = most;

    // The spread is taken about the first element, so that a large mean does not swamp it.
    std::vector<double> wideValues(isWideInteger(baseline.type) ? kept : 0);
    for (std::size_t at = 0; at < wideValues.size(); ++at)
        wideValues[at] = exactDifference(baseline, begin + at, baseline, 0);
    const std::vector<double>& spread = wideValues.empty() ? values : wideValues;
    const Wide origin = spread.front();
    Wide magnitudes = 0;
    Wide squares = 0;
    Wide shifts = 0;
    Wide shiftSquares = 0;
    for (std::size_t at = 0; at < kept; ++at) {
        const Wide value = values[at];
        magnitudes += std::abs(value);
        squares += value * value;
        const Wide shift = spread[at] - origin;
        shifts += shift;
        shiftSquares += shift * shift;
    }
    sums.magnitudes = magnitudes;
    sums.squares = squares;
    sums.centredSquares = std::max<Wide>(shiftSquares - shifts * shifts / kept, 0);
    return {sums, static_cast<Wide>(kept), origin + shifts / kept};
}

DifferenceSums sumDifferencePart(const Array& baseline, const Array& variant, double floor, std::size_t begin,
                                 std::size_t end) {
    const std::vector<double> exact = loadPart(baseline, begin, end);
    const std::vector<double> approximate = loadPart(variant, begin, end);
    std::vector<double> wideDifferences(isWideInteger(baseline.type) ? exact.size() : 0);
    for (std::size_t at = 0; at < wideDifferences.size(); ++at)
        wideDifferences[at] = exactDifference(variant, begin + at, baseline, begin + at);
    DifferenceSums sums;
    // Storing a long double is slow, so these stay apart from `sums`, in registers.
    Wide largest = 0;
    Wide magnitudes = 0;
    Wide squares = 0;
    double largestRelative = 0;
    double relatives = 0;
    std::uint64_t mismatches = 0;
    for (std::size_t at = 0; at < exact.size(); ++at) {
        const double was = exact[at];
        const double is = approximate[at];
        if (!std::isfinite(was) || !std::isfinite(is)) {
            if (was != is && !(std::isnan(was) && std::isnan(is)) && sums.nonFinite++ == 0)
                sums.firstNonFinite = begin + at;
            continue;
        }
        const Wide difference = std::abs(wideDifferences.empty() ? Wide{is} - was : wideDifferences[at]);
        if (difference == 0)
            continue;
        ++mismatches;
        if (difference > largest) {
            largest = difference;
            sums.largestAt = begin + at;
        }
        magnitudes += difference;
        squares += difference * difference;
        const double divisor = std::max(std::abs(was), floor);
        const double relative = divisor == 0 ? HUGE_VAL : static_cast<double>(difference / divisor);
        largestRelative = std::max(largestRelative, relative);
        relatives += relative;
    }
    sums.mismatches = mismatches;
    sums.largest = largest;
    sums.magnitudes = magnitudes;
    sums.squares = squares;
    sums.largestRelative = largestRelative;
    sums.relatives = relatives;
    return sums;
}

} // namespace

BaselineSums sumBaseline(const Array& baseline, const Array* other) {
    const auto sumPart = [&](std::size_t begin, std::size_t end) {
        return sumBaselinePart(baseline, other, begin, end);
    };
    BaselinePart total;
    for (const BaselinePart& part : inParts(baseline.size(), partElements, sumPart))
        total.add(part);
    return total.sums;
}

DifferenceSums sumDifferences(const Array& baseline, const Array& variant, double floor) {
    const auto sumPart = [&](std::size_t begin, std::size_t end) {
        return sumDifferencePart(baseline, variant, floor, begin, end);
    };
    DifferenceSums total;
    for (const DifferenceSums& part : inParts(baseline.size(), partElements, sumPart)) {
        if (total.nonFinite == 0)
            total.firstNonFinite = part.firstNonFinite;
        if (part.largest > total.largest) {
            total.largest = part.largest;
            total.largestAt = part.largestAt;
        }
        total.mismatches += part.mismatches + part.nonFinite;
        total.nonFinite += part.nonFinite;
        total.magnitudes += part.magnitudes;
        total.squares += part.squares;
        total.largestRelative = std::max(total.largestRelative, part.largestRelative);
        total.relatives += part.relatives;
    }
    return total;
}

} // namespace leeway
