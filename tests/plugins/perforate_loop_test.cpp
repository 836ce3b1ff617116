#include "tests/trial.h"

#include <numeric>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

/// The definition of each scheme but `random`.
bool runs(const std::string& scheme, int k, int iteration, int all) {
    if (scheme == "stride")
        return iteration % k == 0;
    if (scheme == "drop")
        return (iteration + 1) % k != 0;
    return scheme == "head" ? iteration >= all / k : iteration < all - all / k;
}

class Scheme : public ::testing::TestWithParam<std::string> {};

// Thread t makes t trips through each shape of loop, and marks in its own row the iterations that run.
TEST_P(Scheme, RunsTheRightIterationsOfEveryShapeOfCountedLoop) {
    Trial trial(R"(#define STEP 1 + 2
__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float* row = out + 64 * t;
    int old, kept;
    for (int i = 0; i < t; ++i) row[i] += 1;
    for (int i = 5; i <= 3 * t + 4; i += STEP) { row[(i - 5) / 3] += 2; }
    for (unsigned i = t; i > 0; i--) row[t - i] += 4;
    for (old = t - 1; 0 <= old; old = old - 1) row[t - 1 - old] += 8;
    if (n > 0) for (size_t i = t; i < 33 * t; i += blockDim.x) row[i / 32] += 16; else row[0] = -1;
    for (kept = 0; kept < t; kept++) row[kept] += 32;
    row[63] = kept;
})");
    for (const int k : {2, 3}) {
        const std::vector<float> out = trial.outputOf(
            {"perforate-loop:loop@6,loop@7,loop@8,loop@9,loop@10,loop@11:rescale=false:scheme=" + GetParam() +
             ":k=" + std::to_string(k)});
        for (int t = 0; t < Trial::threads; ++t) {
            for (int i = 0; i < 63; ++i)
                ASSERT_EQ(out[64 * t + i], i < t && runs(GetParam(), k, i, t) ? 63 : 0)
                    << i << " of " << t << ", k " << k;
            ASSERT_EQ(out[64 * t + 63], t);
        }
    }
}

TEST_P(Scheme, RescalesWhatEachKindOfSumGained) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float* row = out + 64 * t;
    float plus = 100, minus = 0, spelled = 0, fused = 0, largest = 0, bins[2] = {}, term;
    float2 pair = {};
    int count = 7;
    row[7] = 100;
    for (int i = 0; i < t; i++) {
        term = in[i];
        plus += term;
        minus -= term;
        spelled = term + spelled;
        fused = fmaf(term, 2, fused);
        pair.y += term;
        largest = fmaxf(largest, term);
        count++;
        row[7] += term;
        for (int j = 0; j < 2; j++) bins[j] = bins[j] + term;
        row[16 + i] += term;
    }
    row[0] = plus, row[1] = minus, row[2] = spelled, row[3] = fused, row[4] = pair.y, row[5] = largest;
    row[6] = count, row[8] = bins[1];
})");
    const std::vector<float> out = trial.outputOf({"perforate-loop:loop@8:k=3:scheme=" + GetParam()});
    for (int t = 0; t < Trial::threads; ++t) {
        std::vector<double> terms;
        for (int i = 0; i < t; ++i) {
            const bool ran = runs(GetParam(), 3, i, t);
            ASSERT_EQ(out[64 * t + 16 + i], ran ? Trial::input(i) : 0);
            if (ran)
                terms.push_back(Trial::input(i));
        }
        const double gain = t == 0 ? 0 : std::reduce(terms.begin(), terms.end()) * t / terms.size();
        const std::vector<double> expected{
            100 + gain, -gain, gain, 2 * gain, gain, t == 0 ? 0 : std::ranges::max(terms), 7.0 + t, 100 + gain, gain};
        for (std::size_t i = 0; i < expected.size(); ++i)
            ASSERT_NEAR(out[64 * t + i], expected[i], 1e-3) << "thread " << t << ", result " << i;
    }
}

INSTANTIATE_TEST_SUITE_P(PerforateLoop, Scheme, ::testing::Values("stride", "drop", "head", "tail"),
                         [](const auto& tested) { return tested.param; });

TEST(PerforateLoop, RandomDropsOneInKAndRescalesByWhatRan) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    float ones = 0;
    for (int i = 0; i < 402 + threadIdx.x; i++) { out[32 + i] = 1; ones += 1; }
    out[threadIdx.x] = ones;
})");
    const std::vector<float> out = trial.outputOf({"perforate-loop:loop@3:scheme=random:k=4"});
    std::array<int, 4> droppedAt{};
    for (int i = 0; i < 400; ++i)
        droppedAt[i % 4] += out[32 + i] == 0 ? 1 : 0;
    EXPECT_EQ(std::reduce(droppedAt.begin(), droppedAt.end()), 100);
    EXPECT_THAT(droppedAt, ::testing::Each(::testing::Gt(10)));
    for (int t = 0; t < Trial::threads; ++t)
        EXPECT_NEAR(out[t], 402 + t, 1e-3);
}

