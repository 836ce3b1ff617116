#include "core/explore/occupancy/planner.h"
#include "tests/trial.h"

#include <algorithm>
#include <cstring>

namespace leeway {
namespace {

using namespace leeway::testing;
using namespace ::testing;

std::vector<std::string> prunedFor(const KernelSearch& search, std::string_view reason) {
    const auto found = std::ranges::find_if(
        search.pruned, [&](const Pruned& one) { return one.reason.find(reason) != one.reason.npos; });
    return found == search.pruned.end() ? std::vector<std::string>() : found->points;
}

TEST(Planner, ReachesTheOccupancyOfTheExhaustiveBestAndShowsTheExactRivals) {
    Explorer explorer = must(Explorer::open(sourcePath("sample-kernels/conv/conv.toml"), {}, emulatorEnvironment()));
    const KernelSearch search = must(reachNextStep(explorer, {.maxError = 0.01})).at(0);

    const std::vector<std::string> variables{"w", "sums", "value"};
    double best = 0;
    for (unsigned subset = 1; subset < 1U << variables.size(); ++subset) {
        Choice merge{"merge"};
        for (std::size_t i = 0; i < variables.size(); ++i)
            if (subset >> i & 1)
                merge.sites.push_back(variables[i]);
        const KernelFigures kernel = must(explorer.inspectKernels({merge})).at(0);
        if (kernel.resources.spillStoreBytes == 0)
            best = std::max(best, kernel.occupancy.fraction);
    }
    const KernelFigures& found = search.figuresIn(search.best);
    EXPECT_GT(best, search.figuresIn(search.start).occupancy.fraction);
    EXPECT_EQ(found.occupancy.fraction, best);
    EXPECT_EQ(found.resources.spillStoreBytes, 0);
    EXPECT_THAT(search.best.figures.error, Optional(AllOf(Gt(0), Le(0.01))));
    EXPECT_LE(search.compilations, 30);

    std::vector<std::string> rivals;
    for (const Variant& rival : search.rivals) {
        EXPECT_EQ(rival.figures.error, 0);
        if (search.figuresIn(rival).occupancy.fraction == best)
            rivals.push_back(toString(rival.plan.at(0)));
    }
    EXPECT_THAT(rivals,
                UnorderedElementsAre(EndsWith("spill=local"), StartsWith("launch-bounds"), EndsWith("spill=shared")));
    for (const Variant* variant : search.variants())
        EXPECT_GE(search.recommended.figures.speedup * 1.05, variant->figures.speedup);

    const KernelSearch exact = must(reachNextStep(explorer, {.maxError = 0})).at(0);
    EXPECT_FALSE(exact.merged);
    EXPECT_EQ(exact.best.figures.error, 0);
    EXPECT_THAT(exact.rejected, Contains(HasSubstr("'depthwise.w' merged too, the error is")));
}

TEST(Planner, CompilesNothingWhereNoPlanCouldGain) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    const float a = in[0], b = in[1];
    for (int i = 0; i < n; i++) out[32 * i + threadIdx.x] = a * in[i] + b;
})");
    const KernelSearch search = must(reachNextStep(trial.explorer(), {})).at(0);
    EXPECT_EQ(search.compilations, 0);
    EXPECT_THAT(prunedFor(search, "limited by blocks"),
                UnorderedElementsAre("merge:k.a:as=f16", "merge:k.a:as=bf16", "merge:k.b:as=f16", "merge:k.b:as=bf16"));
    EXPECT_THAT(search.recommended.plan, IsEmpty());
    EXPECT_THAT(errorOf(reachNextStep(trial.explorer(), {.kernel = "kk"})), HasSubstr("no kernel 'kk'"));
}

TEST(Planner, ChoosesFormatsByRangeAndSparesWhatSteersTheKernel) {
    Trial trial(R"(#define EACH _Pragma("unroll") for (int j = 0; j < 24; j++)
__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    const float early = in[t + 1] * in[t + 2];
    out[t + 1024] = early;
    const float place = in[t + 3];
    float large[24];
    float small[24];
    EACH large[j] = in[t + 32 * j] * 1e6f;
    EACH small[j] = in[t + 32 * j + 7];
#pragma unroll 1
    for (int i = 0; i < n; i++) {
        float sum = 0;
        const float x = in[int(place * i)];
        EACH sum = sum * 0.5f + large[j] * x + small[j] * x * 1e6f;
        out[t + 128 * (i % 8)] = sum;
    }
})");
    std::string workload = trial.read("k.toml");
    for (const auto& [from, to] : {std::pair{"n = 10", "n = 8\nblocks = 1"},
                                   {"grid = [1]", "grid = ['blocks']"},
                                   {"block = [32]", "block = [128]"}})
        workload.replace(workload.find(from), std::strlen(from), to);
    trial.write("k.toml", workload);
    EXPECT_THAT(must(reachNextStep(trial.explorer(), {})).at(0).advice, HasSubstr("its grid of 1 cannot fill"));

    trial.write("k.toml", workload + "[timing]\nblocks = 8192\n");
    Explorer explorer = must(trial.open());
    const KernelSearch search = must(reachNextStep(explorer, {})).at(0);
    EXPECT_THAT(prunedFor(search, "reaches an address"), Contains("merge:k.place:as=f16"));
    EXPECT_THAT(prunedFor(search, "no register across the peak"), Contains("merge:k.early:as=f16"));
    EXPECT_THAT(prunedFor(search, "leave the range of f16"), Contains("merge:k.large:as=f16"));
    ASSERT_TRUE(search.merged) << search.advice;
    EXPECT_THAT(toStrings(search.merged->plan), UnorderedElementsAre("merge:k.small:as=f16", "merge:k.large:as=bf16"));
}

} // namespace
} // namespace leeway
