#include "tests/trial.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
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
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@4:scheme=tail"}), HasSubstr("needs the number of iterations"));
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

// Thread t makes t trips through each loop that no formula counts, and each loop adds its own bit to the thread's row.
TEST(PerforateLoop, RunsTheRightIterationsOfLoopsOfOtherShapes) {
    Trial trial(R"(struct Upto {
    int at, last;
    __device__ Upto begin() const { return *this; }
    __device__ Upto end() const { return {last, last}; }
    __device__ bool operator!=(const Upto& other) const { return at != other.at; }
    __device__ int operator*() const { return at; }
    __device__ void operator++() { ++at; }
};
__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float* row = out + 64 * t;
    int next[32], a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, node = t > 0 ? 0 : -1, old;
    for (int i = 0; i < 32; i++) next[i] = i + 1 < t ? i + 1 : -1;
    for (unsigned s = 1; s < 1u << t; s *= 2) row[__ffs(s) - 1] += 1;
    for (unsigned s = (1u << t) >> 1; s > 0; s >>= 1) row[t - __ffs(s)] += 2;
    for (float* p = row; p != row + t; ++p) *p += 4;
    for (int i = 0, j = 2 * t; i < j; i++, j--) row[i] += 8;
    for (old = 0; old != t; old++) row[old] += 16;
    for (const int i : Upto{0, t}) row[i] += 32;
    #pragma unroll 4
    while (a < t) { // a comment
        row[a] += 64;
        a = a + 1;
    }
    while (b < t) row[b++] += 128;
    if (t > 0) do { ++c; row[c - 1] += 256; } while (c < t);
    while (true) { if (d >= t) break; row[d] += 512; d++; }
    for (; e < 3 * t;) { const int by = in[0] > 0 ? 3 : 1; row[e / 3] += 1024; e += by; }
    while (f < t) { if (f % 3 == 1) { row[f] += 2048; f++; continue; } row[f] += 2048; f += 1; }
    while (node >= 0) { row[node] += 4096; node = next[node]; }
    while (g < 2 * t) { row[g / 2] += 8192; for (int j = 0; j < 2; j++) g++; }
    for (int i = 0; i < 2 * t; i++) { row[i / 2] += 16384; i++; }
    row[63] = a + b + c + d + e + f + g + old + node;
})");
    for (const auto& [scheme, k] : std::vector<std::pair<std::string, int>>{
             {"stride", 2}, {"stride", 3}, {"drop", 3}, {"head", 2}, {"tail", 3}}) {
        // The length of a range of the user's own type is not known beforehand.
        const bool skipsInRange = scheme == "stride" || scheme == "drop";
        std::string sites = skipsInRange ? "loop@31.5,loop@19" : "loop@31.5";
        for (const int line : {14, 15, 16, 17, 18, 21, 25, 26, 27, 28, 29, 30, 32})
            sites += ",loop@" + std::to_string(line);
        const std::vector<float> out =
            trial.outputOf({fmt::format("perforate-loop:{}:rescale=false:scheme={}:k={}", sites, scheme, k)});
        for (int t = 0; t < Trial::threads; ++t) {
            for (int i = 0; i < 63; ++i)
                ASSERT_EQ(out[64 * t + i], i >= t                  ? 0
                                           : runs(scheme, k, i, t) ? 32767
                                           : skipsInRange          ? 0
                                                                   : 32)
                    << i << " of " << t << ", " << scheme << " " << k;
            ASSERT_EQ(out[64 * t + 63], 11 * t - 1) << "the counters end where they always did";
        }
    }
}

