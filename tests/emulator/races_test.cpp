// Races and schedules, in kernels whose races are known by construction. Each `\n` starts a line of its own.

#include "tests/emulator/running.h"

#include <fmt/core.h>

#include <set>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Searched = RaceSearch::Extent;
using Lines = std::vector<std::string>;

constexpr std::array orders{WarpOrder::Forward, WarpOrder::Backward, WarpOrder::Shuffled, WarpOrder::Bursts,
                            WarpOrder::Interleaved};

JobResult runWith(Job job, RaceSearch search, RunOptions options = {.threads = 1}) {
    job.raceSearch = search;
    return must(emulator::emulate(job, {.run = options}));
}

/// `1w 2r s warp same`: the lines and what they do, the array, and what sets the race apart.
Lines describe(const RaceFindings& findings) {
    Lines lines;
    for (const Race& race : findings.races) {
        const auto side = [&](int i) {
            return fmt::format("{}{}", race.sides[i].where.line, "wur"[static_cast<int>(race.sides[i].action)]);
        };
        lines.push_back(fmt::format("{} {} {}{}{}", side(0), side(1), race.array, race.isWithinWarp ? " warp" : "",
                                    std::array{"", " marked", " same"}[static_cast<int>(race.kind)]));
    }
    return lines;
}

/// With `__shared__ int s[128]`, on 128 threads. Every order of the warps must find the same.
Lines racesIn(const std::string& body, const std::string& before = {}) {
    const Job job = jobOf("__shared__ int s[128]; " + body, {1}, {128}, before);
    const Lines found = describe(*runWith(job, {Searched::Everything}).races);
    for (const WarpOrder order : orders)
        EXPECT_EQ(describe(*runWith(job, {Searched::Everything, order}).races), found)
            << body << " in order " << static_cast<int>(order);
    return found;
}

Lines unmarkedRacesIn(const std::string& body) {
    const Job job = jobOf("__shared__ int s[128]; " + body, {1}, {128});
    std::set<std::string> all;
    for (const WarpOrder order : orders)
        for (const std::string& line : describe(*runWith(job, {Searched::Sample, order}).races))
            all.insert(line);
    return {all.begin(), all.end()};
}

TEST(Races, AMissingBarrierNamesBothLines) {
    EXPECT_THAT(racesIn("s[t] = t + 1;\n out[t] = s[127 - t];"), ElementsAre("1w 2r s"));
    EXPECT_THAT(racesIn("s[t] = t + 1; __syncthreads();\n out[t] = s[127 - t];"), IsEmpty());
    EXPECT_THAT(racesIn("s[t] = t; __syncthreads();\n out[t] = s[127 - t];\n s[t] = -1;\n __syncthreads(); "
                        "out[t] += s[0];"),
                ElementsAre("3w 2r s"));
    EXPECT_THAT(racesIn("if (t == 0) s[0] = 1;\n if (t == 99) s[0] = 2;\n __syncthreads(); out[t] = s[t & 1];").size(),
                1);
    EXPECT_THAT(racesIn("out[t] = t + 1;\n s[t] = out[127 - t]; __syncthreads(); out[t] = s[t ^ 1];"),
                ElementsAre("1w 2r out"));
}

TEST(Races, AnExampleNamesTheThreadsAndTheByte) {
    const Job job = jobOf("__shared__ int s[64]; s[t] = 0; __syncthreads(); if (blockIdx.x >= 2 && t == 3) s[5] = 7;\n"
                          "if (t == 40) out[blockIdx.x] = s[t / 8];",
                          {5}, {64});
    const RaceFindings found = *runWith(job, {Searched::Everything}, {.threads = 3}).races;
    ASSERT_EQ(found.races.size(), 1U);
    const Race& race = found.races.front();
    EXPECT_EQ(std::tuple(race.sides[0].thread.x, race.sides[1].thread.x, race.block.x, race.offsetBytes, race.times),
              std::tuple(3U, 40U, 2U, 20U, 3U));
}

