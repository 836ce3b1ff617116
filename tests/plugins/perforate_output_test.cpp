#include "core/explore/tuner.h"
#include "core/model/performance.h"
#include "tests/perforated.h"
#include "tests/trial.h"

#include <fmt/format.h>

#include <iterator>
#include <regex>
#include <sstream>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using Values = std::vector<double>;

Values valuesOf(const Array& array) {
    Values values;
    for (std::uint64_t i = 0; i < array.size(); ++i)
        values.push_back(array.at(i));
    return values;
}

constexpr const char* head = R"(format = 1
source = "k.cu"
[buffers.in]
type = "f32"
shape = [2000]
expr = "(i * 37 % 101 + 1) / 7"
)";

/// A kernel, and the buffer of its own that it writes.
struct Case {
    std::string name;
    std::string type;
    Perforated::Index shape;
    std::string launch;
    std::string arguments;
    std::array<int, 2> axes{0, 1};
    std::string kernel = name;

    [[nodiscard]] std::string toml() const {
        return fmt::format("[buffers.{0}]\ntype = '{1}'\nshape = [{2}]\nfill = {3}\noutput = true\n"
                           "[[steps]]\nkernel = '{4}'\n{5}\nargs = ['{0}', 'in', {6}]\n",
                           name, type, fmt::join(shape, ", "), start(), kernel, launch, arguments);
    }
    /// No kernel writes this.
    [[nodiscard]] double start() const { return type == "u8" ? 0 : 1000; }
};

std::vector<Case> cases() {
    const std::string tiles = "grid = [3, 4]\nblock = [8, 4]";
    const std::string threads = "grid = [10]\nblock = [32]";
    return {{"plain", "f32", {14, 21}, tiles, "14, 21"},
            {"border", "f64", {15, 22}, tiles, "15, 22", {0, 1}, "inner::border<double>"},
            {"corner", "i16", {17, 23}, "grid = [3, 3]\nblock = [5, 3]", "23"},
            {"flat", "f32", {13, 22}, threads, "{rows = 13, columns = 22}"},
            {"line", "f32", {299}, threads, "299"},
            {"interleaved", "u8", {13, 19, 3}, tiles, "13, 19"},
            {"pixels", "u8", {16, 20, 4}, tiles, "16, 20"},
            {"members", "f32", {11, 17, 4}, threads, "187"},
            {"planar", "f32", {2, 14, 21}, "grid = [3, 4, 2]\nblock = [8, 4]", "14, 21", {1, 2}},
            {"stride", "f32", {14, 19}, "grid = [2]\nblock = [16]", "266"},
            {"stride2", "f32", {13, 23}, "grid = [3]\nblock = [6]", "13, 23"},
            {"strip", "f32", {14, 11, 3}, "grid = [2, 3]\nblock = [32]", "14, 11"},
            {"running", "f32", {12, 21}, "grid = [1]\nblock = [32]", "12, 21"},
            {"tiled", "f32", {13, 21}, "grid = [3, 3]\nblock = [8, 5]", "13, 21"},
            {"reduced", "f32", {23}, "grid = [23]\nblock = [32]", ""},
            {"pairs", "f32", {9, 15}, threads, "135"},
            {"two", "f32", {101}, threads, "101, 'exact'"},
            {"point", "f32", {14, 21}, tiles, "14, 21"},
            {"asked", "f32", {14, 21}, tiles, "14, 21"}};
}

std::string settingsOf(const Perforated& pattern) {
    const std::string x = pattern.shape.size() > 1 ? fmt::format("2 * i{}", pattern.xAxis) : "0";
    return fmt::format(
        "scheme={}:k={}:fill={}:axes=({},{}){}", pattern.scheme, pattern.k, pattern.fill, pattern.yAxis, pattern.xAxis,
        pattern.scheme == "custom" ? fmt::format(":keep=(i{} + {}) % 5 < {}", pattern.yAxis, x, pattern.k) : "");
}

Perforated patternOf(const Case& one, const std::string& scheme, const std::string& fill, long k) {
    const auto keep = [k, axes = one.axes](const Perforated::Index& i) {
        return (i[axes[0]] + (i.size() > 1 ? 2 * i[axes[1]] : 0)) % 5 < k;
    };
    return {one.shape, scheme, k, fill, one.axes[0], one.axes[1], keep, one.type[0] != 'f'};
}