TEST(PerforateLoop, RescalesMeansAndCountsButNotSelections) {
    Trial trial(R"(__device__ void operator+=(float2& a, float2 b) { a.x += b.x; a.y += b.y; }
__device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float* row = out + 64 * t;
    float channels[2] = {}, weight = 0, large = 0, best = 0, second = 0, least = 99, x = 0, area = 0, nested = 0;
    float2 pair = {}, other = {};
    int i = 0, count = 0, bestAt = -1, leastAt = -1, tap = 0;
    while (i <= t) {
        const float v = in[i], w = in[100 + i];
        for (int c = 0; c < 2; c++) channels[c] += w * (v + c);
        weight += w;
        pair += make_float2(v, w);
        other = other + make_float2(w, v);
        if (v > 7) { large += v; count++; }
        if (v > best || (v == best && i < bestAt)) { second = best; best = v; bestAt = i; } else if (v > second) second = v;
        leastAt = v < least ? i : leastAt;
        least = fminf(fminf(least, v), 99.f);
        atomicMax((int*)&row[20], i);
        i++;
    }
    const float* p = in;
    for (int j = 0; j <= t; j++) { area += *p * x; p += 2; x += 0.5f; }
    for (int y = 0; y < 5; y++)
        for (int z = 0; z <= t; z++) { nested += in[tap]; tap++; }
    row[0] = channels[1] / weight, row[1] = weight, row[2] = pair.x, row[3] = other.x, row[4] = large, row[5] = count;
    row[6] = best, row[7] = bestAt, row[8] = second, row[9] = least, row[10] = leastAt, row[11] = i;
    row[12] = area, row[13] = nested, row[14] = tap;
})");
    for (const std::string scheme : {"stride", "drop", "head", "tail"}) {
        SCOPED_TRACE(scheme);
        const std::vector<float> out =
            trial.outputOf({"perforate-loop:loop@9,loop@23,loop@24,loop@25:k=3:scheme=" + scheme});
        const auto kept = [&](int all) {
            std::vector<int> iterations;
            for (int i = 0; i < all; ++i)
                if (runs(scheme, 3, i, all))
                    iterations.push_back(i);
            return iterations;
        };
        const auto estimate = [&](int all, const std::function<double(int)>& term) {
            const std::vector<int> at = kept(all);
            return std::transform_reduce(at.begin(), at.end(), 0.0, std::plus(), term) * all / at.size();
        };
        const auto in = Trial::input;
        for (int t = 0; t < Trial::threads; ++t) {
            const int n = t + 1;
            std::vector<int> ranked = kept(n);
            std::ranges::sort(ranked, std::greater(), in);
            const double weight = estimate(n, [&](int i) { return in(100 + i); });
            const std::vector<double> expected{
                estimate(n, [&](int i) { return in(100 + i) * (in(i) + 1); }) / weight,
                weight,
                estimate(n, in),
                weight,
                estimate(n, [&](int i) { return in(i) > 7 ? in(i) : 0; }),
                std::round(estimate(n, [&](int i) { return in(i) > 7; })),
                in(ranked.front()),
                1.0 * ranked.front(),
                ranked.size() > 1 ? in(ranked[1]) : 0,
                in(ranked.back()),
                1.0 * ranked.back(),
                1.0 * n,
                estimate(n, [&](int j) { return in(2 * j) * 0.5 * j; }),
                estimate(5, [&](int y) { return estimate(n, [&](int z) { return in(y * n + z); }); }),
                5.0 * n};
            for (std::size_t i = 0; i < expected.size(); ++i)
                ASSERT_NEAR(out[64 * t + i], expected[i], 2e-3) << "thread " << t << ", result " << i;
            ASSERT_EQ(std::bit_cast<int>(out[64 * t + 20]), kept(n).back());
        }
    }
}

TEST(PerforateLoop, BarriersAndShufflesAreSkippedByAllThreadsThatMeetThere) {
    Trial trial(
        R"(__device__ float overWarp(float v) { for (int o = 16; o > 0; o /= 2) v += __shfl_xor_sync(~0u, v, o); return v; }
__device__ float rows(const float* in, int first, int n) {
    float sum = 0;
    for (int r = first; r < n; r += 2) sum += overWarp(in[32 * r + threadIdx.x % 32]);
    return sum;
}
__global__ void k(const float* in, float* out, int n) {
    __shared__ float tile[64];
    const int t = threadIdx.x, warp = (blockIdx.x * blockDim.x + t) / warpSize;
    float tiles = 0, own = 0;
    int at = 0, mine = t;
    while (at < 5 * 64) { tile[t] = in[at + t]; __syncthreads(); tiles += tile[63 - t]; __syncthreads(); at += blockDim.x; }
    for (int i = t; i < t + n; i++) { own += in[i]; __syncthreads(); }
    out[t] = tiles, out[64 + t] = own, out[128 + t] = rows(in, warp, n - 1);
    for (int r = warp; r < n; r += 2) { out[200 + r] = overWarp(1); }
    if (n > 0) return;
    for (int r = warp; r < n; r += 2) { out[r] = 1; __syncthreads(); }
    for (int r = t % 32; r < n; r += 2) out[r] = overWarp(1);
    for (int r = (t + 1) / 32; r < n; r += 2) out[r] = overWarp(1);
    while (mine < n) { out[mine++] = 1; __syncthreads(); }
    while (at < n) { out[at] = 1; __syncthreads(); if (t < 3) at++; at++; }
    for (int r = 0;;) { out[r] = 1; __syncthreads(); if (++r > t) break; }
})");
    std::string workload = trial.read("k.toml");
    trial.write("k.toml", workload.replace(workload.find("block = [32]"), 12, "block = [64]"));
    for (const int line : {17, 18, 19, 20, 21, 22})
        EXPECT_THAT(trial.answerOf("perforate-loop", "loop@" + std::to_string(line)), HasSubstr("would disagree"))
            << line;
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@1"}), HasSubstr("rescale=false"));
    for (const std::string scheme : {"stride", "head"}) {
        const std::vector<float> out =
            trial.outputOf({"perforate-loop:loop@4,loop@12,loop@13,loop@15:scheme=" + scheme});
        const auto estimate = [&](int all, const std::function<double(int)>& term) {
            double sum = 0;
            int ran = 0;
            for (int i = 0; i < all; ++i)
                if (runs(scheme, 2, i, all))
                    sum += term(i), ++ran;
            return sum * all / ran;
        };
        for (int t = 0; t < 64; ++t) {
            const auto row = [&](int i) {
                double sum = 0;
                for (int lane = 0; lane < 32; ++lane)
                    sum += Trial::input(32 * (t / 32 + 2 * i) + lane);
                return sum;
            };
            ASSERT_NEAR(out[t], estimate(5, [&](int i) { return Trial::input(64 * i + 63 - t); }), 1e-3);
            ASSERT_NEAR(out[64 + t], estimate(10, [&](int i) { return Trial::input(t + i); }), 1e-3);
            ASSERT_NEAR(out[128 + t], estimate(t < 32 ? 5 : 4, row), 1e-2);
        }
        for (int r = 0; r < 10; ++r)
            EXPECT_EQ(out[200 + r], runs(scheme, 2, r / 2, 5) ? 32 : 0);
    }
}

