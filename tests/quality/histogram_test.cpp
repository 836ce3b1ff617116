#include "core/quality/histogram.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace leeway {
namespace {

template <typename Number>
Array vectorOf(ScalarType type, const std::vector<Number>& values) {
    return {type,
            {values.size()},
            Blob(std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)))};
}

TEST(Histogram, CountsEachScoredElementOnceByMagnitudeAndSign) {
    const Yardstick yardstick{.values = vectorOf<double>(ScalarType::F64, {0, 0, 0, 0, 0, NAN, 0, 0}),
                              .scoring = {.region = {{0, 7}}}};
    const ErrorHistogram histogram =
        histogramOf(yardstick, vectorOf<float>(ScalarType::F32, {0, 1, -1.5, 10, INFINITY, NAN, -2, 1e9}));
    EXPECT_EQ(histogram.total(), 7);
    EXPECT_EQ(histogram.exact, 2);
    EXPECT_EQ(histogram.nonFinite, 1);
    ASSERT_EQ(histogram.bins.size(), 5); // From 1, 1.78, 3.16, 5.62 and 10.
    EXPECT_EQ(histogram.bins[0].from, 1);
    EXPECT_EQ(histogram.bins[0].tooHigh, 1);
    EXPECT_EQ(histogram.bins[0].tooLow, 1);
    EXPECT_EQ(histogram.bins[1].tooLow, 1);
    EXPECT_EQ(histogram.bins[4].from, 10);
    EXPECT_EQ(histogram.bins[4].tooHigh, 1);
}

TEST(Histogram, TellsApartWholeNumbersThatDoublesCannot) {
    constexpr std::int64_t large = std::int64_t{1} << 60;
    const ErrorHistogram histogram = histogramOf({.values = vectorOf<std::int64_t>(ScalarType::I64, {large})},
                                                 vectorOf<std::int64_t>(ScalarType::I64, {large - 1}));
    ASSERT_EQ(histogram.bins.size(), 1);
    EXPECT_EQ(histogram.bins[0].tooLow, 1);
}

TEST(Histogram, TakesTheWholeRangeOfDoubles) {
    constexpr double most = std::numeric_limits<double>::max();
    constexpr double least = std::numeric_limits<double>::denorm_min();
    const ErrorHistogram wide = histogramOf({.values = vectorOf<double>(ScalarType::F64, {-most, 0})},
                                            vectorOf<double>(ScalarType::F64, {most, least}));
    ASSERT_EQ(wide.bins.size(), ErrorHistogram::mostBins);
    EXPECT_EQ(wide.bins.front().from, 0);
    EXPECT_EQ(wide.bins.front().tooHigh, 1);
    EXPECT_EQ(wide.bins.back().tooHigh, 1);
    EXPECT_EQ(
        histogramOf({.values = vectorOf<double>(ScalarType::F64, {0})}, vectorOf<double>(ScalarType::F64, {least}))
            .total(),
        1);
}

} // namespace
} // namespace leeway
