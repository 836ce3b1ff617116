#include "core/explore/errors/rescore.h"
#include "core/explore/figures_json.h"
#include "core/explore/races/race_check.h"
#include "tests/trial.h"

#include <nlohmann/json.hpp>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Guards = RaceCheck::Barrier::Guards;

/// On two warps.
Trial trialOf(const std::string& source) {
    Trial trial(source);
    std::string workload = trial.read("k.toml");
    trial.write("k.toml", workload.replace(workload.find("block = [32]"), 12, "block = [64]\nshared_bytes = 256"));
    return trial;
}

std::vector<std::pair<int, int>> linesOf(const Variant& variant) {
    std::vector<std::pair<int, int>> lines;
    for (const auto& [race, isInBaseline] : variant.figures.races->races)
        lines.emplace_back(race.sides[0].where.line, race.sides[1].where.line);
    return lines;
}

std::vector<Guards> guardsOf(const Variant& variant) {
    std::vector<Guards> guards;
    for (const RaceCheck::Barrier& barrier : variant.figures.races->barriers)
        guards.push_back(barrier.guards);
    return guards;
}

TEST(ElideSync, SaysWhatEachBarrierGuards) {
    Trial trial = trialOf(R"(__global__ void k(const float* in, float* out, int n) {
    extern __shared__ float tile[];
    const int t = threadIdx.x;
    float sum = 0;
    for (int i = 0; i < n; ++i) {
        tile[t] = in[i * 64 + t];
        __syncthreads();
        sum += tile[63 - t];
        __syncthreads();
    }
    tile[t] = sum;
    __syncthreads();
    sum += tile[t ^ 1];
    __syncthreads();
    __syncthreads();
    tile[t ^ 32] = sum;
    __syncthreads();
    out[t] = tile[t];
})");
    EXPECT_THAT(linesOf(trial.run({})), IsEmpty());

    const Variant early = trial.run({"elide-sync:sync@7"});
    EXPECT_THAT(toStrings(early.plan), ElementsAre("elide-sync:sync@7:mode=remove:k=2"));
    EXPECT_THAT(linesOf(early), ElementsAre(std::pair(6, 8)));
    EXPECT_EQ(early.figures.races->races.at(0).race.array, "tile");
    // The first warp reads what the second has yet to write.
    EXPECT_FALSE(early.figures.error);
    EXPECT_GT(early.figures.outputs.at("out").nonFinite, 0U);

    const Variant late = trial.run({"elide-sync:sync@9"});
    const RaceCheck& check = *late.figures.races;
    EXPECT_THAT(linesOf(late), ElementsAre(std::pair(6, 8), std::pair(11, 8)));
    EXPECT_THAT(guardsOf(late), ElementsAre(Guards::BetweenWarps));
    EXPECT_EQ(check.schedules.size(), 6U);
    EXPECT_EQ(late.figures.error, check.worstError());
    EXPECT_LT(check.leastError().value(), check.worstError().value());
    EXPECT_EQ(late.figures.outputs.at("out").error, late.figures.error);
    EXPECT_EQ(toJson(figuresFromJson(toJson(late.figures))), toJson(late.figures));
    EXPECT_EQ(toJson(late.figures)["races"], 2);

    Exploration exploration = trial.explorer().exploration();
    exploration.variants = {late};
    EXPECT_EQ(must(withReference(trial.explorer().parts(), exploration, Reference::Baseline, {}))
                  .variants.front()
                  .figures.error,
              late.figures.error);

    EXPECT_THAT(guardsOf(trial.run({"elide-sync:sync@12"})), ElementsAre(Guards::WithinWarp));
    const Variant safe = trial.run({"elide-sync:sync@12:mode=warp", "elide-sync:sync@14"});
    EXPECT_THAT(guardsOf(safe), ElementsAre(Guards::Nothing, Guards::Nothing));
    EXPECT_EQ(safe.figures.error, 0.0);
    EXPECT_GT(safe.figures.speedup, 1);

    const Variant both = trial.run({"elide-sync:sync@14,sync@15"});
    EXPECT_THAT(guardsOf(both), ElementsAre(Guards::Nothing, Guards::Nothing));
    EXPECT_THAT(linesOf(both), ::testing::Contains(std::pair(16, 13)));
    EXPECT_THAT(scheduleSentences(*both.figures.races), ::testing::Contains(HasSubstr("not all together")));

    EXPECT_THAT(trial.refusalOf({"elide-sync:sync@12:mode=every"}), HasSubstr("it is in no loop"));
    EXPECT_THAT(trial.refusalOf({"elide-sync:sync@7", "elide-sync:sync@7:mode=warp"}),
                HasSubstr("both change this barrier"));
}

