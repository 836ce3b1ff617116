#pragma once

#include "core/job/array.h"

#include <cmath>

namespace leeway {

/// The sums are `long double`, whose exponent holds the square of any double, however large or small.
using Wide = long double;

/// What a baseline holds. All but the first two cover only its finite elements.
struct BaselineSums {
    std::uint64_t nonFinite = 0;
    std::uint64_t firstNonFinite = 0;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    Wide magnitudes = 0;
    Wide squares = 0;
    Wide centredSquares = 0; ///< Of the distances from the mean.
};

/// Covers the elements that are finite in `other` too, if that is given.
[[nodiscard]] BaselineSums sumBaseline(const Array& baseline, const Array* other = nullptr);

/// How a variant differs. The sums and the largest values cover the elements that are finite in both.
struct DifferenceSums {
    std::uint64_t mismatches = 0;
    std::uint64_t nonFinite = 0;
    std::uint64_t firstNonFinite = 0;
    std::uint64_t largestAt = 0;
    Wide largest = 0;
    Wide magnitudes = 0;
    Wide squares = 0;
    double largestRelative = 0;
    double relatives = 0;
};

/// A relative error divides by the baseline's magnitude, or by `floor` if that is larger.
[[nodiscard]] DifferenceSums sumDifferences(const Array& baseline, const Array& variant, double floor);

} // namespace leeway
