#include "core/model/cache/l2_model.h"
#include "core/model/trace.h"

#include "tests/testing.h"

#include <cmath>
#include <list>
#include <random>

namespace leeway {
namespace {

using Kind = WarpEvent::Kind;

WarpEvent load(std::uint32_t line, std::uint8_t sectors = 1, Kind kind = Kind::Load) {
    return {.kind = kind, .sectors = sectors, .line = line};
}

/// A warp that waits for each load before the next.
std::vector<WarpEvent> chase(const std::vector<WarpEvent>& accesses) {
    std::vector<WarpEvent> events;
    for (const WarpEvent& access : accesses)
        events.insert(events.end(), {access, {Kind::Wait}});
    return events;
}

/// With so many ways, it is fully associative.
L1Setup lru(double lines) {
    return {.cache = {(lines - 0.5) * lineBytes, 1e9}, .hitCycles = 30, .missCycles = 400};
}

L1Result simulate(const BlockTrace& block, const L1Setup& setup) {
    L1Result result{.sites = {{}}, .buffers = {{}}};
    simulateL1(std::array{&block}, setup, result);
    return result;
}

TEST(ReuseStack, DistancesAreThoseOfAPlainList) {
    std::mt19937 random(1);
    std::list<std::uint64_t> recent;
    ReuseStack stack;
    for (int i = 0; i < 3000; ++i) {
        const std::uint64_t line = random() % (1 + i / 20);
        const auto found = std::ranges::find(recent, line);
        const auto expected =
            found == recent.end() ? std::nullopt : std::optional(128.0 * std::distance(recent.begin(), found));
        ASSERT_EQ(stack.use(line).distanceBytes, expected);
        recent.remove(line);
        recent.push_front(line);
    }
}

TEST(CacheShape, TheChanceOfAMissIsThatOfSetsChosenAtRandom) {
    constexpr int sets = 16;
    constexpr int ways = 16;
    std::mt19937 random(2);
    for (const int between : {128, 224, 256, 320, 512}) {
        int misses = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            int inSet = 0;
            for (int line = 0; line < between; ++line)
                inSet += random() % sets == 0 ? 1 : 0;
            misses += inSet >= ways ? 1 : 0;
        }
        EXPECT_NEAR((CacheShape{sets * ways * lineBytes, ways}.missChance(between * lineBytes)), misses / 1000.0, 0.04);
    }
}

TEST(L1, ALineHoldsOnlyTheSectorsThatWereAskedFor) {
    // With room for two lines: new, new sector, hit, new, new, pushed out.
    const L1Misses misses =
        simulate({chase({load(0), load(0, 3), load(0, 2), load(1), load(2), load(0)})}, lru(2)).misses;
    EXPECT_THAT(misses, ::testing::FieldsAre(4, 1, 0, 0, 0));
}

TEST(L1, ASectorOnItsWayIsALatencyMissAndIsFetchedOnce) {
    const L1Result result = simulate({{load(0)}, {load(0)}, {load(0)}}, lru(8));
    EXPECT_THAT(result.misses, ::testing::FieldsAre(1, 0, 0, 2, 0));
    EXPECT_EQ(result.sites[0].fetchedSectors, 1);
    EXPECT_NEAR(result.sites[0].slowAccesses, 3, 0.05);
}

TEST(L1, WarpsTakeTurnsAndSoPushOutEachOthersLines) {
    const auto twice = [](std::uint32_t line) { return chase({load(line), load(line)}); };
    EXPECT_EQ(simulate({twice(0), twice(1), twice(2)}, lru(3)).misses.capacity, 0);
    EXPECT_EQ(simulate({twice(0), twice(1), twice(2)}, lru(2)).misses.capacity, 3);
}

TEST(L1, ABypassingLoadAlwaysMissesAndPushesOutNothing) {
    const WarpEvent around = load(1, 1, Kind::BypassingLoad);
    EXPECT_THAT(simulate({chase({load(0), around, around, load(0)})}, lru(1)).misses,
                ::testing::FieldsAre(3, 0, 0, 0, 0));
}

TEST(L1, FewWaysLoseLinesThatWouldFit) {
    std::vector<WarpEvent> passes;
    passes.reserve(2000);
    for (std::uint32_t i = 0; i < 2000; ++i)
        passes.push_back(load(i % 1000));
    // A line misses if 4 or more of the 999 others share its set, one of 256: 55% by Poisson's law.
    const L1Misses misses = simulate({chase(passes)}, {.cache = {1024 * lineBytes, 4}}).misses;
    EXPECT_EQ(misses.capacity, 0);
    EXPECT_NEAR(misses.associativity, 550, 60);
}

TEST(L1, TheLimitOnOutstandingMissesCanCostHits) {
    // The first warp comes back to its line before the other starts, unless it must wait for its turn to miss.
    const BlockTrace block{{load(0), load(0, 2), load(0)}, {{.sectors = 1, .work = 10, .line = 1}}};
    L1Setup setup = lru(1);
    EXPECT_THAT(simulate(block, setup).misses, ::testing::FieldsAre(3, 0, 0, 1, 0));
    setup.maxOutstandingLines = 1;
    EXPECT_THAT(simulate(block, setup).misses, ::testing::FieldsAre(3, 0, 0, 0, 1));
}

TEST(L2, AWriteMakesALaterReadAHitAndIsWrittenBackOnce) {
    const StreamReuse reuse =
        measureL2Reuse({{2, load(0, 3)}, {1, load(0, 1, Kind::Store)}, {3, load(0, 1, Kind::Store)}}, 1);
    EXPECT_EQ(reuse[0].first, 1);
    EXPECT_EQ(reuse[0].total(), 2);
    EXPECT_EQ(reuse[1].first, 1);
}

TEST(GridFootprint, TilesWithAHaloCoverTheirImageAndItsBorder) {
    // A block reads 10 rows of 3 lines, and its neighbours start a line to the right and 8 rows down.
    const auto tile = [](std::uint32_t x, std::uint32_t y) {
        BlockTrace block(1);
        for (std::uint32_t i = 0; i < 30; ++i)
            block[0].push_back(load((8 * y + i / 3) * 1000 + x + i % 3, 15));
        return block;
    };
    const std::array blocks{tile(0, 0), tile(1, 0), tile(0, 1)};
    const GridFootprint footprint({.block = &blocks[0], .next = {&blocks[1], &blocks[2]}}, {100, 50}, {1e9, 0});
    EXPECT_EQ(footprint.sectors(0, 1), 4 * 30);
    EXPECT_EQ(footprint.sectors(0, 100), 4 * 102 * 10);
    EXPECT_EQ(footprint.sectors(0, 5000), 4 * 102 * 402);
}

TEST(GridFootprint, BlocksWithGapsInStretchesOfTheirOwnShareNothing) {
    // Each reads 30 of its 40 lines, and begins at another of them.
    const auto stretch = [](std::uint32_t x, std::uint32_t first) {
        BlockTrace block(1);
        for (std::uint32_t i = 0; i < 30; ++i)
            block[0].push_back(load(40 * x + first + i, 15));
        return block;
    };
    const std::array blocks{stretch(0, 0), stretch(1, 7), stretch(4, 2)};
    const GridFootprint footprint({.block = &blocks[0], .next = {&blocks[1]}, .farther = &blocks[2], .fartherBy = 4},
                                  {100}, {4 * 40 * 100, 0});
    EXPECT_EQ(footprint.sectors(0, 100), 4 * 30 * 100);
}

TEST(BufferHistory, TwoBuffersThatAreSwappedAreEachAWholeStepApart) {
    BufferHistory history;
    const std::vector<BufferHistory::Use> uses{{0, 100}, {1, 100}};
    EXPECT_EQ(history.step(uses)[0].share, 0);
    EXPECT_THAT(history.step(uses)[0], ::testing::FieldsAre(1, 200));
    std::ignore = history.step(std::array{BufferHistory::Use{2, 1000}});
    EXPECT_THAT(history.step(uses)[1], ::testing::FieldsAre(1, 1200));
}

TEST(SharedPatterns, ThinningKeepsTheirWeightAndTheHeavyOnes) {
    std::vector<SharedPattern> patterns;
    patterns.reserve(1000);
    for (std::uint32_t i = 0; i < 1000; ++i)
        patterns.push_back({.offsets = {i}, .accesses = i == 500 ? 999.0 : 1.0});
    thinOut(patterns);
    EXPECT_LE(patterns.size(), 64U);
    double total = 0;
    for (const SharedPattern& pattern : patterns)
        total += pattern.accesses;
    EXPECT_NEAR(total, 1998, 1e-6);
    EXPECT_NEAR(std::ranges::max(patterns, {}, &SharedPattern::accesses).accesses, 999, 32);
}

} // namespace
} // namespace leeway
