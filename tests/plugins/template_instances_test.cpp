// One patch changes every instance of a template kernel, whichever buffers each is launched on.

#include "tests/perforated.h"
#include "tests/trial.h"

#include <fmt/core.h>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

/// `k<5>` copies `a` to `x`, and `k<7>` copies `b` to `y`.
void launchBoth(const Trial& trial, int firstRow, int secondRow) {
    trial.write("k.toml", fmt::format(R"(format = 1
source = "k.cu"
steps = [{{kernel = "k<5>", grid = [6], block = [32], args = ["x", "a", {0}]}},
         {{kernel = "k<7>", grid = [8], block = [32], args = ["y", "b", {1}]}}]
[buffers]
a = {{type = "f32", shape = [6, {0}], expr = "i + 0.1"}}
b = {{type = "f32", shape = [8, {1}], expr = "i + 0.1"}}
x = {{type = "f32", shape = [6, {0}], output = true}}
y = {{type = "f32", shape = [8, {1}], output = true}}
)",
                                      firstRow, secondRow));
}

std::string copyingRowsOf(const std::string& length) {
    return fmt::format(R"(template <int N> __global__ void k(float* out, const float* in, int width) {{
    if (threadIdx.x < {0})
        out[blockIdx.x * ({0}) + threadIdx.x] = in[blockIdx.x * ({0}) + threadIdx.x];
}})",
                       length);
}

void expectColumnsPerforated(const Array& output, long rows, long columns) {
    std::vector<double> exact;
    std::vector<double> actual;
    for (long i = 0; i < rows * columns; ++i) {
        exact.push_back(static_cast<float>(static_cast<double>(i) + 0.1));
        actual.push_back(output.at(i));
    }
    EXPECT_EQ(actual, (Perforated{{rows, columns}, "columns"}.of(exact)));
}

TEST(TemplateInstances, EachIsChangedAtTheShapeOfItsOwnBuffer) {
    Trial trial(copyingRowsOf("width"));
    launchBoth(trial, 5, 7);
    const Variant variant = trial.run({"perforate-output:y:scheme=columns"});
    expectColumnsPerforated(variant.outputs.at("x"), 6, 5);
    expectColumnsPerforated(variant.outputs.at("y"), 8, 7);
    const Variant stored = trial.run({"storage:b:to=f16"});
    EXPECT_EQ(stored.outputs.at("x").at(29), toF16(29.1F));
    EXPECT_EQ(stored.outputs.at("y").at(55), toF16(55.1F));
}

TEST(TemplateInstances, AnIndexMadeFromATemplateParameterSuitsOnlyAnInput) {
    Trial trial(copyingRowsOf("N"));
    launchBoth(trial, 5, 7);
    EXPECT_THAT(trial.answerOf("perforate-output", "y"), HasSubstr("'k<5>', which writes 'x'"));
    const Variant variant = trial.run({"perforate-input:b:scheme=columns"});
    expectColumnsPerforated(variant.outputs.at("x"), 6, 5);
    expectColumnsPerforated(variant.outputs.at("y"), 8, 7);
}

TEST(TemplateInstances, AParameterThatEqualsAnExtentInOnlyOneIsNotTakenForIt) {
    Trial trial(R"(template <int N> __global__ void k(float* out, const float* in, int) {
    if (threadIdx.x < 5)
        out[blockIdx.x * 5 + threadIdx.x] = in[blockIdx.x * 5 + threadIdx.x % N];
})");
    launchBoth(trial, 5, 5);
    const Variant variant = trial.run({"perforate-input:a:scheme=columns"});
    expectColumnsPerforated(variant.outputs.at("x"), 6, 5);
    expectColumnsPerforated(variant.outputs.at("y"), 8, 5);
}

} // namespace
} // namespace leeway::testing
