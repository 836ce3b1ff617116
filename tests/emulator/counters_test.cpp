// Counters, against cases worked by hand from CUDA's rules for sectors and banks.

#include "tests/emulator/running.h"

#include <set>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

LaunchProfile profileOf(const std::string& body, Dim3 grid = {},
                        const std::vector<int>& data = std::vector<int>(8192)) {
    Job job{ptxCode(".entry k(.param .u64 data) { .reg .pred p; .reg .b32 t, v, s; .reg .b64 a, w;"
                    ".shared .align 16 .b8 tile[8192]; mov.u32 t, %tid.x; ld.param.u64 a, [data];\n" +
                    body + "}")};
    addLaunch(job, "k", grid, {32}, {addBuffer(job, "data", data)});
    return runEveryWay(job).launches.at(0);
}

std::uint64_t sectorsOfLoad(int strideBytes, int offsetBytes) {
    return profileOf("mad.wide.u32 a, t, " + std::to_string(strideBytes) + ", a; ld.global.u32 v, [a+" +
                     std::to_string(offsetBytes) + "];")
        .counters->globalLoadSectors;
}

/// The passes and the conflicts of one load from the byte `s`.
std::pair<int, int> passesOf(const std::string& setS, const std::string& load = "u32 v") {
    const Counters counters =
        *profileOf(setS + "; mov.u32 v, tile; add.u32 s, s, v; ld.shared." + load + ", [s];").counters;
    return {counters.sharedPasses, counters.bankConflicts};
}

TEST(Counters, Sectors) {
    EXPECT_EQ(sectorsOfLoad(4, 0), 4);
    EXPECT_EQ(sectorsOfLoad(4, 4), 5);
    EXPECT_EQ(sectorsOfLoad(0, 28), 1);
    EXPECT_EQ(sectorsOfLoad(8, 0), 8);
    EXPECT_EQ(sectorsOfLoad(32, 2000), 32);
    EXPECT_EQ(sectorsOfLoad(1000, 0), 32);
    EXPECT_EQ(profileOf("mad.wide.u32 a, t, 4, a; setp.lt.u32 p, t, 9; @p st.global.u32 [a], t;")
                  .counters->globalStoreSectors,
              2);
}

TEST(Counters, SectorsOfAGather) {
    for (const float range : {20.0F, 300.0F, 8000.0F}) {
        std::vector<int> data(8192);
        std::set<int> sectors;
        for (std::size_t lane = 0; const float random : randomFloats(32))
            sectors.insert((data[lane++] = 32 + static_cast<int>(random * range)) / 8);
        const LaunchProfile profile =
            profileOf("mad.wide.u32 w, t, 4, a; ld.u32 v, [w]; mad.wide.u32 w, v, 4, a; ld.u32 v, [w];", {}, data);
        EXPECT_EQ(profile.counters->globalLoadSectors, 4 + sectors.size());
    }
}

TEST(Counters, SectorsAddUpOverAccessesAndBlocks) {
    // Each of 100 blocks reads the same 4 sectors twice, and writes 4 of its own.
    const LaunchProfile profile = profileOf("mad.wide.u32 a, t, 4, a; ld.u32 v, [a]; ld.u32 v, [a];"
                                            "mov.u32 s, %ctaid.x; mad.wide.u32 a, s, 128, a; st.u32 [a+128], v;",
                                            {100});
    EXPECT_EQ(profile.counters->globalLoadSectors, 800);
    EXPECT_EQ(profile.counters->globalStoreSectors, 400);
}

TEST(Counters, BankConflicts) {
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 4"), Pair(1, 0));
    EXPECT_THAT(passesOf("mov.u32 s, 40"), Pair(1, 0));
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 8"), Pair(2, 1));
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 128"), Pair(32, 31));
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 132"), Pair(1, 0));
    EXPECT_THAT(passesOf("shr.u32 s, t, 3; mul.lo.u32 s, s, 128"), Pair(4, 3));
    EXPECT_THAT(passesOf("mov.u32 s, t", "u8 v"), Pair(1, 0));
}

TEST(Counters, BankConflictsOfAGather) {
    for (const float range : {40.0F, 100.0F, 256.0F, 2000.0F}) {
        std::vector<int> data(8192);
        std::array<std::set<int>, 32> banks;
        for (std::size_t lane = 0; const float random : randomFloats(32)) {
            const int word = data[lane++] = 7 + static_cast<int>(random * range);
            banks[word % 32].insert(word);
        }
        const LaunchProfile profile = profileOf("mad.wide.u32 w, t, 4, a; ld.u32 v, [w]; mov.u32 s, tile;"
                                                "mad.lo.u32 s, v, 4, s; ld.shared.u32 v, [s];",
                                                {}, data);
        EXPECT_EQ(profile.counters->sharedPasses, std::ranges::max(banks, {}, &std::set<int>::size).size());
    }
}

TEST(Counters, WideAccessesNeedMorePassesWithoutConflict) {
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 8", "u64 w"), Pair(2, 0));
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 16", "u64 w"), Pair(4, 2));
    EXPECT_THAT(passesOf("mul.lo.u32 s, t, 16", "v2.u64 {w, a}"), Pair(4, 0));
    EXPECT_THAT(passesOf("mov.u32 s, 0", "v2.u64 {w, a}"), Pair(2, 0));
}

TEST(Counters, InstructionsOfDivergedLanes) {
    // Lane t goes round t % 4 + 1 times, and all leave together.
    const LaunchProfile profile =
        profileOf("and.b32 v, t, 3;\nagain: sub.s32 v, v, 1; setp.ge.s32 p, v, 0; @p bra again;\nret;");
    std::vector<std::pair<int, std::uint64_t>> counts;
    counts.reserve(profile.instructions.size());
    for (const auto& instruction : profile.instructions)
        counts.emplace_back(instruction.ptxLine, instruction.warps);
    EXPECT_THAT(counts,
                ElementsAre(Pair(1, 1), Pair(1, 1), Pair(2, 1), Pair(3, 4), Pair(3, 4), Pair(3, 4), Pair(4, 1)));
    EXPECT_EQ(profile.instructions[4].opcode, "setp.ge.s32");
    EXPECT_EQ(profile.counters->warpInstructions, 16);
    EXPECT_EQ(profile.counters->threadInstructions, 4 * 32 + 3 * (32 + 24 + 16 + 8));
}

TEST(Counters, LanesReconvergeWhateverTheOrderOfTheText) {
    const LaunchProfile profile =
        profileOf("setp.lt.u32 p, t, 5; @p bra rare;\njoin: ret;\nrare: add.u32 v, t, 1; bra join;");
    EXPECT_EQ(std::ranges::find(profile.instructions, "ret", &LaunchProfile::InstructionCount::opcode)->warps, 1);
}

} // namespace
} // namespace leeway::testing
