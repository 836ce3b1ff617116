#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

struct Example {
    std::string name;
    std::string site;
    int handMadeRegisters = 0; ///< What a patch that was tuned by hand reaches, for sm_90.
};

class MergeExample : public ::testing::TestWithParam<Example> {};

TEST_P(MergeExample, SavesRegistersAndGivesTheResultsOfPrecision) {
    const Example& example = GetParam();
    Explorer explorer = must(Explorer::open(sourcePath("tests/plugins/merge-examples") / (example.name + ".toml"), {},
                                            emulatorEnvironment()));
    const Variant merged = must(explorer.evaluate({must(parseChoice("merge:" + example.site))}));
    const KernelFigures& kernel = merged.figures.kernels.front();
    EXPECT_LE(kernel.resources.registers, example.handMadeRegisters);
    EXPECT_EQ(kernel.resources.stackBytes, 0);
    EXPECT_GT(kernel.occupancy.fraction, must(explorer.evaluate({})).figures.kernels.front().occupancy.fraction);
    EXPECT_GT(merged.figures.error.value(), 0);
    EXPECT_EQ(merged.outputs, must(explorer.evaluate({must(parseChoice("precision:" + example.site))})).outputs);
    EXPECT_FALSE(must(explorer.exportPatch(merged.plan)).differs);
}

INSTANTIATE_TEST_SUITE_P(Kernels, MergeExample, ::testing::Values(Example{"conv", "w", 48}, Example{"nbody", "p", 55}),
                         [](const auto& tested) { return tested.param.name; });

TEST(Merge, ScalarsFromDifferentBlocksShareAWordAndANeedlessMergeSaysSo) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    const float gain = in[threadIdx.x];
    for (int i = 0; i < n; i++) {
        float term;
        term = in[i];
        out[i * 32 + threadIdx.x] = gain * term;
    }
})");
    EXPECT_EQ(trial.outputOf({"merge:gain,term"})[3 * 32 + 5], toF16(Trial::input(5)) * toF16(Trial::input(3)));
    EXPECT_THAT(trial.run({"merge:gain"}).remarks, Contains(HasSubstr("no partner")));
}

TEST(Merge, LeavesATemplatesIntegerInstancesCompiling) {
    Trial trial(R"(template <typename T> __global__ void k(const T* in, T* out, int n) {
    T a = in[0], b = in[1];
    for (int i = 0; i < n; i++) out[i] = a * i + b;
}
void launch(int* data) { k<<<1, 1>>>(data, data, 1); })",
                "k<float>");
    EXPECT_THAT(must(trial.explorer().exportPatch({must(parseChoice("merge:a,b"))})).findings,
                ::testing::ElementsAre(::testing::HasSubstr("the same outputs, bit for bit")));
}

} // namespace
} // namespace leeway::testing
