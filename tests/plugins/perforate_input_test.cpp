#include "tests/perforated.h"
#include "tests/trial.h"

#include <fmt/core.h>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

// Each kernel shows every value that it was given: as a copy, or as the sum over a window with weights that differ.
const char* const kernels = R"(#define X int(blockIdx.x * blockDim.x + threadIdx.x)
#define Y int(blockIdx.y * blockDim.y + threadIdx.y)
struct Size { int height, width; };
__host__ __device__ float fetch(const float* row, int x) { return row[x]; }

__global__ void helped(float* out, const float* grey, const float* other, Size size) {
    if (X < size.width && Y < size.height)
        out[Y * size.width + X] = fetch(grey + Y * size.width, X) + fetch(other, X);
}
__global__ void clamped(float* out, const float* grey, int height, int width) {
    __shared__ float tile[6][18];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 6 * 18; i += 64) {
        const int y = min(max(int(blockIdx.y) * 4 + i / 18 - 1, 0), height - 1);
        const int x = min(max(int(blockIdx.x) * 16 + i % 18 - 1, 0), width - 1);
        tile[i / 18][i % 18] = grey[y * width + x];
    }
    __syncthreads();
    if (X < width && Y < height)
        out[Y * width + X] = tile[threadIdx.y][threadIdx.x] + 2 * tile[threadIdx.y + 2][threadIdx.x + 2];
}
__global__ void padded(unsigned char* out, const unsigned char* rgb, int width, int height) {
    __shared__ int tile[4 * 16 * 3];
    const int cell = (threadIdx.y * 16 + threadIdx.x) * 3;
    for (int c = 0; c < 3; c++)
        tile[cell + c] = X < width && Y < height ? __ldg(rgb + (Y * width + X) * 3 + c) : 0;
    __syncthreads();
    for (int c = 0; c < 3 && X < width && Y < height; c++)
        out[(Y * width + X) * 3 + c] = tile[cell + c];
}
__global__ void vectors(double2* out, const double2* line, int pairs) {
    for (int i = threadIdx.x; i < pairs; i += 32)
        out[i] = line[i];
}
__global__ void planes(float* out, const float* planar, int n) {
    for (int plane = 0; plane < 2; plane++)
        if (X < n + 2 && Y < n)
            out[(plane * n + Y) * (n + 2) + X] = planar[(plane * n + Y) * (n + 2) + X];
}
)";

const char* const workload = R"(format = 1
source = "k.cu"
steps = [{kernel = "helped", grid = [3, 3], block = [16, 4], args = ["helped", "grey", "other", {height = 11, width = 37}]},
         {kernel = "clamped", grid = [3, 3], block = [16, 4], args = ["clamped", "grey", 11, 37]},
         {kernel = "padded", grid = [2, 3], block = [16, 4], args = ["padded", "rgb", 21, 10]},
         {kernel = "vectors", grid = [1], block = [32], args = ["vectors", "line", 49]},
         {kernel = "planes", grid = [1, 3], block = [16, 4], args = ["planes", "planar", 9]}]
[buffers]
grey = {type = "f32", shape = [11, 37], expr = "i * i % 251"}
rgb = {type = "u8", shape = [10, 21, 3], expr = "i * i % 251"}
line = {type = "f64", shape = [98], expr = "i * i % 251"}
planar = {type = "f32", shape = [2, 9, 11], expr = "i * i % 251"}
other = {type = "f32", shape = [37], expr = "1000 * i"}
helped = {type = "f32", shape = [11, 37], output = true}
clamped = {type = "f32", shape = [11, 37], output = true}
padded = {type = "u8", shape = [10, 21, 3], output = true}
vectors = {type = "f64", shape = [98], output = true}
planes = {type = "f32", shape = [2, 9, 11], output = true}
)";

std::vector<double> rebuilt(Perforated pattern, const Perforated::Index& shape, int yAxis, int xAxis) {
    pattern.shape = shape;
    pattern.yAxis = yAxis;
    pattern.xAxis = xAxis;
    pattern.keep = [=](const Perforated::Index& at) { return (at[yAxis] + 2 * (xAxis < 0 ? 0 : at[xAxis])) % 5 != 1; };
    long count = 1;
    for (const long extent : shape)
        count *= extent;
    std::vector<double> exact(count);
    for (long i = 0; i < count; ++i)
        exact[i] = static_cast<double>(i * i % 251);
    return pattern.of(exact);
}

std::map<std::string, std::vector<double>> outputsFor(const Perforated& pattern) {
    Perforated whole = pattern;
    whole.isWhole = true;
    std::map<std::string, std::vector<double>> outputs{{"padded", rebuilt(whole, {10, 21, 3}, 0, 1)},
                                                       {"vectors", rebuilt(pattern, {98}, 0, -1)},
                                                       {"planes", rebuilt(pattern, {2, 9, 11}, 1, 2)}};
    const std::vector<double> grey = rebuilt(pattern, {11, 37}, 0, 1);
    const auto at = [&](int y, int x) { return grey[std::clamp(y, 0, 10) * 37 + std::clamp(x, 0, 36)]; };
    for (int y = 0; y < 11; ++y) {
        for (int x = 0; x < 37; ++x) {
            outputs["helped"].push_back(at(y, x) + 1000 * x);
            outputs["clamped"].push_back(at(y - 1, x - 1) + 2 * at(y + 1, x + 1));
        }
    }
    return outputs;
}

