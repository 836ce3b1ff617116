#include "core/quality/quality.h"
#include "tests/testing.h"

#include <cmath>

namespace leeway {
namespace {

using testing::errorOf;
using ::testing::HasSubstr;
using testing::must;
using ::testing::Optional;
using enum ScalarType;

Array arrayOf(const std::vector<double>& values, ScalarType type = F64, const Shape& shape = {}) {
    std::string bytes(values.size() * sizeOf(type), '\0');
    for (std::size_t index = 0; index < values.size(); ++index)
        storeScalar(type, values[index], reinterpret_cast<std::byte*>(&bytes[index * sizeOf(type)]));
    return {type, shape.empty() ? Shape{values.size()} : shape, Blob(bytes)};
}

Array wideIntegers(const std::vector<std::uint64_t>& values) {
    return {U64, {values.size()}, Blob(std::string(reinterpret_cast<const char*>(values.data()), 8 * values.size()))};
}

struct Pictures {
    Array baseline;
    Array variant;
};

/// In NumPy, for flat indices i: x = (7*i*i + 13*i) % 101 + i // width % 50 * 2 + 20, and y = x + 31*i % 23 - 9.
Pictures picturesOf(const Shape& shape, ScalarType type, double scale = 1) {
    std::vector<double> x;
    std::vector<double> y;
    for (std::uint64_t i = 0; i < elementCount(shape); ++i) {
        const std::uint64_t value = (7 * i * i + 13 * i) % 101 + i / shape[1] % 50 * 2 + 20;
        x.push_back(scale * static_cast<double>(value));
        y.push_back(scale * static_cast<double>(value + 31 * i % 23 - 9));
    }
    return {arrayOf(x, type, shape), arrayOf(y, type, shape)};
}

TEST(Quality, GivesEachMetricByItsFormula) {
    for (const ScalarType type : {F64, F32, F16, BF16, I8, U8, I16, U16, I32, U32, I64, U64}) {
        SCOPED_TRACE(nameOf(type));
        const Quality quality = compare(arrayOf({1, 2, 4, 10}, type), arrayOf({1, 5, 4, 6}, type), {});
        EXPECT_DOUBLE_EQ(*quality.error, 5.0 / 11);
        EXPECT_DOUBLE_EQ(quality.metrics.at(Metric::NrmseCentred), 5 / std::sqrt(121 - 4 * 4.25 * 4.25));
        EXPECT_DOUBLE_EQ(quality.metrics.at(Metric::MeanRelative), (1.5 + 0.4) / 4);
        EXPECT_EQ(quality.metrics.at(Metric::MaxRelative), 1.5);
        EXPECT_EQ(quality.metrics.at(Metric::MeanAbs), 1.75);
        EXPECT_EQ(quality.metrics.at(Metric::MaxAbs), 4);
        EXPECT_EQ(quality.metrics.at(Metric::Mismatch), 0.5);
        EXPECT_EQ(quality.mismatches, 2);
        EXPECT_EQ(quality.worstElement, 3);
        EXPECT_FALSE(quality.ssim);
    }
}

// From scikit-image 0.26: structural_similarity with gaussian_weights=True, sigma=1.5 and use_sample_covariance=False,
// peak_signal_noise_ratio and normalized_root_mse. data_range was 255 for bytes, and otherwise that of x.
TEST(Quality, AgreesWithScikitImage) {
    const struct {
        Shape shape;
        ScalarType type;
        double ssim, psnrDb, nrmse;
    } cases[] = {{{24, 31}, F64, 0.9719328151193253, 26.242484872603967, 0.07224657002298063},
                 {{300, 17}, F32, 0.97410431451894, 29.034465746589582, 0.05602699788403785},
                 {{20, 25, 3}, F16, 0.9804025438505842, 28.94633741394555, 0.05885253123556724},
                 {{24, 31}, U8, 0.972636921273964, 31.32752159362194, 0.07224657002298063}};
    for (const auto& expected : cases) {
        const auto [baseline, variant] = picturesOf(expected.shape, expected.type);
        const Quality quality = compare(baseline, variant, {.metric = Metric::Dssim});
        EXPECT_NEAR(*quality.ssim, expected.ssim, 1e-12);
        EXPECT_NEAR(*quality.error, (1 - expected.ssim) / 2, 1e-12);
        EXPECT_NEAR(*quality.psnrDb, expected.psnrDb, 1e-10);
        EXPECT_NEAR(quality.metrics.at(Metric::Nrmse), expected.nrmse, 1e-14);
    }
}

TEST(Quality, DoesNotDependOnTheScaleOfTheValues) {
    for (const double scale : {1e-300, 1e305}) {
        const auto [baseline, variant] = picturesOf({24, 31}, F64, scale);
        const Quality quality = compare(baseline, variant, {});
        EXPECT_NEAR(*quality.error, 0.07224657002298063, 1e-12);
        EXPECT_NEAR(*quality.ssim, 0.9719328151193253, 1e-12);
        EXPECT_NEAR(*quality.psnrDb, 26.242484872603967, 1e-10);
    }
    EXPECT_THAT(compare(arrayOf({1.5e308}), arrayOf({-1.5e308}), {}).error, Optional(2.0));
}

TEST(Quality, EqualOutputsHaveNoError) {
    const Array picture = picturesOf({24, 31}, F32).baseline;
    const Quality quality = compare(picture, picture, {});
    EXPECT_THAT(quality.metrics,
                ::testing::AllOf(::testing::SizeIs(8), ::testing::Each(::testing::Pair(::testing::_, 0))));
    EXPECT_EQ(*quality.psnrDb, HUGE_VAL);
    EXPECT_EQ(*quality.ssim, 1);
}

TEST(Quality, TellsNeighbouring64BitIntegersApart) {
    const Quality quality =
        compare(wideIntegers({UINT64_MAX, UINT64_MAX - 2}), wideIntegers({UINT64_MAX, UINT64_MAX - 1}), {});
    EXPECT_EQ(quality.mismatches, 1);
    EXPECT_EQ(quality.metrics.at(Metric::MaxAbs), 1);
    EXPECT_DOUBLE_EQ(quality.metrics.at(Metric::NrmseCentred), 1 / std::sqrt(2));
    EXPECT_GT(*quality.error, 0);
}

TEST(Quality, KeepsASmallSpreadAboutALargeMeanInALongOutput) {
    std::vector<double> exact(40000);
    for (std::size_t index = 0; index < exact.size(); ++index)
        exact[index] = 1e12 + (index < 20000 ? -1 : 1);
    std::vector<double> approximate = exact;
    approximate[31000] += 2;
    const Quality quality = compare(arrayOf(exact), arrayOf(approximate), {.metric = Metric::NrmseCentred});
    EXPECT_NEAR(*quality.error, 2 / std::sqrt(40000), 1e-9);
    EXPECT_EQ(quality.worstElement, 31000);
}

TEST(Quality, AZeroBaselinePassesOnlyZeros) {
    for (const Metric metric : {Metric::Nrmse, Metric::NrmseCentred, Metric::MeanRelative, Metric::MaxRelative}) {
        EXPECT_THAT(compare(arrayOf({0, 0}), arrayOf({0, -0.0}), {metric}).error, Optional(0.0));
        EXPECT_FALSE(compare(arrayOf({0, 0}), arrayOf({0, 1e-30}), {metric}).error);
    }
    EXPECT_THAT(*must(checkBaseline("out", arrayOf({0, 0}), {})), HasSubstr("'out' is all zeros"));
}

TEST(Quality, TheFloorIsTheLeastDivisorOfARelativeError) {
    const Array baseline = arrayOf({0, 2000});
    const Array variant = arrayOf({0.25, 2000});
    EXPECT_THAT(compare(baseline, variant, {Metric::MaxRelative, 0.5}).error, Optional(0.5));
    EXPECT_DOUBLE_EQ(*compare(baseline, variant, {Metric::MaxRelative}).error, 0.25) << "a thousandth of the mean";
}

TEST(Quality, ANewNaNOrInfinityLeavesNoErrorButTheOtherFigures) {
    const Quality quality = compare(arrayOf({3, 7, 4, 9}), arrayOf({3, NAN, 5, INFINITY}), {});
    EXPECT_FALSE(quality.error);
    EXPECT_EQ(quality.nonFinite, 2);
    EXPECT_EQ(quality.mismatches, 3);
    EXPECT_EQ(quality.worstElement, 1);
    EXPECT_DOUBLE_EQ(quality.metrics.at(Metric::Nrmse), 0.2);
}

TEST(Quality, ABaselineThatIsNotFiniteMustBeAllowedAndThenMatched) {
    const Array baseline = arrayOf({3, 4, NAN, INFINITY}, F32, {2, 2});
    EXPECT_THAT(errorOf(checkBaseline("out", baseline, {.where = {"w.toml", 7}})),
                HasSubstr("w.toml:7: the baseline of output 'out' is not finite: it has 2 NaN or infinite values, "
                          "the first at [1, 0]"));
    EXPECT_TRUE(checkBaseline("out", baseline, {.region = {{0, 1}}}));

    const Scoring match{.matchNonFinite = true};
    EXPECT_TRUE(checkBaseline("out", baseline, match));
    EXPECT_DOUBLE_EQ(*compare(baseline, arrayOf({3, 5, NAN, INFINITY}, F32, {2, 2}), match).error, 0.2);
    EXPECT_FALSE(compare(baseline, arrayOf({3, 4, NAN, -INFINITY}, F32, {2, 2}), match).error);
    EXPECT_FALSE(compare(baseline, arrayOf({3, 4, 0, INFINITY}, F32, {2, 2}), match).error);
}

TEST(Quality, ARegionScoresAPart) {
    const Array baseline = arrayOf({9, 9, 9, 9, 3, 9, 9, 4, 9}, F32, {3, 3});
    const Array variant = arrayOf({NAN, 0, 0, 0, 3, 0, 0, 5, 0}, F32, {3, 3});
    const Quality quality = compare(baseline, variant, {.region = {{1, 3}, {1, 2}}});
    EXPECT_DOUBLE_EQ(*quality.error, 0.2);
    EXPECT_EQ(quality.worstElement, 7);
    EXPECT_EQ(compare(baseline, variant, {.region = {{1, 2}}}).mismatches, 2);
}

TEST(Quality, SuggestsTheCentredMetricWhereAConstantWouldScoreUnderTenPerCent) {
    EXPECT_THAT(*must(checkBaseline("t", arrayOf({297, 303}), {})),
                HasSubstr("a constant would score 1% on output 't'"));
    EXPECT_FALSE(must(checkBaseline("t", arrayOf({297, 303}), {Metric::NrmseCentred})));
    EXPECT_FALSE(must(checkBaseline("t", arrayOf({85, 115}), {})));
}

TEST(Quality, DssimNeedsAPicture) {
    EXPECT_THAT(errorOf(checkScoring("v", {4096}, {Metric::Dssim})), HasSubstr("dssim needs a picture"));
    EXPECT_THAT(errorOf(checkScoring("v", {64, 64}, {.metric = Metric::Dssim, .region = {{0, 10}}})),
                HasSubstr("has the shape [10, 64]"));
    EXPECT_TRUE(checkScoring("v", {1, 64, 64, 1}, {Metric::Dssim}));
}

} // namespace
} // namespace leeway
