#include "core/model/occupancy.h"

#include "tests/testing.h"

namespace leeway {
namespace {

using namespace leeway::testing;

std::string occupancyOn(const char* card, KernelResources resources, int threads, int dynamicSharedBytes = 0) {
    const Occupancy occupancy = computeOccupancy(must(findCard(card)), resources, threads, dynamicSharedBytes);
    return std::to_string(occupancy.warpsPerSm) + " " + std::string(nameOf(occupancy.limitedBy));
}

TEST(Occupancy, FollowsTheAllocationRules) {
    // A quarter of an SM has 16384 registers, given out to warps in units of 256.
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 80}, 128), "24 registers");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 48}, 128), "40 registers");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 33}, 256), "48 registers");
    // 228 KiB hold four blocks of 48 + 1 KiB, and two of 100 + 1 KiB.
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 16, .staticSharedBytes = 48 * 1024}, 128), "16 shared");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 16}, 128, 100 * 1024), "8 shared");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 16}, 32), "32 blocks");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 16, .barriers = 16}, 128), "16 barriers");
    EXPECT_EQ(occupancyOn("rtx-a6000", {.registers = 16}, 1024), "32 warps");
}

TEST(Occupancy, RegistersAreBlamedOnlyIfFewerWouldHelp) {
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 32}, 256), "64 warps");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 32}, 64), "64 warps");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 64}, 32), "32 blocks");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 64, .staticSharedBytes = 48 * 1024}, 256), "32 shared");
}

TEST(Occupancy, AKernelThatCannotBeLaunchedSaysWhy) {
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 65}, 1024), "0 registers");
    EXPECT_EQ(occupancyOn("t4", {.registers = 16}, 128, 65 * 1024), "0 shared");
    EXPECT_EQ(occupancyOn("h100-sxm", {.registers = 16}, 128, 228 * 1024), "0 shared");
}

TEST(Occupancy, EveryCardCanBeFilled) {
    for (const Card& card : knownCards())
        EXPECT_EQ(computeOccupancy(card, {.registers = 32, .barriers = 1}, 256, 0).fraction, 1) << card.name;
}

TEST(Occupancy, StepsFallAtTheRegisterCountsThatCostABlock) {
    std::vector<std::pair<int, double>> steps;
    for (const OccupancyStep& step : occupancySteps(must(findCard("h100-sxm")), {}, 256, 0))
        steps.emplace_back(step.maxRegisters, step.fraction * 8);
    EXPECT_EQ(steps, (decltype(steps){{32, 8}, {40, 6}, {48, 5}, {64, 4}, {80, 3}, {128, 2}, {255, 1}}));
}

} // namespace
} // namespace leeway
