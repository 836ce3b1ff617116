#include "core/explore/compare/comparison.h"
#include "core/explore/editing/site_mover.h"
#include "tests/trial.h"

#include <cmath>

namespace leeway::testing {
namespace {

std::string siteAfterEdit(const std::string& site, const std::string& before, const std::string& after) {
    const std::vector<SourceFile> old{{"k.cu", before}, {"inc/h.cuh", before}};
    const std::vector<SourceFile> edited{{site.find('#') == std::string::npos ? "k.cu" : "inc/h.cuh", after}};
    return SiteMover(old, edited).moved(Plan{{"technique", {site}}}).front().sites.front();
}

TEST(SiteMover, FollowsALinePastWhatIsAddedAndRemoved) {
    EXPECT_EQ(siteAfterEdit("loop@2", "a\nfor i\nb\n", "new\nnew\na\nfor i\nb\n"), "loop@4");
    EXPECT_EQ(siteAfterEdit("loop@2", "a\nfor i\nb\n", "for i\nb\nc\n"), "loop@1");
    EXPECT_EQ(siteAfterEdit("k.x@2", "a\nfloat x;\n", "\r\na\r\n\tfloat  x;"), "k.x@3");
    EXPECT_EQ(siteAfterEdit("call@inc/h.cuh#2.7", "a\nf(g())\n", "\na\nf(g())\n"), "call@inc/h.cuh#3.7");
    EXPECT_EQ(siteAfterEdit("k.x", "a\nfloat x;\n", ""), "k.x");
}

TEST(SiteMover, KeepsALineThatWasChangedOrMoved) {
    EXPECT_EQ(siteAfterEdit("loop@2", "a\nfor i < 4\nb\n", "\na\nfor i < 8\nb\n"), "loop@3");
    EXPECT_EQ(siteAfterEdit("loop@1", "for i\na\nb\nc\n", "a\nb\nc\nfor i\n"), "loop@4");
    EXPECT_EQ(siteAfterEdit("loop@1", "for i\nb\nfor j\n", "for j\nb\nfor i\n"), "loop@3");
}

TEST(SiteMover, NeverNamesAnotherSite) {
    EXPECT_EQ(siteAfterEdit("loop@1", "for i\nfor j\n", "for j\n"), "deleted(loop@1)");
    EXPECT_EQ(siteAfterEdit("loop@1", "for i\na\nb\nfor j\n", "for j\na\nb\n"), "deleted(loop@1)");
    EXPECT_EQ(siteAfterEdit("call@1.3", "f(g())\n", "  f(g())\n"), "deleted(call@1.3)");
    EXPECT_EQ(siteAfterEdit("deleted(loop@1)", "a\n", "\na\n"), "deleted(loop@1)");
    EXPECT_EQ(must(parseChoice("perforate-loop:deleted(loop@1):k=2")).sites.front(), "deleted(loop@1)");
}

const char* const roundedCopy = R"(__global__ void k(const float* in, float* out, int n) {
    float x = in[threadIdx.x];
    out[threadIdx.x] = x;
})";

TEST(Comparison, ScoresOneVariantAgainstAnother) {
    Trial trial(roundedCopy);
    const Plan half = must(parsePlan(std::vector<std::string>{"precision:x:to=f16"}));
    const Plan brain = must(parsePlan(std::vector<std::string>{"precision:x:to=bf16"}));
    double differences = 0;
    double values = 0;
    for (int i = 0; i < Trial::threads; ++i) {
        differences += std::pow(toBf16(Trial::input(i)) - toF16(Trial::input(i)), 2);
        values += std::pow(toF16(Trial::input(i)), 2);
    }
    const Comparison comparison = must(compareVariants(trial.explorer(), half, brain));
    EXPECT_NEAR(*comparison.second.figures.error, std::sqrt(differences / values), 1e-9);
    EXPECT_THAT(comparison.sourceDiff, ::testing::ContainsRegex("\n-[^\n]*[^b]f16[^\n]*\n\\+[^\n]*bf16"));

    const Comparison back = must(compareVariants(trial.explorer(), half, {}));
    EXPECT_GT(*back.second.figures.error, 0);
    EXPECT_THAT(back.sourceDiff, ::testing::HasSubstr("\n+    float x = in[threadIdx.x];\n"));
    const Comparison same = must(compareVariants(trial.explorer(), half, half));
    EXPECT_EQ(same.second.figures.error, 0);
    EXPECT_EQ(same.sourceDiff, "");
}

} // namespace
} // namespace leeway::testing
