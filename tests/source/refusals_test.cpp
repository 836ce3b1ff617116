#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* kernel = "__global__ void k(const float* in, float* out, int n) { out[0] = 1; }\n";

TEST(Refusals, AMissingIncludeFolderIsNamed) {
    const Trial trial("\r\n#include <maths/gain.h>\r\n"
                      "__global__ void k(const float* in, float* out, int n) { out[0] = gain(); }\r\n");
    trial.write("../common/inc/maths/gain.h", "__device__ float gain() { return 2; }\n");
    EXPECT_THAT(errorOf(trial.open()), AllOf(HasSubstr("k.cu:3: use of undeclared identifier 'gain'"),
                                             HasSubstr("'maths/gain.h' was not found: add -I../common/inc to")));
}

TEST(Refusals, MissingMacrosAreNamedTogether) {
    const Trial trial(R"(#ifndef MODE
#error "choose a mode"
#endif
__constant__ REAL taps[4];
__global__ void k(const float* in, float* out, int n) {
    __shared__ float tile[BLOCK_SIZE];
    out[0] = taps[0];
}
int main() { return HOST_ONLY; })");
    EXPECT_THAT(errorOf(trial.open()),
                AllOf(HasSubstr("k.cu:2: \"choose a mode\""), HasSubstr("define MODE, REAL, BLOCK_SIZE with -D"),
                      HasSubstr("[defines]")));
}

TEST(Refusals, AKernelBehindAConditionIsNotBlamedOnTheHostsErrors) {
    const Trial trial(std::string("__global__ void other() {}\n#ifdef EXTRA\n") + kernel +
                      "#endif\nint main() { return undeclared; }\n");
    EXPECT_THAT(errorOf(trial.open()), AllOf(HasSubstr("defines no kernel named 'k'"), HasSubstr("if an #if hides")));
}

TEST(Refusals, AnOverloadThatClangGaveUpOnIsNotSilentlyDropped) {
    const Trial trial(R"(__device__ float gain(double x) { return 1; }
__device__ float gain(real x) { return 2; }
__global__ void k(const float* in, float* out, int n) { out[0] = gain(in[0]); })");
    EXPECT_THAT(errorOf(trial.open()), HasSubstr("k.cu:2: unknown type name 'real'"));
}

TEST(Refusals, ATextureReferenceIsExplained) {
    const Trial trial("texture<float, 1, cudaReadModeElementType> table;\n"
                      "__global__ void k(const float* in, float* out, int n) { out[0] = tex1Dfetch(table, n); }\n");
    EXPECT_THAT(errorOf(trial.open()), AllOf(HasSubstr("k.cu:1:"), HasSubstr("CUDA 12 removed texture references")));
}

TEST(Refusals, AHeaderOverTheLimitIsNotRead) {
    const Trial trial(std::string("\n#include \"big.h\"\n") + kernel);
    trial.write("big.h", "");
    resize_file(trial.folder() / "big.h", (16U << 20) + 1);
    EXPECT_THAT(errorOf(trial.open()), AllOf(HasSubstr("k.cu:2:"), HasSubstr("big.h is over the limit of 16 MiB")));
    remove(trial.folder() / "big.h");
    create_symlink("/dev/zero", trial.folder() / "big.h");
    EXPECT_THAT(errorOf(trial.open()), HasSubstr("big.h is not a regular file"));
}

TEST(Refusals, IncludesWithoutEndAreStopped) {
    const Trial trial(std::string("#include \"a.h\"\n") + kernel);
    const std::string twice = "#include \"a.h\"\n#include \"a.h\"\n";
    trial.write("a.h", twice);
    EXPECT_THAT(errorOf(trial.open()), HasSubstr("a.h:1: includes are nested deeper than the limit of 128"));
    trial.write("a.h", "#if __INCLUDE_LEVEL__ < 40\n" + twice + "#endif\n");
    EXPECT_THAT(errorOf(trial.open()), HasSubstr("included more often than the limit of 10000 times"));
    trial.write("a.h", twice + std::string(1U << 20, ' '));
    EXPECT_THAT(errorOf(trial.open()), HasSubstr("the source is over the limit of 64 MiB"));
}

TEST(Refusals, Utf16IsNamedAsTheCause) {
    std::string wide = "\xFF\xFE";
    for (const char c : std::string_view(kernel))
        wide += {c, '\0'};
    EXPECT_THAT(errorOf(Trial(wide).open()), AllOf(HasSubstr("k.cu"), HasSubstr("UTF-16")));
}

} // namespace
} // namespace leeway::testing