TEST(Races, LanesOfOneWarpNeedToMeet) {
    EXPECT_THAT(racesIn("s[t] = t + 1;\n out[t] = s[t ^ 1];"), ElementsAre("1w 2r s warp"));
    EXPECT_THAT(racesIn("s[t] = t + 1; __syncwarp();\n out[t] = s[t ^ 1];"), IsEmpty());
    EXPECT_THAT(racesIn("s[t] = t + 1; __syncwarp();\n out[t] = s[t ^ 32];"), ElementsAre("1w 2r s"));
    EXPECT_THAT(racesIn("s[t] = t + 1; int v = __shfl_xor_sync(~0u, t, 1);\n out[t] = s[v];"), IsEmpty());
    const std::string halves = "s[t] = t + 1; __syncwarp(t & 16 ? 0xffff0000 : 0xffff);\n";
    EXPECT_THAT(racesIn(halves + "out[t] = s[t ^ 8];"), IsEmpty());
    EXPECT_THAT(racesIn(halves + "out[t] = s[t ^ 16];"), ElementsAre("1w 2r s warp"));
    // Lane 0 reaches lane 2 through lane 1.
    EXPECT_THAT(racesIn("s[t] = t + 1; if (t < 2) __syncwarp(3); if (t == 1 || t == 2) __syncwarp(6);\n"
                        "if (t == 2) out[0] = s[t - 2];"),
                IsEmpty());
}

TEST(Races, BytesOfOneWordAndWordsOfOneVector) {
    const std::string bytes = "char* c = (char*)s; c[t % 32 * 4 + t / 32] = t + 1;\n";
    EXPECT_THAT(racesIn(bytes + "__syncthreads(); out[t] = s[t % 32];"), IsEmpty());
    EXPECT_THAT(racesIn(bytes + "out[t] = s[t % 32];"), ElementsAre("1w 2r s"));
    EXPECT_THAT(racesIn("__shared__ int4 v[2]; if (t == 0) v[1] = make_int4(1, 2, 3, out[9]);\n"
                        "if (t == 71) out[t] = ((int*)v)[t % 8];"),
                ElementsAre("1w 2r v"));
}

TEST(Races, WritesOfTheSameValueAreToldApart) {
    EXPECT_THAT(racesIn("s[t & 1] = 5; __syncthreads(); out[t] = s[t];"), ElementsAre("1w 1w s same"));
    EXPECT_THAT(racesIn("s[t & 1] = t / 127; __syncthreads(); out[t] = s[t];"), ElementsAre("1w 1w s"));
    EXPECT_THAT(racesIn("s[t % 32] = t % 32 + 1; asm volatile(\"\" ::: \"memory\");\n out[t] = s[t % 32];"),
                ElementsAre("1w 1w s same", "1w 2r s same"));
    // Shared memory starts as zeros here, but not on a card.
    EXPECT_THAT(racesIn("s[t] = out[t];\n out[t] = s[127 - t];"), ElementsAre("1w 2r s"));
}

TEST(Races, AtomicsRaceOnlyWithPlainAccesses) {
    const std::string vote = "atomicAdd(&s[t % 7], 1);\n";
    EXPECT_THAT(racesIn("s[t] = 0; __syncthreads();\n" + vote + "__syncthreads(); out[t] = s[t];"), IsEmpty());
    EXPECT_THAT(racesIn("s[t] = 0;\n" + vote + "__syncthreads(); out[t] = s[t];"), ElementsAre("1w 2u s"));
    EXPECT_THAT(racesIn("s[t] = 0; __syncthreads();\n" + vote + "out[t] = s[t];"), ElementsAre("2u 3r s"));
    const std::string marked = "volatile int* v = s; v[t] = t + 1;\n out[t] = v[127 - t];";
    EXPECT_THAT(racesIn(marked), ElementsAre("1w 2r s marked"));
    EXPECT_THAT(unmarkedRacesIn(marked), IsEmpty());
}

