#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Sites, IdsAreAsShortAsTheyCanBeAndEveryLongerFormWorks) {
    Trial trial(R"(#include "lib/helper.cuh"
__global__ void unused(float* out) { float never = 1; out[0] = never; }
__global__ void k(const float* in, float* out, int n) {
    float sum = 0, w[2] = {1, 2};
    for (int i = 0; i < n; i++) for (int j = 0; j < 2; j++) sum += w[j];
    { float t = sum / 2; out[0] = t; }
    __syncthreads();
    { float t = helper(in); out[1] = t; }
})");
    trial.write("lib/helper.cuh", R"(__device__ float helper(const float* in) {
    float sum = 0;
    for (int i = 0; i < 4; i++) sum += expf(in[i]);
    return sum;
})");
    EXPECT_THAT(trial.siteIds(),
                ElementsAre("k", "k.sum", "k.w", "loop@5.5", "loop@5.33", "k.t@6", "call@6", "sync@7", "k.t@8",
                            "helper", "helper.sum", "loop@lib/helper.cuh#3", "call@lib/helper.cuh#3", "in", "out"));
    const auto resolved = [&](const std::string& choice) {
        return toStrings(must(trial.explorer().resolve({must(parseChoice(choice))}))).front();
    };
    EXPECT_EQ(resolved("precision:w"), "precision:k.w:to=f16:math=wide");
    EXPECT_EQ(resolved("precision:sum@4,t@8"), "precision:k.sum,k.t@8:to=f16:math=wide");
    EXPECT_EQ(resolved("perforate-loop:loop@k.cu#5.33:k=3"), "perforate-loop:loop@5.33:scheme=stride:k=3:rescale=true");

    EXPECT_THAT(trial.refusalOf({"precision:sum"}), AllOf(HasSubstr("ambiguous"), HasSubstr("k.sum, helper.sum")));
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@5"}), HasSubstr("loop@5.5, loop@5.33"));
    EXPECT_THAT(trial.refusalOf({"precision:summ"}), HasSubstr("did you mean 'sum'?"));
    EXPECT_THAT(trial.refusalOf({"merge:loop@5.5"}), HasSubstr("k.cu:5: merge does not apply to 'loop@5.5'"));
    EXPECT_THAT(trial.refusalOf({"precison:w"}), HasSubstr("did you mean 'precision'?"));
    EXPECT_THAT(trial.refusalOf({"precision:w:too=f16"}), HasSubstr("did you mean 'to'?"));
    EXPECT_THAT(trial.refusalOf({"precision:w:to=f8"}), HasSubstr("it can be: f16, bf16, f32"));
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@5.5:k=1"}), HasSubstr("from 2 to"));
    EXPECT_THAT(trial.refusalOf({"register-cap:k"}), HasSubstr("needs 'max'"));
}

} // namespace
} // namespace leeway::testing