TEST(PerforateLoop, KeepsWhatMovesALoopOnOrSaysWhyItCannot) {
    Trial trial(R"(#define NEXT(i) { out[9] = 1; i++; }
__device__ void advance(int& i) { i++; } struct Packed { static constexpr int size = 4; float at[4]; };
__global__ void k(const float* in, float* out, int n) {
    int i = 0, j = n, side = 0, *alias = &j;
    float sum = 0, at = 0, old, chained = 0, weights[5] = {1, 2, 3, 4, 5};
    while (at < 4) { const float by = in[1] / 8; sum += in[i]; at += by; i++; }
    out[0] = sum, out[1] = at, sum = 0;
    for (float w : weights) out[2] += w;
    for (float& w : weights) w *= 10;
    Packed packed{}; for (int r = 0; r < packed.size; r++) packed.at[r] = 1; out[3] = weights[0] + weights[1] + packed.at[1] + packed.at[2];
    if (n > 0) return;
    while (i < n) { out[i] = 1; advance(i); }
    while (i < j) { out[i] = 1; --*alias; i++; }
    while (out[i] > 0) { out[i + 1] = in[i]; i++; }
    while (i < n) { out[i] = 1; i += atomicAdd((int*)out, 1); }
    while (i < n) NEXT(i)
    while (at < 4 && i < n) { at = at * at + in[0]; i++; }
    for (int r = 0; r < n; r++) { out[32 * side + r] = 1; side ^= 1; }
    for (int r = 0; r < n; r++) { old = chained; if (in[r] > 1) chained = old + 1; }
    out[4] = chained;
})");
    const std::map<int, std::string> reasons{{12, "'i' may be changed by another name"},
                                             {13, "'j' may be changed by another name"},
                                             {14, "'out' can change while it runs"},
                                             {15, "'atomicAdd' does more than give a value"},
                                             {16, "the preprocessor"},
                                             {17, "does nothing else that could be skipped"}};
    for (const auto& [line, reason] : reasons)
        EXPECT_THAT(trial.answerOf("perforate-loop", "loop@" + std::to_string(line)), HasSubstr(reason));
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@18"}), HasSubstr("carries"));
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@19"}), HasSubstr("carries 'chained'"));

    // Six steps of 38 / 56 pass 4.
    const std::vector<std::string> plan{"perforate-loop:loop@6,loop@8,loop@9,loop@10:scheme=tail",
                                        "precision:at,by,sum"};
    const std::vector<float> out = trial.outputOf(plan);
    EXPECT_NEAR(out[0], 2 * (Trial::input(0) + Trial::input(1) + Trial::input(2)), 0.03);
    EXPECT_NEAR(out[1], 6 * 38 / 56.0, 0.01);
    EXPECT_FLOAT_EQ(out[2], (1 + 2 + 3) * 5 / 3.F);
    EXPECT_EQ(out[3], 31);
    EXPECT_FALSE(must(trial.explorer().exportPatch(must(parsePlan(plan)))).differs);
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
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@13"), HasSubstr("does nothing else"));
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@14"), HasSubstr("threads would disagree"));
    EXPECT_EQ(trial.answerOf("perforate-loop", "loop@15"), "offered");
    EXPECT_THAT(trial.answerOf("perforate-loop", "loop@16"), HasSubstr("the preprocessor"));
}

} // namespace
} // namespace leeway::testing
