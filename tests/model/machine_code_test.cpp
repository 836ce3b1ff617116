#include "core/model/code/block_counts.h"
#include "core/model/code/warp_chain.h"

#include "tests/testing.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::ElementsAre;

/// One warp, in which each line runs as often as is given.
LaunchTrace traceOf(const std::vector<std::tuple<int, const char*, double>>& lines) {
    LaunchTrace trace{.shape = {"k", {1}, {32}}};
    for (const auto& [line, opcode, count] : lines)
        trace.instructions.push_back({line, opcode, count, 32 * count, count});
    return trace;
}

std::vector<double> countsOf(const LaunchTrace& trace, const std::string& listing) {
    std::vector<double> counts;
    for (const BlockCount& count : countBlocks(trace, sass::parse(listing).functions.at(0)))
        counts.push_back(count.warps);
    return counts;
}

std::string from(int ptxLine, const std::string& instruction) {
    return "//## File \".nv_debug_ptx_txt\", line " + std::to_string(ptxLine) + "\n/*0*/ " + instruction + " ;\n";
}

TEST(BlockCounts, TheSlowPathOfADivisionNeverRuns) {
    const LaunchTrace trace = traceOf({{34, "bra", 1},
                                       {38, "mov.u32", 1},
                                       {43, "ld.global.f32", 10},
                                       {44, "add.f32", 10},
                                       {51, "bra", 10},
                                       {55, "mov.u32", 1},
                                       {62, "div.rn.f32", 1},
                                       {63, "st.global.f32", 1}});
    EXPECT_THAT(countsOf(trace, must(readFile(sourcePath("tests/sass/fixture.sass")))),
                ElementsAre(1, 1, 10, 1, 0, 0, 1, 0));
}

TEST(BlockCounts, AnUnrolledLoopRunsLessOftenAndAHoistedInstructionOnce) {
    const LaunchTrace trace = traceOf({{1, "fma.rn.f32", 100}, {2, "mul.f32", 100}, {3, "bra", 100}, {4, "ret", 1}});
    const std::string fma = from(1, "FFMA R0, R0, R1, R2");
    const std::string listing = ".text.k:\n" + from(2, "FMUL R1, R1, R1") + "main:\n" + fma + fma + fma + fma +
                                from(3, "@P0 BRA `(main)") + "rest:\n" + fma + from(3, "@P0 BRA `(rest)") +
                                from(4, "EXIT");
    EXPECT_THAT(countsOf(trace, listing), ElementsAre(1, 25, 0, 1));
}

class Chain : public ::testing::Test {
protected:
    static MachineStep load(int scoreboard, double slowChance = 1) {
        return {.ptxLine = 1,
                .stallCycles = 1,
                .writeScoreboard = scoreboard,
                .memory = StepMemory{.space = AccessTrace::Space::Global, .slowChance = slowChance}};
    }
    static MachineStep use(int scoreboard) { return {.ptxLine = 2, .stallCycles = 1, .waitMask = 1U << scoreboard}; }

    static WarpChain follow(std::vector<MachineCode::Block> blocks, double dramShare = 0) {
        const CardRates rates{.sharedBytes = 128,
                              .l1Bytes = 128,
                              .l1LatencyCycles = 30,
                              .l2LatencyCycles = 200,
                              .dramLatencyCycles = 600};
        return followWarp({std::move(blocks)}, {rates, {{.dram = dramShare}}});
    }
    static double cyclesOf(std::vector<MachineStep> steps, double dramShare = 0) {
        return follow({{std::move(steps), 1, 1}}, dramShare).phases.at(0).all;
    }
};

TEST_F(Chain, LoadsThatStartTogetherAreWaitedForOnce) {
    EXPECT_EQ(cyclesOf({load(0), use(0), load(1), use(1)}), 2 * 201);
    EXPECT_EQ(cyclesOf({load(0), load(1), use(0), use(1)}), 202);
}

TEST_F(Chain, AWaitLastsAsLongAsTheFarthestLevelThatIsLikely) {
    EXPECT_EQ(cyclesOf({load(0, 0), use(0)}), 31);
    EXPECT_EQ(cyclesOf({load(0), use(0)}, 1), 601);
    EXPECT_EQ(cyclesOf({load(0), load(0), use(0)}, 0.5), 1 + 200 + 0.75 * 400 + 1);
}

TEST_F(Chain, ALoadForTheNextTripIsHiddenBehindThisOne) {
    const MachineStep work{.ptxLine = 3, .stallCycles = 150};
    const WarpChain chain =
        follow({{.steps = {use(0), load(0), work}, .warps = 10, .longestWarp = 10, .loopEnd = 0, .firstTrips = 0.1}});
    EXPECT_DOUBLE_EQ(chain.phases.at(0).all, 152 + 9 * 201);
    EXPECT_DOUBLE_EQ(chain.byPtxLine.at(1), 10 + 9 * 49);
}

} // namespace
} // namespace leeway