TEST(PerforateLoop, LoopsOfUnknownLengthAreCountedAsTheyRun) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    float halves = 0, early = 0;
    for (int s = 16; s > 0; s >>= 1) halves += s;
    for (int i = 0; i < n; i++) { if (i >= 6) break; early += i; }
    out[0] = halves, out[1] = early;
})");
    const std::vector<float> out = trial.outputOf({"perforate-loop:loop@3,loop@4"});
    EXPECT_FLOAT_EQ(out[0], (16 + 4 + 1) * 5 / 3.F);
    EXPECT_FLOAT_EQ(out[1], (0 + 2 + 4) * 7 / 4.F);
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@3:scheme=tail"}), HasSubstr("needs the number of iterations"));
}

TEST(PerforateLoop, ASumThatIsHardToSeeIsRescaledOrAskedAbout) {
    Trial trial(R"(struct Total { float sum; __device__ void addAll(int n) { for (int i = 0; i < n; i++) sum += 1; } };
struct View { float* data; __device__ float& operator()(int i) const { return data[i]; } };
__device__ float global;
__device__ void addGlobal() { global = global + 1; }
__device__ void addThrough(View view) { view.data[0] += 1; }
__device__ float square(float x) { x *= x; return x; }
__global__ void k(const float* in, float* out, int n) {
    if (threadIdx.x > 0) return;
    Total total{}; total.addAll(n);
    float captured = 0, state[2] = {}, jumped = 0, plain = 0; int at, left; View view{out};
    const auto add = [&] { captured += 1; };
    for (int i = 0; i < n; i++) add();
    for (int i = 0; i < n; i++) view(4) += 1;
    for (int i = 0; i < n; i++) addGlobal();
    for (int i = 0; i < n; i++) addThrough(view);
    for (int i = 0; i < n; i++) { state[0] = in[i]; state[1] += 1; }
    for (int i = 0; i < n; i++) { at = i; out[32 + at] = 1; at = 3; out[at] += 1; }
    for (int i = 0, c = 0; i < n; i++) c += 1;
    for (int i = 0; i < n; i++) { out[16 + i] = in[i]; out[6] += 1; }
    for (left = n; left--;) plain += square(2);
    for (int i = 0; i < n; i++) view(64 + i) += 1;
    for (int i = 0; i < n; i++) { jumped += 1; if (i == 5) goto done; }
done:
    out[7] = plain, out[8] = total.sum + captured + state[1] + jumped;
})");
    for (const int line : {1, 12, 13, 14, 15, 16, 17, 18, 22})
        EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@" + std::to_string(line)}), HasSubstr("rescale=false"))
            << line;
    const std::vector<float> out = trial.outputOf({"perforate-loop:loop@19,loop@20,loop@21"});
    EXPECT_EQ(out[6], 10);
    EXPECT_EQ(out[7], 40);
    EXPECT_EQ(out[64], 1);
}

TEST(PerforateLoop, AsksOrDeclinesWhereItCannotBeSure) {
    Trial trial(R"(#define EACH(i) for (int i = 0; i < n; i++)
__device__ void add(float& sum, float term) { sum += term; }
__global__ void k(const float* in, float* out, int n) {
    float product = 1, prefix = 0, hidden = 0, last = 0;
    for (int i = 0; i < n; i++) product *= in[i];
    for (int i = 0; i < n; i++) { prefix += in[i]; out[i] = prefix; }
    for (int i = 0; i < n; i++) add(hidden, in[i]);
    for (int i = 0; i < n; i++) out[int(in[i])] += 1;
    for (int i = 0; i < n; i++) atomicAdd(&out[40], in[i]);
    for (int i = 0; i < n; i++) { if (in[i] > last) out[i] = 1; last = in[i]; }
    for (int i = 0; i < n; i++) { if (i == 0) out[41] = 0; out[41] += in[i]; }
    while (n > 20) n--;
    for (int i = 0; i < n; i++) i += in[i] > 5;
    for (int i = threadIdx.x; i < 32; i += 32) __syncthreads();
    for (int i = blockIdx.x; i < n; i++) __syncthreads();
    EACH(i) out[i] += 1;
    out[64 + threadIdx.x] = product + hidden;
})");
    const std::map<int, std::string> carried{{5, "product"}, {6, "prefix"}, {7, "hidden"}, {8, "out"},
                                             {9, "out"},     {10, "last"},  {11, "out"}};
    for (const auto& [line, name] : carried)
        EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@" + std::to_string(line)}),
                    ::testing::AllOf(HasSubstr("carries '" + name + "'"), HasSubstr("rescale=false")))
            << line;
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@12"), HasSubstr("its body moves it on"));
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@13"), HasSubstr("its body moves it on"));
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@14"), HasSubstr("threads would disagree"));
    EXPECT_EQ(trial.answerOf("perforate-loop", "loop@15"), "offered");
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@16"), HasSubstr("the preprocessor"));
}

} // namespace
} // namespace leeway::testing