TEST(ElideSync, CountsPassesThroughHelpersAndGroups) {
    Trial trial = trialOf(R"(#include <cooperative_groups.h>
namespace cg = cooperative_groups;
#define SYNC __syncthreads()
#define STEP(x) do { x; __syncthreads(); } while (0)
__device__ void wait(void);
__device__ void wait() { SYNC; }
template <int By> __device__ float swap(const cg::thread_block& block, float* s, float v) {
    s[threadIdx.x] = v;
    cg::sync(block);
    v = s[threadIdx.x ^ By];
    wait();
    return v;
}
__global__ void other(float* s) { s[0] = swap<1>(cg::this_thread_block(), s, 1); }
__global__ void k(const float* in, float* out, int n) {
    __shared__ float s[64];
    const cg::thread_block block = cg::this_thread_block();
    float v = in[threadIdx.x];
    for (int i = 0; i < n; ++i) {
        v = swap<32>(block, s, v + i);
        if (n > 0) block.sync(); else v = 0;
    }
    cg::tiled_partition<16>(block).sync();
    v += __syncthreads_count(v > 3);
    __syncthreads_or(v > 3);
    STEP(v *= 2);
    if (n < 0) cg::this_grid().sync();
    out[threadIdx.x] = v;
})");
    EXPECT_THAT(trial.answerOf("elide-sync", "sync@24"), HasSubstr("its result is used"));
    EXPECT_THAT(trial.answerOf("elide-sync", "sync@26"), HasSubstr("macro"));
    EXPECT_THAT(trial.answerOf("elide-sync", "sync@27"), HasSubstr("other blocks"));
    EXPECT_THAT(trial.refusalOf({"elide-sync:sync@23:mode=warp"}), HasSubstr("less than the whole block"));

    // Lines 6 and 21 stand in for each other. They are both gone on the passes that 2 and 3 do not divide.
    const Variant safe = trial.run({"elide-sync:sync@6", "elide-sync:sync@23,sync@25"});
    EXPECT_EQ(safe.figures.races->count(), 0U);
    const std::vector<std::string> plan{"elide-sync:sync@6:mode=every", "elide-sync:sync@21:mode=every:k=3"};
    const Variant rare = trial.run(plan);
    EXPECT_THAT(linesOf(rare), ElementsAre(std::pair(8, 10)));
    // Of passes 0 to 8, which another follows, those are 1, 5 and 7; each has 64 words.
    EXPECT_EQ(rare.figures.races->races.at(0).race.times, 3U * 64);
    EXPECT_THAT(rare.patch, HasSubstr("swap_approx<32>(passes, block, s, v + i)"));
    const ExportedPatch patch = must(trial.explorer().exportPatch(must(parsePlan(plan))));
    EXPECT_THAT(patch.findings, ::testing::Contains(HasSubstr("bit for bit")));
    for (auto& f : patch.findings)
        puts(f.c_str()); // TMP

    EXPECT_THAT(guardsOf(trial.run({"elide-sync:sync@9:mode=warp"})), ElementsAre(Guards::BetweenWarps));
}

TEST(ElideSync, TellsTheBaselinesOwnRacesFromNewOnes) {
    Trial trial = trialOf(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ float s[64], unset[64];
    __shared__ volatile float v[64];
    const int t = threadIdx.x;
    s[t] = in[t];
    out[t] = s[t ^ 1];
    if (n < 0) unset[t] = 1;
    __syncthreads();
    v[t] = in[t] + unset[t];
    __syncthreads();
    out[t] += v[63 - t];
})");
    EXPECT_THAT(linesOf(trial.run({})), ElementsAre(std::pair(5, 6)));
    const Variant needless = trial.run({"elide-sync:sync@8"});
    EXPECT_THAT(guardsOf(needless), ElementsAre(Guards::Nothing));
    EXPECT_TRUE(needless.figures.races->races.at(0).isInBaseline);
    EXPECT_EQ(needless.figures.error, 0.0);
    EXPECT_THAT(needless.remarks, ::testing::Contains(HasSubstr("not poisoned")));

    const Variant needed = trial.run({"elide-sync:sync@10"});
    EXPECT_THAT(linesOf(needed), ElementsAre(std::pair(5, 6), std::pair(9, 11)));
    EXPECT_THAT(guardsOf(needed), ElementsAre(Guards::BetweenWarps));
}

TEST(ElideSync, SpellsOutLargeErrors) {
    const RaceCheck check{.schedules = {{.error = 0.00123}, {.error = 12.1}}};
    EXPECT_THAT(scheduleSentences(check).front(), HasSubstr("the worst error is 1210 % and the least 0.123 %"));
}

TEST(ElideSync, NeedsABarrierThatMakesTheBaselinesRaceRarer) {
    Trial trial = trialOf(R"(__global__ void k(const float* in, float* out, int n) {
    __shared__ float s[640];
    const int t = threadIdx.x;
    for (int i = 0; i < n; ++i) {
        s[i * 64 + t] = in[t];
        if (i != n / 2) __syncthreads();
        out[i * 64 + t] = s[i * 64 + 63 - t];
    }
    __syncthreads();
    __threadfence();
})");
    EXPECT_THAT(linesOf(trial.run({})), ElementsAre(std::pair(5, 7)));
    const Variant variant = trial.run({"elide-sync:sync@6,sync@9"});
    EXPECT_THAT(guardsOf(variant), ElementsAre(Guards::BetweenWarps, Guards::Nothing));
    EXPECT_THAT(variant.remarks, ::testing::Contains(HasSubstr("k.cu:10: this fence hands data to other blocks")));
}

} // namespace
} // namespace leeway::testing
