#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

TEST(RegisterCap, IsExactAndSpillsWhereItIsTold) {
    Explorer explorer =
        must(Explorer::open(sourcePath("tests/plugins/merge-examples/conv.toml"), {}, emulatorEnvironment()));
    const Variant local = must(explorer.evaluate({must(parseChoice("register-cap:k:max=48"))}));
    const Variant shared = must(explorer.evaluate({must(parseChoice("register-cap:k:max=48:spill=shared"))}));
    for (const Variant* variant : {&local, &shared}) {
        EXPECT_EQ(variant->figures.kernels[0].resources.registers, 48);
        EXPECT_EQ(variant->outputs, must(explorer.evaluate({})).outputs);
    }
    const KernelResources& spilled = shared.figures.kernels[0].resources;
    EXPECT_GT(spilled.staticSharedBytes, 0);
    EXPECT_LT(spilled.spillStoreBytes, local.figures.kernels[0].resources.spillStoreBytes);
    EXPECT_THAT(errorOf(explorer.evaluate({must(parseChoice("register-cap:k:max=24:spill=shared"))})),
                HasSubstr("cannot ask for fewer than 32 registers"));
}

TEST(RegisterCap, TakesThePlaceOfLaunchBounds) {
    Trial trial(R"(__global__ void __launch_bounds__(32) k(const float* in, float* out, int n);
__global__ void __launch_bounds__(32) k(const float* in, float* out, int n) {
    extern __shared__ float scratch[];
    out[threadIdx.x] = n < 0 ? scratch[0] : in[0];
})");
    EXPECT_THAT(trial.run({"register-cap:k:max=32"}).ptx.text(), HasSubstr(".maxnreg 32"));
    EXPECT_THAT(trial.refusalOf({"register-cap:k:max=32:spill=shared"}), HasSubstr("dynamic shared memory"));
}

} // namespace
} // namespace leeway::testing