/// The outputs of a plan with the n-th form of each choice, or its last, whichever would be fastest.
std::map<std::string, Array> outputsOf(Explorer& explorer, const std::vector<std::string>& plan, std::size_t n) {
    const Explorer::Parts parts = explorer.parts();
    std::vector<PreparedChoice> choices = must(parts.builder.prepare(must(parsePlan(plan))));
    for (PreparedChoice& choice : choices)
        choice.forms = {choice.forms[std::min(n, choice.forms.size() - 1)]};
    return must(parts.evaluator.outputsOf(must(parts.builder.compile(choices, {})).program, {}));
}

/// Each round gives each kernel another scheme, fill and k. Over five, a kernel meets every scheme, and every scheme
/// meets every fill. `$LEEWAY_PERFORATION_ROUNDS=40` tries every pair in both forms on all the kernels.
TEST(PerforateOutput, EqualsTheCpuVersionOnEveryKindOfKernel) {
    Trial trial(must(readFile(sourcePath("tests/plugins/perforated-outputs/kernels.cu"))));
    std::string workload = std::string(head) + "[buffers.exact]\ntype = 'f32'\nshape = [101]\noutput = true\n";
    for (const Case& one : cases())
        workload += one.toml();
    trial.write("k.toml", workload);
    const auto exact = outputsOf(trial.explorer(), {}, 0);

    const std::array<std::string, 5> schemes{"rows", "columns", "checkerboard", "skip", "custom"};
    const std::array<std::string, 4> fills{"nearest", "linear", "stencil", "none"};
    const char* asked = std::getenv("LEEWAY_PERFORATION_ROUNDS");
    for (std::size_t round = 0; round < (asked ? std::stoul(asked) : 5); ++round) {
        std::vector<Perforated> patterns;
        std::vector<std::string> plan;
        for (const Case& one : cases()) {
            const std::size_t turn = round + plan.size();
            const std::string& fill = fills.at(turn % 4);
            const long k = fill == "stencil" ? 2 : 2 + static_cast<long>((turn + round / 5) % 3);
            patterns.push_back(patternOf(one, schemes.at((turn + plan.size() / 4) % 5), fill, k));
            plan.push_back(fmt::format("perforate-output:{}:{}", one.name, settingsOf(patterns.back())));
        }
        const auto outputs = outputsOf(trial.explorer(), plan, round / 20 + (round % 5 == 4 && !asked ? 1 : 0));
        EXPECT_EQ(outputs.at("exact"), exact.at("exact"));
        for (std::size_t n = 0; const Case& one : cases()) {
            const Values whole = valuesOf(exact.at(one.name));
            const Values filled = patterns[n].of(whole);
            for (std::size_t i = 0; i < whole.size(); ++i) {
                const bool isLeft = whole[i] == one.start() || (patterns[n].fill == "none" && !patterns[n].keeps(i));
                if (const double got = outputs.at(one.name).at(i);
                    !(std::abs(got - (isLeft ? one.start() : filled[i])) < 1e-3)) {
                    ADD_FAILURE() << plan[n] << ": element " << i << " is " << got << ", not "
                                  << (isLeft ? one.start() : filled[i]);
                    break;
                }
            }
            ++n;
        }
    }
}

TEST(PerforateOutput, DeclinesWhatItCannotSkipOrFill) {
    const std::vector<std::array<std::string, 3>> kernels{
        {"votes", "atomicAdd(out + threadIdx.x % 4, in[0]);", "many threads add to each element"},
        {"scatter", "out[int(in[threadIdx.x])] = 1;", "depends on data"},
        {"relax", "out[threadIdx.x + 1] = out[threadIdx.x];", "also reads other elements"},
        {"walked", "float* p = out; float sum = *p++; out[threadIdx.x] = sum;", "the pointer moves"},
        {"helper", "put(out);", "handed to 'put'"},
        {"cast", "((float2*)out)[threadIdx.x] = {1, 2};", "through a cast"},
        {"chained", "float v = out[threadIdx.x] = 1;", "part of a larger expression"},
        {"peaks",
         "__shared__ float t[32]; t[threadIdx.x] = in[1]; __syncthreads(); if (t[0] > 1) out[threadIdx.x] = 1;",
         "depends on the kernel's own work"},
        {"shuffled", "out[threadIdx.x] = __shfl_xor_sync(~0u, in[threadIdx.x], 1);", "cannot be skipped"},
        {"reader", "", "no kernel writes it"}};
    std::string source = "__device__ void put(float* to) { to[threadIdx.x] = 1; }\n";
    std::string workload = head;
    for (const auto& [name, body, reason] : kernels) {
        source += fmt::format("__global__ void {}(float* out, const float* in) {{ {} }}\n", name, body);
        workload += Case{"b_" + name, "f32", {64}, "grid = [1]\nblock = [32]", "", {}, name}.toml();
    }
    Trial trial(source);
    trial.write("k.toml", workload);
    for (const auto& [name, body, reason] : kernels)
        EXPECT_THAT(trial.answerOf("perforate-output", "b_" + name), HasSubstr(reason));
}

