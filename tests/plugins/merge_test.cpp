#include "core/explore/builder.h"
#include "core/explore/evaluator.h"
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
    const ExportedPatch patch = must(explorer.exportPatch(merged.plan));
    EXPECT_FALSE(patch.differs);
    EXPECT_THAT(patch.findings, Contains(HasSubstr("the same register counts")));
}

INSTANTIATE_TEST_SUITE_P(Kernels, MergeExample,
                         ::testing::Values(Example{"conv", "w", 48}, Example{"nbody", "p", 55},
                                           Example{"stencil", "q", 40}),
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

TEST(Merge, EveryFormGivesTheSameInUnrolledAndZeroTripLoops) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    const int t = threadIdx.x;
    float4 v = make_float4(in[t], in[t + 1], in[t + 2], in[t + 3]);
    float w[3] = {in[t + 4], in[t + 5], in[t + 6]};
    float last = in[t + 7];
#pragma unroll 4
    for (int i = 0; i < n * (t % 2); i++) {
        out[32 * (i + 1) + t] = i % 2 ? v.x * w[0] : v.y * w[2];
        last = v.w * (i + 1);
    }
    out[t] = last * v.z;
})");
    std::vector<float> expected(Trial::elements);
    for (int t = 0; t < Trial::threads; ++t) {
        const auto rounded = [&](int offset) { return toF16(Trial::input(t + offset)); };
        float last = rounded(7);
        for (int i = 0; i < 10 * (t % 2); ++i) {
            expected[32 * (i + 1) + t] = i % 2 ? rounded(0) * rounded(4) : Trial::input(t + 1) * rounded(6);
            last = toF16(rounded(3) * static_cast<float>(i + 1));
        }
        expected[t] = last * Trial::input(t + 2);
    }
    const Explorer::Parts parts = trial.explorer().parts();
    const auto choices = must(parts.builder.prepare({must(parseChoice("merge:k.v.x,k.v.w,w,last"))}));
    ASSERT_GT(choices.at(0).forms.size(), 1);
    for (const leeway::Form& form : choices[0].forms) {
        std::vector<PreparedChoice> one = choices;
        one[0].forms = {form};
        const Build build = must(parts.builder.compile(one, {}));
        const Array out = must(parts.evaluator.outputsOf(build.program, {})).at("out");
        for (std::size_t i = 0; i < expected.size(); ++i)
            ASSERT_EQ(out.at(i), expected[i]) << "element " << i << " of form " << &form - choices[0].forms.data();
    }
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