TEST(Races, FlagsAndLocksOrderWhatAFenceComesAfter) {
    const auto handOver = [](const std::string& fence) {
        return "__shared__ volatile int flag; if (t == 0) flag = 0; __syncthreads();\n"
               "if (t == 70) { s[1] = out[0] + 1; " +
               fence + " flag = 1; }\n if (t == 1) { while (!flag) {} __threadfence_block(); out[1] = s[t]; }";
    };
    EXPECT_THAT(unmarkedRacesIn(handOver("__threadfence_block();")), IsEmpty());
    EXPECT_THAT(unmarkedRacesIn(handOver("")), ElementsAre("2w 3r s"));
    const std::string locked =
        "s[t] = 0; __syncthreads(); while (atomicCAS(&s[0], 0, 1)) {} __threadfence_block(); "
        "s[1] += t; __threadfence_block(); atomicExch(&s[0], 0); __syncthreads(); out[t] = s[1];";
    EXPECT_THAT(unmarkedRacesIn(locked), IsEmpty());
    const Job job = jobOf("__shared__ int s[128]; " + locked, {1}, {128});
    EXPECT_EQ(valuesOf<int>(runWith(job, {.order = WarpOrder::Interleaved}), "out").front(), 127 * 64);
}

TEST(Races, NamedBarriersOrderOnlyThoseThatTakePart) {
    const std::string pairs = "s[t] = t + 1; asm volatile(\"bar.sync %0, 64;\" :: \"r\"(1 + t / 64) : \"memory\");\n";
    EXPECT_THAT(racesIn(pairs + "out[t] = s[t ^ 32];"), IsEmpty());
    EXPECT_THAT(racesIn(pairs + "out[t] = s[t ^ 64];"), ElementsAre("1w 2r s"));
    const std::string oneWay = "s[t] = t + 1; if (t < 64) asm volatile(\"bar.arrive 1, 128;\" ::: \"memory\"); "
                               "else asm volatile(\"bar.sync 1, 128;\" ::: \"memory\");\n";
    EXPECT_THAT(racesIn(oneWay + "if (t >= 64) out[t] = s[t ^ 64];"), IsEmpty());
    EXPECT_THAT(racesIn(oneWay + "if (t < 64) out[t] = s[t ^ 64];"), ElementsAre("1w 2r s"));
    EXPECT_THAT(racesIn("s[t] = t + 1; if (t >= 40) return; __syncthreads(); out[t] = s[39 - t];"), IsEmpty());
}

TEST(Races, LibraryBarriersAndCopies) {
    EXPECT_THAT(racesIn("__shared__ cuda::barrier<cuda::thread_scope_block> bar; if (t == 0) init(&bar, 128); "
                        "__syncthreads(); cuda::memcpy_async(&s[t], &out[t], 4, bar); bar.arrive_and_wait(); "
                        "out[t] = s[127 - t];",
                        "#include <cuda/barrier>"),
                ::testing::Each(::testing::EndsWith("marked")));
}

