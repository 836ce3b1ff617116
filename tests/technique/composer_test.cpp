#include "tests/trial.h"

#include <regex>

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* nested = R"(// Sums.
#include <cmath>

__global__ void k(const float* in, float* out, int n)
{
    float low = 0, sum = 0, *to = out; // one of each
    for (int i = 0; i < n; i++)
        #pragma unroll
        for (int j = 0; j < 4; j++)
            sum += in[4 * i + j]; // a term
    to[threadIdx.x] = max(sum, low);
}
)";

constexpr const char* nestedPatched = R"(// Sums.
#include "leeway_precision.cuh"
#include "leeway_perforate.cuh"
#include <cmath>

__global__ void __maxnreg__(32) k(const float* in, float* out, int n)
{
    float low = 0; leeway::as_bf16<float> sum = 0; float *to = out; // one of each
    for (int i = 0; i < n; i += 3) {
        leeway::perforation<leeway::drop_every<2>> loop9(leeway::trips_below<int>(0, 4, 1));
        const float sum_before_loop9 = sum;
        #pragma unroll
        for (int j = 0; j < 4; j++) {
            if (loop9.skips()) continue;
            sum += in[4 * i + j]; // a term
        }
        sum = loop9.rescaled(sum_before_loop9, sum);
    }
    to[threadIdx.x] = max(leeway::wide(sum), low);
}
)";

const std::vector<std::string> nestedPlan{"precision:sum:to=bf16", "perforate-loop:loop@7:k=3:rescale=false",
                                          "perforate-loop:loop@9:scheme=drop", "register-cap:k:max=32"};

void applyPlan(Trial& trial, const std::vector<std::string>& plan) {
    trial.write("x.patch", trial.run(plan).patch);
    succeed({"git", "apply", "x.patch"}, trial.folder());
}

TEST(Composer, FourChoicesReadLikeOneEditWhateverTheirOrder) {
    Trial trial(nested);
    EXPECT_EQ(trial.run(nestedPlan).plan, trial.run({nestedPlan.rbegin(), nestedPlan.rend()}).plan);
    applyPlan(trial, nestedPlan);
    EXPECT_EQ(trial.read("k.cu"), nestedPatched);

    float sum = 0;
    for (int i = 0; i < 10; i += 3) {
        const float before = sum;
        sum = toBf16(toBf16(sum + Trial::input(4 * i)) + Trial::input(4 * i + 2));
        sum = toBf16(before + (sum - before) * 2);
    }
    EXPECT_EQ(trial.outputOf(nestedPlan)[0], sum);
}

TEST(Composer, WindowsLineEndsAndForeignBytesAreKept) {
    const auto onWindows = [](const std::string& text) {
        return "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n") + "// caf\xE9";
    };
    Trial trial(onWindows(nested));
    applyPlan(trial, nestedPlan);
    EXPECT_EQ(trial.read("k.cu"), onWindows(nestedPatched));
}

TEST(Composer, APatchedSourceCanBeApproximatedFurther) {
    Trial trial(nested);
    const std::vector<float> both = trial.outputOf({"precision:low", "precision:sum"});
    applyPlan(trial, {"precision:sum"});
    const Variant further = must(must(trial.open()).evaluate({must(parseChoice("precision:low"))}));
    EXPECT_EQ(further.outputs.at("out").at(0), both[0]);
    EXPECT_THAT(further.patch, ::testing::Not(HasSubstr("/dev/null")));
}

TEST(Composer, AConflictNamesBothChoices) {
    Trial trial(nested);
    EXPECT_THAT(trial.refusalOf({"merge:sum,low", "precision:sum"}),
                AllOf(HasSubstr("k.cu:6: 'precision:k.sum:to=f16:math=wide' conflicts with 'merge:k.sum,k.low:as=f16'"),
                      HasSubstr("both change the type of 'sum'")));
    EXPECT_THAT(trial.refusalOf({"perforate-loop:loop@7", "perforate-loop:loop@7:k=3"}), HasSubstr("which iterations"));
    EXPECT_THAT(trial.refusalOf({"register-cap:k:max=32", "register-cap:k:max=40"}), HasSubstr("limit the registers"));
}

TEST(Composer, AHelperThatTheHostAlsoCallsIsCloned) {
    Trial trial(R"(#include <cstdio>
#include "inc/third.h"
__host__ __device__ float twice(float x);
__global__ void k(const float* in, float* out, int n) { out[threadIdx.x] = twice(in[threadIdx.x]); }
__host__ __device__ float twice(float x) { return 2 * third(x); }
#ifndef __CUDA_ARCH__
int main() { printf("%.7f", twice(1)); }
#endif
)");
    trial.write("inc/third.h",
                "inline __host__ __device__ float third(float x) {\n    float y = x / 3;\n    return y;\n}\n");
    EXPECT_EQ(trial.outputOf({"precision:y"})[1], 2 * toF16(Trial::input(1) / 3));
    applyPlan(trial, {"precision:y"});
    const std::string cuda = LEEWAY_CUDA_ROOT;
    succeed({LEEWAY_NVCC, "k.cu", "-o", "program", "-L" + cuda + "/lib"}, trial.folder());
    EXPECT_EQ(succeed({trial.folder() / "program"}, {}).output, "0.6666667");
}

} // namespace
} // namespace leeway::testing
