#include "core/explore/tuner.h"
#include "tests/technique/scripted.h"

#include <regex>
#include <sstream>

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

constexpr const char* program = R"(#include <stdio.h>
#include <utility>
#define CHECK(call) do { if ((call) != cudaSuccess) return 1; } while (0)
__global__ void k(const float* weights, const float* state, const float* bias, float* sum, float* copy, int n);
template <class T> __global__ void smooth(const T* in, T* out, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = (in[i] + in[(i + 1) % n]) / 4;
}
__global__ void unseen(float* values) { values[threadIdx.x] *= -1; }

static float* iterate(float* pair[2], int n) {
    for (int step = 0; step < 3; ++step) {
        smooth<<<(n + 31) / 32, 32>>>(pair[0], pair[1], n);
        std::swap(pair[0], pair[1]);
    }
    return pair[0];
}

int main() {
    const int n = 50;
    float start[n], result[2 * n + 1], *pair[2], *weights, scale = 3, *bias = NULL;
    struct { float* pool; } model;
    CHECK(cudaMalloc((void **) &pair[0], sizeof start));
    CHECK(cudaMalloc(&pair[1], n * sizeof(float)));
    CHECK(cudaMalloc(reinterpret_cast<void**>(&bias), sizeof start));
    CHECK(cudaMallocManaged(&weights, sizeof start));
    CHECK(cudaMalloc(&model.pool, sizeof result));
    for (int i = 0; i < n; ++i) {
        start[i] = -(i * 37 % 101 - 20) / 7.0;
        weights[i] = (i - 9) / scale;
    }
    for (float& value : result) value = 0.1f;
    CHECK(cudaMemcpy(model.pool, result, sizeof result, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(pair[1], start, sizeof start, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy((void*)pair[0], pair[1], sizeof start, cudaMemcpyDeviceToDevice));
    CHECK(cudaMemset(bias, 0, sizeof start));
    unseen<<<1, n>>>(pair[0]);
    float* last = iterate(pair, n);
    k<<<1, 64, 0>>>(weights, last, bias, model.pool + 1, model.pool + 1 + n, n);
    CHECK(cudaMemcpy(start, last, sizeof start, cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(result, model.pool, sizeof result, cudaMemcpyDeviceToHost));
    for (float value : start) printf("%.17g\n", value);
    for (float value : result) printf("%.17g\n", value);
    printf("%.17g\n", weights[10]);
    cudaFree(model.pool);
    cudaFree(pair[0]); cudaFree(pair[1]); cudaFree(weights); cudaFree(bias);
}

__global__ void k(const float* weights, const float* state, const float* bias, float* sum, float* copy, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) { sum[i] = weights[i] * state[i] + bias[i]; copy[i] = sum[i] + gridDim.x; }
}
)";

constexpr const char* workload = R"(format = 1
source = "k.cu"
[buffers]
a = {type = "f32", shape = [50], expr = "(i * 37 % 101 - 20) / 7", output = true}
b = {type = "f32", shape = [50]}
weights = {type = "f32", shape = [50], expr = "(i - 9) / 3"}
bias = {type = "f32", shape = [50], uniform = [-1, 3]}
sum = {type = "f32", shape = [50], output = true}
copy = {type = "f32", shape = [50], output = true}
[[steps]]
fill = {buffer = "bias", value = 0}
[[steps]]
repeat = 3
steps = [{kernel = "smooth<float>", grid = [2], block = [32], args = ["a", "b", 50]}, {swap = ["a", "b"]}]
[[steps]]
kernel = "k"
grid = [1]
block = [64]
args = ["weights", "a", "bias", "sum", "copy", 50]
)";

/// One thread for each of the last parameter's elements, in blocks of 16.
std::vector<Rewrite> smallerBlocks(const Facts& facts, FunctionId kernel) {
    ShapeChange shape{kernel};
    shape.grid[0] = ceilDiv(Extent::parameter(facts.source.kernels.back().parameters.size() - 1), 16);
    // The first is the old width. Its spelling needs parentheses, and names for the parts that it repeats.
    const Extent twice = Extent::block(0) * 2;
    shape.block[0] = min(twice - (twice - twice / (Extent(6) / 3)), 16);
    return {LaunchChange{.shapes = {shape}}};
}

void applyPatch(const Trial& trial, const std::string& patch) {
    trial.write("k.patch", patch);
    succeed({"git", "apply", "k.patch"}, trial.folder());
}

std::vector<double> printedOnTheCpu(const Trial& trial) {
    const std::regex launch(R"((\w+(<[\w, ]+>)?)<<<(.*)>>>)");
    for (const char* name : {"k.cu", "leeway_storage_host.cuh"})
        trial.write(name,
                    std::regex_replace(trial.read(name), launch, "fake_launch([&](auto&... all) { $1(all...); }, $3)"));
    succeed(
        {"c++", "-std=c++17", "-xc++", "-include", sourcePath("tests/technique/fake_runtime.cuh"), "k.cu", "-o", "cpu"},
        trial.folder());
    std::istringstream printed(succeed({trial.folder() / "cpu"}, trial.folder()).output);
    return {std::istream_iterator<double>(printed), {}};
}