TEST(PerforateOutput, FillsNoPlaneFromOneThatIsStillToBeLaunched) {
    Trial trial(R"(__global__ void k(float* out, const float* in, int start) {
    const int i = start + blockIdx.x * 7 + threadIdx.x;
    out[i] = in[i];
})");
    const auto planes = [](const std::string& name, const std::string& plane) {
        return fmt::format(
            "[buffers.{0}]\ntype = 'f32'\nshape = [6, 5, 7]\noutput = true\n[[steps]]\nrepeat = 6\n"
            "index = 't'\nsteps = [{{kernel = 'k', grid = [5], block = [7], args = ['{0}', 'in', '{1}']}}]\n",
            name, plane);
    };
    trial.write("k.toml", head + planes("out", "35 * t"));
    const Values exact = valuesOf(trial.run({}).outputs.at("out"));
    for (const Perforated& pattern : {Perforated{{6, 5, 7}}, {{6, 5, 7}, "checkerboard", 3, "linear", 1, 2}})
        EXPECT_THAT(valuesOf(trial.run({"perforate-output:out:" + settingsOf(pattern)}).outputs.at("out")),
                    ::testing::Pointwise(::testing::DoubleNear(1e-4), pattern.of(exact)));
    for (const std::string settings : {"fill=linear", "k=3"})
        EXPECT_THAT(trial.refusalOf({"perforate-output:out:" + settings}), HasSubstr("another part of axis 0"));

    Trial backwards(trial.read("k.cu"));
    backwards.write("k.toml", head + planes("out", "35 * (5 - t)"));
    EXPECT_THAT(backwards.answerOf("perforate-output", "out"), HasSubstr("not written yet"));
}

/// The input's shape follows only from the grid, which shrinks, and the first thread of a block has no element.
TEST(PerforateOutput, CombinesWithPerforatedInputsAndLoops) {
    Trial trial(R"(__device__ float fetch(const float* from, int at) { return from[at]; }
__global__ void k(float* out, const float* in) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
    float sum = 0;
    for (int tap = 0; tap < K; ++tap)
        sum += fetch(in, i - 1);
    out[i] = sum;
})");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
params = {n = 128}
timing = {n = 256}
defines = {K = 4}
steps = [{kernel = "k", grid = ["n / 32"], block = [32], args = ["out", "in"]}]
buffers.in = {type = "f32", shape = ["n"], expr = "i * i % 251"}
buffers.out = {type = "f32", shape = [257], output = true}
)");
    Values in(128);
    for (std::size_t i = 0; i < in.size(); ++i)
        in[i] = static_cast<double>(i * i % 251);
    Values expected{0};
    for (const double value : Perforated{{128}, "rows", 3, "linear"}.of(in))
        expected.push_back(4 * value);
    expected = Perforated{{129}, "rows", 4}.of(expected);
    expected.resize(257);
    for (const std::size_t form : {0, 1})
        EXPECT_THAT(valuesOf(outputsOf(trial.explorer(),
                                       {"perforate-output:out:k=4", "perforate-input:in:k=3:fill=linear",
                                        "perforate-loop:loop@5"},
                                       form)
                                 .at("out")),
                    ::testing::Pointwise(::testing::DoubleNear(1e-3), expected));
}

constexpr const char* program = R"(#include <stdio.h>
template <class T> static __global__ void smooth(T* next, const T* now, int rows, int columns) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= columns || y >= rows)
        return;
    T sum = 0;
    for (int tap = 0; tap < 2; ++tap)
        sum += now[(y + tap) % rows * columns + (x + tap) % columns];
    next[y * columns + x] = sum / 2;
}

int main() {
    const int rows = 11, columns = 37;
    float values[rows * columns], *now, *next;
    for (int i = 0; i < rows * columns; ++i) values[i] = i * 37 % 101;
    cudaMalloc(&now, sizeof values);
    cudaMalloc(&next, sizeof values);
    cudaMemcpy(now, values, sizeof values, cudaMemcpyHostToDevice);
    for (int step = 0; step < 3; ++step) {
        smooth<float><<<dim3(3, 3), dim3(16, 4)>>>(next, now, rows, columns);
        float* old = now; now = next; next = old;
    }
    cudaMemcpy(values, now, sizeof values, cudaMemcpyDeviceToHost);
    for (float value : values) printf("%.9g\n", value);
}
)";

