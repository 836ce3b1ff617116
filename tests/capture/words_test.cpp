#include "core/capture/program/build_words.h"
#include "core/capture/program/watched_run.h"
#include "core/capture/recording/program_side.h"
#include "tests/testing.h"

namespace leeway::capture {
namespace {

using ::testing::ElementsAre;
using testing::errorOf;
using ::testing::HasSubstr;
using testing::must;

TEST(BuildWords, AWorkloadGetsTheFlagsThatBearOnDeviceCode) {
    const auto words = must(splitWords("heat.cu -I inc -I/opt/inc -D N=4 '-DNAME=\"a b\"' -O3 -arch sm_20 -std=c++20 "
                                       "--use_fast_math -Xcompiler -fopenmp -lm -lcudart plate.c --fmad false"));
    const BuildWords sorted = must(sortBuildWords(words, testing::sourcePath("tests/capture/programs")));
    EXPECT_THAT(sorted.sources, ElementsAre("heat.cu", "plate.c"));
    EXPECT_EQ(sorted.flags.size(), 10);
    EXPECT_THAT(workloadOptionsOf(sorted, "/home/src", "/home/out"),
                ElementsAre("-I../src/inc", "-I/opt/inc", "-DN=4", "-DNAME=\"a b\"", "-std=c++20", "--use_fast_math",
                            "--fmad=false"));
}

TEST(BuildWords, MistakesAreNamed) {
    const auto errorFor = [](std::string_view line) {
        return errorOf(splitWords(line).and_then(
            [](const auto& words) { return sortBuildWords(words, testing::sourcePath("tests/capture/programs")); }));
    };
    EXPECT_THAT(errorFor("heat.cu 512"), HasSubstr("'512' is neither a source file nor a flag"));
    EXPECT_THAT(errorFor("cold.cu"), HasSubstr("cold.cu: there is no such file"));
    EXPECT_THAT(errorFor("heat.cu -I"), HasSubstr("'-I' needs a value"));
    EXPECT_THAT(errorFor("-O2"), HasSubstr("no source file"));
    EXPECT_THAT(errorFor("'heat.cu"), HasSubstr("is not closed"));
}

TEST(Picks, RangesCountFromOne) {
    const auto rangeOf = [](std::string_view text) {
        Picks picks;
        return picks.setLaunches(text)
                   ? std::to_string(picks.firstLaunch) + ' ' + std::to_string(picks.lastLaunch.value_or(0))
                   : "refused";
    };
    EXPECT_EQ(rangeOf("5"), "5 5");
    EXPECT_EQ(rangeOf(" 5 - 8"), "5 8");
    EXPECT_EQ(rangeOf("5-"), "5 0");
    EXPECT_EQ(rangeOf("-8"), "1 8");
    EXPECT_EQ(rangeOf(""), "1 0");
    for (const char* text : {"0", "8-5", "1-2-3", "x", "1,2", "99999999999999999999"})
        EXPECT_EQ(rangeOf(text), "refused") << text;
}

TEST(Picks, ABareNameCoversNamespacesAndInstances) {
    EXPECT_TRUE(meansKernel("reduce", "ns::reduce<float, 256>"));
    EXPECT_TRUE(meansKernel("reduce<float,256>", "reduce<float, 256>"));
    EXPECT_FALSE(meansKernel("reduce<int, 256>", "reduce<float, 256>"));
    EXPECT_FALSE(meansKernel("duce", "reduce"));
}

} // namespace
} // namespace leeway::capture