TEST(HostCode, APatchedProgramLinksAndPrintsWhatTheVariantGave) {
    const Trial trial(program);
    trial.write("k.toml", workload);
    Explorer explorer = openScripted(trial, smallerBlocks);
    const Plan plan = must(parsePlan(std::vector<std::string>{
        "storage:a", "storage:weights:to=e4m3", "storage:bias:to=i8", "storage:sum:to=bf16", "scripted:k"}));
    const Variant variant = must(explorer.evaluate(plan));
    const ExportedPatch patch = must(explorer.exportPatch(plan));
    EXPECT_FALSE(patch.differs) << ::testing::PrintToString(patch.findings);
    EXPECT_THAT(patch.findings,
                IsSupersetOf({HasSubstr("allocates 'last', 'pair' as f16"), HasSubstr("allocates 'weights' as e4m3"),
                              HasSubstr("k.cu:37: 'unseen' takes a stored buffer in its old type"),
                              HasSubstr("takes as 'sum' keeps its old type, because the argument comes from a member"),
                              HasSubstr("'k' is now launched through launch_k")}));
    applyPatch(trial, patch.text);
    if (!std::string_view(LEEWAY_NVCC).empty())
        succeed({LEEWAY_NVCC, "-arch=sm_75", std::string("-L") + LEEWAY_CUDA_ROOT + "/lib", "k.cu", "-o", "gpu"},
                trial.folder());

    // The float before `sum` shares its allocation, and must not be rounded with it. 1/3 is 11/32 in e4m3.
    std::vector<double> expected;
    for (const char* name : {"a", "sum", "copy"})
        for (int i = 0; i < 50; ++i)
            expected.push_back(variant.outputs.at(name).at(i));
    expected.insert(expected.begin() + 50, 0.1F);
    expected.push_back(11.0 / 32);
    EXPECT_EQ(variant.outputs.at("copy").at(9), 4) << "the weight is 0, and there are four blocks";
    EXPECT_EQ(printedOnTheCpu(trial), expected);
}

constexpr const char* kernel = "__global__ void k(const float* in, float* out, int n) { out[threadIdx.x] = in[n]; }\n";

PatchedSource patchedWith(const std::string& host, const std::vector<std::string>& choices) {
    const Trial trial(kernel + host);
    Explorer explorer = openScripted(trial, smallerBlocks);
    return must(explorer.parts().tuner.build(must(parsePlan(choices)), {})).patched;
}

TEST(HostCode, ASourceWithNoLaunchGetsALauncherAndAnExplanation) {
    const PatchedSource patched = patchedWith("", {"storage:in", "scripted:k"});
    EXPECT_THAT(patched.texts.front(),
                AllOf(HasSubstr("const float* in, float* out, int n) {\n    const dim3 new_grid("),
                      HasSubstr(">>>(leeway::as_stored<leeway::stored_f16<float>>(in), out, n);")));
    EXPECT_THAT(patched.findings, Contains(HasSubstr("call launch_k(grid, block, 0, 0, …) with the same arguments")));
}

TEST(HostCode, MemoryKeepsItsTypeWhereAUseCannotBeFollowed) {
    const PatchedSource patched = patchedWith(R"(void send(const void*);
void run(float* out) {
    float* in;
    cudaMalloc(&in, 64);
#ifdef DEBUG
    send(in);
#endif
    k<<<1, 1>>>(in, out, 1);
    cudaLaunchKernel((void*)k, 1, 1, nullptr);
})",
                                              {"storage:in,out"});
    EXPECT_THAT(patched.texts.front(), AllOf(HasSubstr("    float* in;\n    cudaMalloc(&in, 64);"),
                                             HasSubstr("launch_k(1, 1, 0, 0, in, out, 1);")));
    EXPECT_THAT(patched.findings,
                IsSupersetOf({HasSubstr("code that is switched off, or has errors, names 'in' (k.cu:7)"),
                              HasSubstr("the callers of 'run' are not in the source (k.cu:3)"),
                              HasSubstr("k.cu:10: 'k' is named in a way that cannot be followed")}));
    EXPECT_FALSE(patched.isComplete);
}

TEST(HostCode, MemoryThatIsNotStoredIsNotRoundedWithMemoryThatIs) {
    const std::string helpers = R"(static float* make() { float* made; cudaMalloc(&made, 64); return made; }
static void clear(float* any) { cudaMemset(any, 0, 64); }
int main() { )";
    for (const auto& [host, reason] : std::initializer_list<std::pair<std::string, std::string>>{
             {"float *in, *out, *own; in = make(); own = make(); k<<<1, 1>>>(in, out, 1); }",
              "it shares code with 'own'"},
             {"float *in, *out, *own; clear(in); clear(own); k<<<1, 1>>>(in, out, 1); }", "it shares code with 'own'"},
             {"float* both[2]; k<<<1, 1>>>(both[0], both[1], 1); }",
              "'k' also takes it as a buffer that is not stored"}}) {
        const PatchedSource patched = patchedWith(helpers + host, {"storage:in"});
        EXPECT_THAT(patched.findings, Contains(HasSubstr("keeps its old type, because " + reason))) << host;
        EXPECT_THAT(patched.texts.front(), HasSubstr(helpers)) << host;
    }
    EXPECT_THAT(patchedWith(helpers + "float *in = make(), *out = make(), *tail; tail = out + 8; clear(tail);"
                                      "k<<<1, 1>>>(in, out, 1); }",
                            {"storage:in,out"})
                    .findings,
                Contains(HasSubstr("allocates 'any', 'in', 'made', 'out', 'tail' as f16")));
}

} // namespace
} // namespace leeway::testing
