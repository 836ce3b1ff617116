#include "core/ptx/analysis.h"

#include "tests/testing.h"

namespace leeway {
namespace {

using ::testing::ElementsAre;
using testing::errorOf;
using testing::must;
using ::testing::Pair;

KernelAnalysis analyse(const std::string& body) {
    const JobCode code{.ptx = Blob(".version 9.0\n.file 1 \"a.cu\"\n.entry _Z1kv() {\n"
                                   ".reg .pred p; .reg .b32 a, b, c; .reg .b64 d;\n" +
                                   body + "}"),
                       .loweredNames = {{"k", "_Z1kv"}},
                       .sourceFiles = {"a.cu"}};
    return must(analyseKernels(code, std::vector<std::string>{"k"})).at(0);
}

const KernelAnalysis::Register& named(const KernelAnalysis& analysis, std::string_view name) {
    return *std::ranges::find(analysis.registers, name, &KernelAnalysis::Register::name);
}

std::vector<std::pair<int, int>> rangesOf(const KernelAnalysis& analysis, std::string_view name) {
    std::vector<std::pair<int, int>> ranges;
    for (const auto& range : named(analysis, name).live)
        ranges.emplace_back(range.begin, range.end);
    return ranges;
}

constexpr const char* nestedLoops = R"(
    mov.b32 a, 0;            // 0
    mov.b64 d, 0;            // 1
outer:
    mov.b32 b, 0;            // 2
inner:
    .loc 1 7 1
    add.f32 b, b, a;         // 3
    setp.lt.f32 p, b, 9.0;   // 4
    .loc 1 6 1
    @p bra inner;            // 5
    .loc 1 5 1
    @p bra outer;            // 6
    st.global.f32 [d], b;    // 7
    ret;                     // 8
)";

TEST(Analysis, FindsNestedLoopsAndTheirLines) {
    const KernelAnalysis analysis = analyse(nestedLoops);
    ASSERT_EQ(analysis.blocks.size(), 5);
    EXPECT_EQ(analysis.blocks[2].label, "inner");
    EXPECT_THAT(analysis.blocks[2].successors, ElementsAre(2, 3));
    ASSERT_EQ(analysis.loops.size(), 2);
    EXPECT_THAT(analysis.loops[0].blocks, ElementsAre(1, 2, 3));
    EXPECT_EQ(analysis.loops[0].source.line, 5);
    EXPECT_EQ(analysis.loops[1].depth, 2);
    EXPECT_EQ(analysis.loops[1].source.line, 6);
    EXPECT_EQ(analysis.blocks[2].loop, 1);
    EXPECT_EQ(analysis.blocks[3].loop, 0);
    EXPECT_EQ(analysis.blocks[4].loop, std::nullopt);
}

TEST(Analysis, AValueReadInALoopLivesThroughAllOfIt) {
    const KernelAnalysis analysis = analyse(nestedLoops);
    EXPECT_THAT(rangesOf(analysis, "a"), ElementsAre(Pair(0, 6)));
    EXPECT_THAT(rangesOf(analysis, "b"), ElementsAre(Pair(2, 7)));
    std::vector<int> live;
    live.reserve(analysis.instructions.size());
    for (const auto& instruction : analysis.instructions)
        live.push_back(instruction.liveRegisters);
    EXPECT_THAT(live, ElementsAre(1, 3, 4, 4, 4, 4, 4, 0, 0));
}

TEST(Analysis, TellsFloatsByTheirUse) {
    const KernelAnalysis analysis = analyse(nestedLoops);
    using Kind = KernelAnalysis::Register::Kind;
    EXPECT_EQ(named(analysis, "a").kind, Kind::Float);
    EXPECT_EQ(named(analysis, "d").kind, Kind::Integer);
    EXPECT_EQ(named(analysis, "p").kind, Kind::Predicate);
}

TEST(Analysis, OnlyAnUnpredicatedWriteEndsARange) {
    const std::string before = "mov.b32 a, 1; setp.eq.b32 p, 1, 1;";
    const std::string after = "mov.b32 a, 2; bar.sync a;";
    EXPECT_THAT(rangesOf(analyse(before + after), "a"), ElementsAre(Pair(0, 0), Pair(2, 3)));
    EXPECT_THAT(rangesOf(analyse(before + "@p " + after), "a"), ElementsAre(Pair(0, 3)));
}

TEST(Analysis, ABranchBackwardsNeedNotBeALoop) {
    EXPECT_TRUE(analyse("bra late; early: ret; late: bra early;").loops.empty());
}

TEST(Analysis, NamesAMissingKernel) {
    const JobCode code{.ptx = Blob(".version 9.0"), .ptxName = "a.ptx"};
    EXPECT_EQ(errorOf(analyseKernels(code, std::vector<std::string>{"k"})), "a.ptx: there is no kernel 'k' in the PTX");
}

TEST(PtxContents, NamesKernelsAndSymbolsAsCppDoes) {
    const PtxContents contents = must(listPtxContents(R"(.version 9.0
        .const .f32 _ZN2ns4coefE[5];
        .entry _Z6reduceIfLi256EEvPT_f(.param .u64 p, .param .f32 x) { .shared .b8 tile[4]; }
        .entry _ZN2ns4stepEv() {}
        .entry f() {})",
                                                      "a.ptx"));
    ASSERT_EQ(contents.entries.size(), 3);
    EXPECT_EQ(contents.entries[0].signature.name, "reduce<float, 256>");
    EXPECT_EQ(contents.entries[0].signature.parameters.at(0).kind, Parameter::Kind::Untyped);
    EXPECT_EQ(contents.entries[0].signature.parameters.at(0).sizeBytes, 8);
    EXPECT_EQ(contents.entries[0].signature.parameters.at(1).type, ScalarType::F32);
    EXPECT_EQ(contents.entries[1].signature.name, "ns::step");
    EXPECT_EQ(contents.entries[2].signature.name, "f");
    ASSERT_EQ(contents.symbols.size(), 1);
    EXPECT_EQ(contents.symbols[0].name, "ns::coef");
}

} // namespace
} // namespace leeway
