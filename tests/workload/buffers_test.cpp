#include "tests/workload/examples.h"

#include <cmath>
#include <numeric>
#include <set>

namespace leeway::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

JobBuffer bufferWith(const std::string& keys, Size size = Size::Quality) {
    return must(jobWith("buffers.a = {" + keys + "}\nparams.n = 2\ntiming.n = 3000", size)).buffers.at(0);
}

std::uint64_t wideElement(const JobBuffer& buffer, std::size_t index) {
    std::uint64_t value = 0;
    buffer.initial->data.text().copy(reinterpret_cast<char*>(&value), 8, 8 * index);
    return value;
}

TEST(Buffers, StartAsZerosOrAsTheirInitialiserSays) {
    EXPECT_FALSE(bufferWith("type = 'f32', shape = ['n']").initial);
    EXPECT_THAT(valuesOf(bufferWith("type = 'f16', shape = [1, 'n'], fill = 1.5")), ElementsAre(1.5, 1.5));
    EXPECT_THAT(valuesOf(bufferWith("type = 'f32', shape = [1], fill = -inf")), ElementsAre(-HUGE_VAL));
    EXPECT_THAT(valuesOf(bufferWith("type = 'i8', shape = [2, 2], values = [1, -2, 'n', true]")),
                ElementsAre(1, -2, 2, 1));
    EXPECT_EQ(bufferWith("type = 'i8', values = [[1, 2, 3], [4, 5, 6]]").shape, (Shape{2, 3}));
    EXPECT_THAT(valuesOf(bufferWith("type = 'i32', shape = ['n', 3], expr = '100 * i0 + 10 * i1 + i'")),
                ElementsAre(0, 11, 22, 103, 114, 125));
    EXPECT_THAT(valuesOf(bufferWith("type = 'u8', shape = [2, 2, 2], expr = 'i1'")),
                ElementsAre(0, 0, 1, 1, 0, 0, 1, 1));
}

TEST(Buffers, ALongExpressionIsRightWhereThreadsMeet) {
    std::vector<double> expected(331 * 207);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_TRUE(valuesOf(bufferWith("type = 'u32', shape = [331, 207], expr = 'i0 * 207 + i1'")) == expected);
}

TEST(Buffers, Keep64BitIntegersExact) {
    const JobBuffer buffer = bufferWith("type = 'u64', values = [9007199254740993, '18446744073709551615']");
    EXPECT_EQ(wideElement(buffer, 0), 9007199254740993U);
    EXPECT_EQ(wideElement(buffer, 1), UINT64_MAX);
}

TEST(Buffers, StaySmallAtTheTimingSize) {
    const JobBuffer listed = bufferWith("type = 'u8', shape = [2, 'n'], values = [1, 2, 3, 4]", Size::Timing);
    EXPECT_EQ(listed.shape, (Shape{2, 3000}));
    EXPECT_EQ(listed.initial->shape, (Shape{2, 2}));
    EXPECT_EQ(bufferWith("type = 'u8', shape = ['n', 'n'], fill = 7", Size::Timing).initial->size(), 1);
    EXPECT_EQ(bufferWith("type = 'f32', shape = ['n', 'n'], expr = 'i1'", Size::Timing).initial->shape,
              (Shape{1, 3000}));
    EXPECT_EQ(bufferWith("type = 'u8', shape = [2, 'n', 'n'], uniform = [0, 9]", Size::Timing).initial->shape,
              (Shape{1, 349, 3000}));
}

// The first outputs of the reference SplitMix64 for this seed, and FNV-1a's published value for "a".
TEST(RandomData, IsSplitMix64SeededByTheBuffersName) {
    const JobBuffer buffer = bufferWith("type = 'u64', shape = [3], uniform = [0, '2^64'], seed = 1234567");
    EXPECT_EQ(wideElement(buffer, 0), 6457827717110365317U);
    EXPECT_EQ(wideElement(buffer, 1), 3203168211198807973U);
    EXPECT_EQ(wideElement(buffer, 2), 9817491932198370423U);
    EXPECT_EQ(bufferWith("type = 'f32', shape = [9], normal = [0, 1]").initial,
              bufferWith("type = 'f32', shape = [9], normal = [0, 1], seed = '0xaf63dc4c8601ec8c'").initial);
}

// From the polar method written in Python, with its math.log.
TEST(RandomData, NormalValuesFollowThePolarMethod) {
    EXPECT_THAT(valuesOf(bufferWith("type = 'f64', shape = [4], normal = [10, 1], seed = 1234567")),
                Pointwise(DoubleNear(1e-14), {10 - 0.48024295503152287, 10 - 1.0454218558291988,
                                              10 + 0.21006674945905973, 10 - 1.6370555402784703}));
}

