#include "core/explore/background_compile.h"
#include "tests/trial.h"

#include <cstdlib>

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* needsTheHostLibrary = R"(#include <array>
#include <absent.h>
#include "gain.h"
__global__ void k(const float* in, float* out, int n) {
    const std::array<int, 2> taps{GAIN, n};
    float x = in[0];
    out[OFFSET] = x * std::get<0>(taps);
}
int main() { absent(); }
)";

class Fallback : public ::testing::Test {
    void SetUp() override {
        if (!hasNvcc())
            GTEST_SKIP() << "nvcc is not installed";
    }
};

TEST_F(Fallback, NvccCompilesWhatNvrtcCannotAndSaysWhy) {
    Trial trial(needsTheHostLibrary);
    trial.write("gain.h", "#define GAIN 2\n#define OFFSET 0\n");
    EXPECT_EQ(trial.outputOf({})[0], Trial::input(0) * 2);
    EXPECT_EQ(trial.outputOf({"precision:x"})[0], toF16(Trial::input(0)) * 2);
    EXPECT_THAT(trial.run({}).remarks,
                Contains(AllOf(HasSubstr("compiled with nvcc"), HasSubstr("NVRTC refuses them: k.cu:5:"))));

    // An edited header is noticed, and a fault names the user's line.
    trial.write("gain.h", "#define GAIN 2\n#define OFFSET 5000\n");
    EXPECT_THAT(errorOf(must(trial.open()).evaluate({})), HasSubstr("my kernels/k.cu:7:"));
}

TEST_F(Fallback, WhatOnlyClangRefusesRunsWithoutSites) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    float x = 0.25f;
    __nv_atomic_add(out, x, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
})");
    EXPECT_EQ(trial.outputOf({})[0], 8);
    EXPECT_THAT(trial.siteIds(), ::testing::ElementsAre("in", "out"));
    EXPECT_THAT(trial.run({}).remarks, Contains(AllOf(HasSubstr("cannot be rewritten"), HasSubstr("k.cu:3:"))));
}

TEST_F(Fallback, NoTextOfTheOptionsReachesAShell) {
    const ScratchFolder scratch = must(ScratchFolder::create());
    const std::string touch = "$(touch " + (scratch.path() / "ran").string() + ")";
    Trial trial("__global__ void k(const float* in, float* out, int n) { out[0] = max(PAIR); }\n"
                "static int ran = system(\"" +
                    touch + "\");\n",
                "k", "'--compiler=nvcc', '-DPAIR=3,4', '-DUNUSED=" + touch + "', '-I" + touch + "'");
    EXPECT_EQ(trial.outputOf({})[0], 4);
    EXPECT_TRUE(is_empty(scratch.path()));
}

TEST_F(Fallback, ABackgroundCompileTakesTheFirstRequestThatCompiles) {
    const std::vector<CompileRequest> requests{{.tool = Tool::Nvcc, .text = "#error no\n"},
                                               {.tool = Tool::Nvcc, .text = "extern \"C\" __global__ void k() {}\n"}};
    const BackgroundCompile waiting(requests, {}, Seconds(3600));
    const BackgroundCompile running(requests, {}, Seconds(0));
    while (!running.result())
        std::this_thread::sleep_for(Seconds(0.02));
    EXPECT_TRUE(must(*running.result()).resources.contains("k"));
    EXPECT_FALSE(waiting.result());
}

TEST(WithoutNvcc, TheErrorSaysThatItWouldHaveHelped) {
    const Trial trial(needsTheHostLibrary);
    trial.write("gain.h", "#define GAIN 2\n#define OFFSET 0\n");
    const std::filesystem::path real = nvccPath();
    setenv("LEEWAY_NVCC", (trial.folder() / "nvcc").c_str(), 1);
    const std::string error = errorOf(trial.open());
    setenv("LEEWAY_NVCC", real.c_str(), 1);
    EXPECT_THAT(error,
                AllOf(HasSubstr("k.cu:5:"), HasSubstr("nvcc, which Leeway would use instead, is not installed")));
}

} // namespace
} // namespace leeway::testing