std::vector<std::string> planFor(const Perforated& pattern, const std::string& more = {}) {
    const auto choice = [&](const char* buffers, const char* axes, const char* sum) {
        const std::string which =
            pattern.scheme == "custom" ? fmt::format("keep=({}) % 5 != 1", sum) : fmt::format("k={}", pattern.k);
        return fmt::format("perforate-input:{}:scheme={}:{}:axes={}:fill={}{}", buffers, pattern.scheme, which, axes,
                           pattern.fill, more);
    };
    return {choice("grey,rgb", "(0,1)", "i0 + 2 * i1"), choice("line", "(0)", "i0"),
            choice("planar", "(1,2)", "i1 + 2 * i2")};
}

void expectAsDefined(const Variant& variant, const Perforated& pattern) {
    for (const auto& [name, values] : outputsFor(pattern))
        for (std::size_t at = 0; at < values.size(); ++at)
            ASSERT_NEAR(variant.outputs.at(name).at(at), values[at], 1e-4 + 2e-7 * values[at])
                << planFor(pattern).front() << ", " << name << ' ' << at;
}

class PerforateInput : public ::testing::Test {
protected:
    PerforateInput() { trial.write("k.toml", workload); }
    Trial trial{kernels};
};

TEST_F(PerforateInput, EverySchemeAndFillEqualsItsDefinition) {
    for (const char* scheme : {"rows", "columns", "checkerboard", "skip", "custom"}) {
        for (const auto& [fill, k] : {std::pair("nearest", 4), {"linear", 3}, {"stencil", 2}}) {
            const Perforated pattern{.scheme = scheme, .k = k, .fill = fill};
            const Variant variant = trial.run(planFor(pattern));
            expectAsDefined(variant, pattern);
            for (const char* buffer : {"grey", "rgb"})
                EXPECT_THAT(variant.remarks,
                            Contains(fmt::format("'{}' is rebuilt in the shared array 'tile'.", buffer)));
        }
    }
    const Perforated bare{.scheme = "skip", .k = 7, .fill = "none"};
    expectAsDefined(trial.run(planFor(bare)), bare);
}

TEST_F(PerforateInput, TilesSaveLoadsAndThePatchCombinesAndExports) {
    const Perforated pattern{.fill = "linear"};
    const Variant tiled = trial.run(planFor(pattern));
    const Variant atLoads = trial.run(planFor(pattern, ":rebuild=load"));
    expectAsDefined(atLoads, pattern);
    EXPECT_THAT(atLoads.patch, Not(HasSubstr(".rebuild();")));
    EXPECT_LT(tiled.figures.counters->globalLoadSectors, atLoads.figures.counters->globalLoadSectors);
    EXPECT_THAT(tiled.remarks,
                Contains("In 'planes' the patch takes the shape of 'planar' to be [2, int(n), int(n + 2)]."));

    // The inputs and their means are exact in 16 bits.
    std::vector<std::string> plan = planFor(pattern);
    plan.insert(plan.end(),
                {"storage:line", "storage:planar", "precision:clamped.tile", "swizzle:padded.tile:hash=xor"});
    expectAsDefined(trial.run(plan), pattern);

    const ExportedPatch patch = must(trial.explorer().exportPatch(must(parsePlan(planFor({.scheme = "custom"})))));
    EXPECT_THAT(patch.findings, Contains(HasSubstr("bit for bit")));
    EXPECT_THAT(trial.refusalOf({"perforate-input:line:axes=(1,2)"}), HasSubstr("'line': 'axes' names axis 2"));
}

TEST(PerforateInputOffers, FollowTheShapeAtBothSizesOrSayWhyNot) {
    Trial trial(
        R"(__global__ void k(float* out, const float* sized, const float* hidden, const float* part, const float* weights) {
    __shared__ float tile[32];
    const int i = blockIdx.x * 32 + threadIdx.x;
    if (i >= N) return;
    tile[threadIdx.x] = sized[i];
    __syncthreads();
    out[i] = tile[threadIdx.x] + hidden[i] + part[i] * weights[2];
})");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
params = {n = 50}
timing = {n = 5000}
defines = {N = "n"}
steps = [{kernel = "k", grid = ['ceil(n / 32)'], block = [32], args = ["out", "sized", "hidden", {"$buffer" = "part", offset = 1}, "weights"]}]
[buffers]
out = {type = "f32", shape = ["n"], output = true}
sized = {type = "f32", shape = ["n"], expr = "i"}
hidden = {type = "f32", shape = ["n * 1.5"]}
part = {type = "f32", shape = ["n + 1"]}
weights = {type = "f32", shape = [3]}
)");
    for (const auto& [buffer, reason] : {std::pair("out", "no kernel has a plain read"),
                                         {"hidden", "the length of its axis 0 does not follow from what 'k' is given"},
                                         {"part", "'k' is given only a part of it"},
                                         {"weights", "its pattern is full"}})
        EXPECT_THAT(trial.answerOf("perforate-input", buffer), HasSubstr(reason));
    // Threads that have returned could not help to rebuild the tile.
    const Variant variant = trial.run({"perforate-input:sized:fill=linear"});
    EXPECT_THAT(variant.remarks, ::testing::ElementsAre("In 'k' the patch takes the shape of 'sized' to be [int(N)]."));
    for (std::size_t at = 0; at < 50; ++at)
        EXPECT_EQ(variant.outputs.at("out").at(at), std::min<std::size_t>(at, 48));
}

} // namespace
} // namespace leeway::testing
