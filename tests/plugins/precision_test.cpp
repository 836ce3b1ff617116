#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

struct Rounding {
    std::string choice; ///< SITES stands for the sites.
    std::string device;
    float (*round)(double);
};

class RoundsEachWrite : public ::testing::TestWithParam<Rounding> {};

// `merge` promises the results of `precision`, so both face the same kernel.
TEST_P(RoundsEachWrite, AndComputesAsBefore) {
    const Trial trial(R"(#define REAL float
#define SQUARE(v) ((v) * (v))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
template <typename T> __device__ T sizeOf(T) { return sizeof(T); }
__device__ float first(const float& value) { return value; }
__global__ void k(const float* in, float* out, int n) {
    in += 8 * threadIdx.x;
    out += 16 * threadIdx.x;
    REAL x = in[0], y, plain;
    const float grid[2][3] = {{in[1], in[2]}, {in[3], x, 1.1f}};
    float list[] = {in[4], in[5], in[6]};
    double wide = in[7] / 3.0;
    plain = y = x / 3;
    out[0] = plain;
    auto copy = x;
    copy /= 3;
    out[1] = copy;
    x += in[1];
    out[2] = x++;
    out[3] = SQUARE(x);
    out[4] = LARGER(y, in[2]);
    out[5] = n > 0 ? y : plain;
    out[6] = sizeOf(x) + sizeOf(wide);
    out[7] = first(grid[1][n % 3]);
    out[8] = grid[0][2] + grid[1][2];
    list[0] = list[1];
    for (int i = 0; i < n; i++) list[i % 3] *= 1.01f;
    out[9] = list[0];
    out[10] = wide / 7;
    out[11] = __shfl_xor_sync(~0u, y, 1);
})");
    Explorer explorer = must(Explorer::open(trial.workload(), {}, emulatorEnvironment(GetParam().device)));
    std::string choice = GetParam().choice;
    choice.replace(choice.find("SITES"), 5, "x,y,grid,list,wide");
    const Array out = must(explorer.evaluate({must(parseChoice(choice))})).outputs.at("out");

    const auto r = GetParam().round;
    for (int t = 0; t < Trial::threads; ++t) {
        const auto in = [t](int i) { return Trial::input(8 * t + i); };
        const float x = r(in(0));
        const float y = r(x / 3);
        const float added = r(x + in(1));
        const float stepped = r(added + 1);
        float grown = r(in(5));
        for (int i = 0; i < 4; ++i)
            grown = r(grown * 1.01F);
        const std::vector<float> expected{y,
                                          x / 3,
                                          added,
                                          stepped * stepped,
                                          std::max(y, in(2)),
                                          y,
                                          12,
                                          x,
                                          r(1.1F),
                                          grown,
                                          static_cast<float>(r(in(7) / 3.0) / 7.0),
                                          r(r(Trial::input(8 * (t ^ 1))) / 3)};
        for (std::size_t i = 0; i < expected.size(); ++i)
            ASSERT_EQ(out.at(16 * t + i), expected[i]) << "thread " << t << ", result " << i;
    }
}

INSTANTIATE_TEST_SUITE_P(Formats, RoundsEachWrite,
                         ::testing::Values(Rounding{"precision:SITES", "", toF16},
                                           Rounding{"precision:SITES:to=bf16", "", toBf16},
                                           Rounding{"precision:SITES:to=bf16", "t4", toBf16},
                                           Rounding{"merge:SITES", "", toF16},
                                           Rounding{"merge:SITES:as=bf16", "", toBf16}));

TEST(Precision, NarrowsDoublesSharedArraysAndWholeKernels) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ float tile[32];
    double third = in[threadIdx.x] / 3.0;
    tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = (third - float(third)) * 1e9;
    out[32 + threadIdx.x] = tile[31 - threadIdx.x];
})");
    EXPECT_NE(trial.outputOf({})[1], 0);
    EXPECT_EQ(trial.outputOf({"precision:third:to=f32"})[1], 0);
    EXPECT_EQ(trial.outputOf({"precision:tile"})[33], toF16(Trial::input(30)));
    EXPECT_EQ(trial.run({"precision:tile"}).figures.kernels[0].resources.staticSharedBytes, 64);
    EXPECT_EQ(trial.run({"precision:k"}).patch, trial.run({"precision:tile,third"}).patch);
    EXPECT_THAT(trial.refusalOf({"precision:tile:to=f32"}), HasSubstr("'k.tile' is f32 already"));
    EXPECT_THAT(trial.answerOf("merge", "k.tile"), HasSubstr("shared memory"));
}

TEST(Precision, DeclinesWhatItCannotFollow) {
    Trial trial(R"(#define DECLARE float hidden = 1
#define BUMP(v) v = max(v, 1.f)
__global__ void k(const float* in, float* out, int n) {
    float bumped = 4, assembled, captured = 5, typed = 6;
    volatile float watched = 1;
    union { float number; int bits; } both = {};
    DECLARE;
    BUMP(bumped);
    asm("mov.f32 %0, 1.0;" : "=f"(assembled));
    decltype(typed) other = 1;
    const auto later = [=] { return captured; };
    captured = 7;
    out[1] = watched + both.bits + hidden + later() + other;
})");
    const std::map<std::string, std::string> reasons{
        {"k.typed", "its size or its type is used"},
        {"k.bumped", "a macro both writes it"},
        {"k.assembled", "inline assembly writes it or takes its address (line 9)"},
        {"k.watched", "volatile"},
        {"k.both", "it is a union"},
        {"k.hidden", "a macro declares it"},
        {"k.captured", "offered"}};
    for (const auto& [site, reason] : reasons)
        EXPECT_THAT(trial.answerOf("precision", site), HasSubstr(reason)) << site;
    EXPECT_THAT(trial.refusalOf({"precision:assembled"}), HasSubstr("k.cu:4: precision declines 'k.assembled'"));
    EXPECT_EQ(trial.outputOf({"precision:k"})[1], trial.outputOf({})[1]);
    EXPECT_EQ(trial.outputOf({"merge:captured,other"})[1], trial.outputOf({})[1]);
}

TEST(Precision, OnAKernelLeavesTheHelpersOfOtherKernelsAlone) {
    Trial trial(R"(__device__ float third(float x) { float y = x / 3; return y; }
__global__ void k(const float* in, float* out, int n) { float own = 1; out[0] = own * third(in[1]); }
__global__ void other(const float* in, float* out) { float own = 1; out[1] = own * third(in[1]); })");
    trial.write("k.toml",
                trial.read("k.toml") + "[[steps]]\nkernel = 'other'\ngrid = [1]\nblock = [1]\nargs = ['in', 'out']");
    EXPECT_EQ(trial.outputOf({"precision:k"})[1], Trial::input(1) / 3);
    EXPECT_EQ(trial.outputOf({"precision:k,other"})[1], toF16(Trial::input(1) / 3));
}

TEST(Precision, AnOverflowHasNoErrorFigure) {
    Trial trial("__global__ void k(const float* in, float* out, int n) { float big = in[0] * 1e6f; out[0] = big; }");
    EXPECT_EQ(trial.run({"precision:big"}).figures.error, std::nullopt);
    EXPECT_LT(trial.run({"precision:big:to=bf16"}).figures.error.value(), 1.0 / 256);
}

} // namespace
} // namespace leeway::testing