/// Its sides are equal, so only the kernel's index tells which parameter is which.
constexpr const char* steps = R"(format = 1
source = "k.cu"
[params]
n = 32
[timing]
n = 96
[buffers.now]
type = "f32"
shape = ["n", "n"]
expr = "i * 37 % 101"
output = true
[buffers.next]
type = "f32"
shape = ["n", "n"]
[[steps]]
repeat = 3
[[steps.steps]]
kernel = "smooth<float>"
grid = ["n / 16", "n / 4"]
block = [16, 4]
args = ["next", "now", "n", "n"]
[[steps.steps]]
swap = ["now", "next"]
)";

Values smoothed(const Perforated& pattern) {
    const long rows = pattern.shape[0];
    const long columns = pattern.shape[1];
    Values now;
    for (long i = 0; i < rows * columns; ++i)
        now.push_back(static_cast<double>(i * 37 % 101));
    for (int step = 0; step < 3; ++step) {
        Values next;
        for (long i = 0; i < rows * columns; ++i)
            next.push_back((now[i] + now[(i / columns + 1) % rows * columns + (i + 1) % columns]) / 2);
        now = pattern.of(next);
    }
    return now;
}

/// What a patched program needs beyond `fake_runtime.cuh`.
constexpr const char* standIns = R"(
#include <algorithm>
#define __shared__ static
using std::min, std::max;
typedef dim3 uint3;
dim3 make_uint3(unsigned, unsigned, unsigned);
double __dmul_rn(double, double);
unsigned __ballot_sync(unsigned, bool), __popc(unsigned);
void __syncthreads();
)";

TEST(PerforateOutput, RepeatsWithSwapsCombinesAndGivesAProgramForOtherSizes) {
    using ::testing::DoubleNear, ::testing::Pointwise;
    Trial trial(program);
    trial.write("k.toml", steps);
    const std::string choice = "perforate-output:now:k=3:fill=linear";
    const Variant variant = trial.run({choice});
    const Values expected = smoothed({{32, 32}, "rows", 3, "linear"});
    EXPECT_THAT(valuesOf(variant.outputs.at("now")), Pointwise(DoubleNear(1e-4), expected));
    // 32 of 96 rows, in blocks of 4; then the old grid.
    const auto& launches = variant.performance->launches;
    ASSERT_EQ(launches.size(), 2U);
    EXPECT_EQ(launches[0].shape.grid.y, 8U);
    EXPECT_EQ(launches[1].shape.kernel, "smooth_fill<float>");
    EXPECT_EQ(launches[1].shape.grid.y, 24U);

    EXPECT_THAT(
        valuesOf(outputsOf(trial.explorer(), {choice, "precision:sum", "register-cap:smooth:max=32"}, 0).at("now")),
        Pointwise(DoubleNear(0.2), expected));
    EXPECT_THAT(trial.refusalOf({choice, "perforate-output:next:scheme=columns"}), HasSubstr("conflicts with"));

    const ExportedPatch patch = must(trial.explorer().exportPatch(must(parsePlan(std::vector{choice}))));
    EXPECT_THAT(patch.findings, Contains(HasSubstr("the shape [rows, columns].")));
    EXPECT_THAT(patch.findings, Contains(HasSubstr("same outputs, bit for bit")));
    trial.write("k.patch", patch.text);
    succeed({"git", "apply", "k.patch"}, trial.folder());
    trial.write("cpu.cpp", standIns + std::regex_replace(trial.read("k.cu"), std::regex(R"((\w+<\w+>)<<<(.*)>>>)"),
                                                         "fake_launch($1, $2)"));
    succeed(
        {"g++", "-std=c++17", "-w", "-include", sourcePath("tests/technique/fake_runtime.cuh"), "cpu.cpp", "-o", "cpu"},
        trial.folder());
    std::istringstream printed(succeed({trial.folder() / "cpu"}, trial.folder()).output);
    EXPECT_THAT(Values(std::istream_iterator<double>(printed), {}),
                Pointwise(DoubleNear(1e-4), smoothed({{11, 37}, "rows", 3, "linear"})));
}

} // namespace
} // namespace leeway::testing