TEST(RandomData, NeverReachesTheHighEnd) {
    const auto distinct = [](const std::string& keys) {
        const std::vector<double> values = valuesOf(bufferWith("shape = [2000], " + keys));
        return std::set(values.begin(), values.end());
    };
    EXPECT_THAT(distinct("type = 'i8', uniform = [-2, 2]"), ElementsAre(-2, -1, 0, 1));
    EXPECT_THAT(distinct("type = 'bf16', uniform = [256, 262]"), ElementsAre(256, 258, 260));
    EXPECT_EQ(*distinct("type = 'u8', uniform = [250, 256]").rbegin(), 255);
}

TEST(Buffers, SayWhatIsWrong) {
    const Refusal refusals[] = {
        {"shape = [1]", "w.toml:3: buffer 'a' needs 'type'"},
        {"type = 'f32'", "buffer 'a' needs 'shape'"},
        {"type = 'float4'", "write 'f32', and end the shape in 4"},
        {"type = 'f33'", "did you mean 'f32'?"},
        {"type = 'struct Body', x = {fill = 1}", "its initialisers go under 'fields'"},
        {"type = 'f32', shpae = [1]", "did you mean 'shape'?"},
        {"type = 'f32', shape = ['7 / 2']", "('7 / 2') is 3.5, which is not a whole number"},
        {"type = 'f32', shape = [0]", "is 0, but must be at least 1"},
        {"type = 'f32', shape = [4294967296, 4294967296]", "the limit is 4 GiB"},
        {"type = 'f32', shape = [1], fill = 1, expr = 'i'", "has both 'fill' and 'expr'"},
        {"type = 'f32', shape = [1], seed = 1", "'seed' has no effect without 'uniform' or 'normal'"},
        {"type = 'f32', shape = [1], metric = 'dssim'", "without output = true"},
        {"type = 'f32', shape = [1], output = true, metric = 'nrmse_centered'", "did you mean 'nrmse_centred'?"},
        {"type = 'u8', values = [1, 256]", "is 256, which is outside the range of u8"},
        {"type = 'f16', shape = [1], fill = 1e5", "outside the range of f16"},
        {"type = 'u8', values = [[1, 2], [3]]", "differ in length"},
        {"type = 'u8', shape = [3], values = [1, 2]", "has the shape [3], but 'values' has [2]"},
        {"type = 'u8', shape = [3, 2], values = [[1, 2, 3], [4, 5, 6]]", "but 'values' has [2, 3]"},
        {"type = 'i32', shape = [2, 2], expr = 'i / 2'", "element [0, 1] of 'a' is 0.5, which is not a whole number"},
        {"type = 'i32', shape = [2], expr = 'i1'", "unknown name 'i1'"},
        {"type = 'f32', shape = [2], uniform = [1, 1]", "is empty"},
        {"type = 'u8', shape = [2], uniform = [0, 257]", "outside the range of u8"},
        {"type = 'f16', shape = [2], uniform = [1000.1, 1000.2]", "too narrow for f16"},
        {"type = 'f32', shape = [2], normal = [0, -1]", "a standard deviation of 0 or more"},
        {"type = 'f32', file = 'absent.npy'", "w.toml:3: there is no file 'absent.npy'"},
        {"type = 'f32', file = 'a.xlsx'", "not a kind of file that a buffer can be read from"}};
    for (const auto& [keys, words] : refusals)
        EXPECT_THAT(errorOf(jobWith("buffers.a = {" + keys + "}")), HasSubstr(words));
}

Result<std::map<std::string, Scoring>> scoringsWith(const std::string& keys) {
    const std::string body = "params.n = 8\nbuffers.a = {type = 'f32', shape = ['n', 'n'], " + keys + "}";
    return scoringsOf(must(workloadWith(body)), must(jobWith(body)));
}

TEST(Buffers, AnOutputSaysHowItIsScored) {
    const Scoring scoring = must(scoringsWith("output = true, metric = 'max_relative', floor = '1 / n', "
                                              "region = [[1, 'n - 1']], non_finite = 'match'"))
                                .at("a");
    EXPECT_EQ(scoring.metric, Metric::MaxRelative);
    EXPECT_EQ(scoring.floor, 0.125);
    EXPECT_EQ(scoring.region.at(0).begin, 1);
    EXPECT_EQ(scoring.region.at(0).end, 7);
    EXPECT_TRUE(scoring.matchNonFinite);

    EXPECT_THAT(errorOf(scoringsWith("output = true, region = [[0, 9]]")), HasSubstr("is 9, but must be at most 8"));
    EXPECT_THAT(errorOf(scoringsWith("output = true, region = [[3, 3]]")), HasSubstr("is 3, but must be at least 4"));
    EXPECT_THAT(errorOf(scoringsWith("output = true, metric = 'dssim'")), HasSubstr("dssim needs a picture"));
    EXPECT_THAT(errorOf(scoringsWith("output = false")), HasSubstr("no buffer is an output"));
}

} // namespace
} // namespace leeway::testing
