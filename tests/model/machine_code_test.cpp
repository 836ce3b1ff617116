#include "core/model/code/block_counts.h"
#include "core/model/code/instruction_cost.h"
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

TEST(BlockCounts, ThePartsOfAMatrixInstructionAreNoUnrolling) {
    LaunchTrace trace = traceOf({{1, "wmma.load.a.sync.aligned.row.m16n16k16.global.f16", 100},
                                 {2, "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", 100},
                                 {3, "bra", 100},
                                 {4, "ret", 1}});
    trace.accesses.push_back({.accesses = 400});
    const std::string load = from(1, "IMAD R8, R8, R9, R8") + from(1, "LDG.E R4, [R8.64]");
    const std::string product = from(2, "HMMA.16816.F32 R0, R4, R6, R0");
    const std::string trip = load + load + load + load + product + product;
    const auto tripsOf = [&](const std::string& body) {
        return countsOf(trace,
                        ".text.k:\n" + from(4, "NOP") + "main:\n" + body + from(3, "@P0 BRA `(main)") + from(4, "EXIT"))
            .at(1);
    };
    EXPECT_EQ(tripsOf(trip), 100);
    EXPECT_EQ(tripsOf(trip + trip), 50);
}

TEST(InstructionCosts, AProductCostsTheSameInPtxAndInMachineCode) {
    // An A100's SM makes 1024 multiply-adds of halves in a cycle, 512 of tf32, 2048 of bytes and 16384 of bits.
    const auto cycles = [](const char* opcode) { return costOf(Opcode(opcode), 80).tensor / 1024; };
    for (const auto& [ptx, machine, expected] :
         {std::tuple("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", "HMMA.16816.F32.BF16", 2.0),
          {"mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32", "HMMA.1684.F32.TF32", 1},
          {"mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32", "IMMA.16832.S8.S8", 2},
          {"wmma.mma.sync.aligned.row.col.m8n8k32.s32.s4.s4.s32", "IMMA.8832.S4.S4", 0.5},
          {"mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc", "BMMA.168256.AND.POPC", 2}}) {
        EXPECT_EQ(cycles(ptx), expected) << ptx;
        EXPECT_EQ(cycles(machine), expected) << machine;
    }
    EXPECT_EQ(costOf(Opcode("DMMA.8x8x4"), 90).fp64, 4);
    EXPECT_EQ(cycles("wmma.load.a.sync.aligned.row.m16n16k16.f16"), 0);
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