TEST(Races, ASampleTakesTheFirstAndTheLastBlock) {
    Job job = jobOf("__shared__ int s[64]; s[t] = t + 1; if (blockIdx.x + 1 < gridDim.x) __syncthreads();\n"
                    "out[blockIdx.x * 64 + t] = s[63 - t];",
                    {20'000}, {64});
    const JobResult sampled = runWith(job, {Searched::Sample}, {.threads = 2});
    EXPECT_THAT(describe(*sampled.races), ElementsAre("1w 2r s"));
    EXPECT_EQ(std::tuple(sampled.races->blocksChecked, sampled.races->blocks, sampled.races->isWhole),
              std::tuple(8U, 20'000U, false));
    const JobResult unwatched = runWith(job, {});
    EXPECT_FALSE(unwatched.races);
    EXPECT_EQ(sampled.launches.at(0).counters, unwatched.launches.at(0).counters);
    EXPECT_TRUE(sampled.outputs == unwatched.outputs);

    // With no outputs to make, it stops before the last.
    job.goal = JobGoal::Time;
    const RaceFindings start = *runWith(job, {Searched::Sample}).races;
    EXPECT_EQ(std::tuple(start.races.size(), start.blocksChecked, start.blocks), std::tuple(0U, 8U, 20'000U));
}

TEST(Schedules, ReorderWarpsBySeedAndNotByThreads) {
    // Each warp draws four tickets, and so records when it ran.
    const Job job = jobOf("__shared__ int next; if (t == 0) next = 0; __syncthreads(); if (t % 32 < 4) "
                          "for (int i = 0; i < 4; ++i) { __syncwarp(15); "
                          "if (t % 32 == i) out[blockIdx.x * 128 + atomicAdd(&next, 1)] = t / 32; }",
                          {16}, {128});
    const auto turns = [&](WarpOrder order, RunOptions options) {
        return valuesOf<int>(runWith(job, {.order = order}, options), "out");
    };
    const auto changesOfWarp = [](const std::vector<int>& all) {
        int changes = 0;
        for (std::size_t i = 0; i < all.size(); ++i)
            changes += i % 128 < 15 && all[i] != all[i + 1];
        return changes;
    };
    EXPECT_EQ(turns(WarpOrder::Forward, {})[0], 0);
    EXPECT_EQ(turns(WarpOrder::Backward, {})[0], 3);
    EXPECT_EQ(changesOfWarp(turns(WarpOrder::Shuffled, {})), 16 * 3);
    EXPECT_GT(changesOfWarp(turns(WarpOrder::Interleaved, {})), 16 * 9);
    for (const WarpOrder order : std::span(orders).subspan(2)) {
        EXPECT_EQ(turns(order, {.threads = 1, .seed = 7}), turns(order, {.threads = 4, .seed = 7}));
        EXPECT_NE(turns(order, {.seed = 7}), turns(order, {.seed = 8}));
    }
}

TEST(Schedules, LeaveCorrectCodeAsItIs) {
    const Job job = jobOf("__shared__ int s[96]; int v = 0; for (int i = 0; i < t % 5; ++i) v += twice(i); s[t] = v; "
                          "for (int d = 1; d < 96; d *= 2) { __syncthreads(); v += t >= d ? s[t - d] : 0; "
                          "__syncthreads(); s[t] = v; } out[blockIdx.x * 96 + t] = v;",
                          {3}, {96}, "__device__ __noinline__ int twice(int x) { return 2 * x; }");
    const std::vector<int> sums = tabulate(3 * 96, [](int i) {
        int sum = 0;
        for (int t = 0; t <= i % 96; ++t)
            sum += t % 5 * (t % 5 - 1);
        return sum;
    });
    for (const WarpOrder order : orders) {
        const JobResult result = runWith(job, {Searched::Everything, order, 1, true});
        EXPECT_EQ(valuesOf<int>(result, "out"), sums);
        EXPECT_THAT(result.races->races, IsEmpty());
    }
}

TEST(Schedules, PoisonShowsAndAFaultNamesItsRace) {
    Job job = jobOf("__shared__ int s[64]; s[t] = t + 1;\n out[t] = s[63 - t];", {1}, {64});
    const std::vector<int> out = valuesOf<int>(runWith(job, {.poisons = true}), "out");
    EXPECT_EQ(std::pair(out.front(), out.back()), std::pair(-1, 1));

    job = jobOf("__shared__ int s[64]; s[t] = 1000;\n if (t >= 32) out[s[63 - t]] = 1;", {1}, {64});
    job.raceSearch.extent = Searched::Sample;
    EXPECT_THAT(errorOf(emulator::emulate(job)),
                HasSubstr("a race may be the cause: /k.cu:1 writes and /k.cu:2 reads shared 's'"));
}

} // namespace
} // namespace leeway::testing
