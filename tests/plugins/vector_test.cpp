#include "tests/trial.h"

#include <fmt/ranges.h>

#include <regex>

namespace leeway::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* preamble = R"(#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
)";

struct Launch {
    int width = 0;
    int pitch = 0;
    int offset = 0;
};

/// Whole groups, a tail, rows that are not aligned, and pointers that are not.
constexpr std::array launches{Launch{48, 48, 0}, Launch{43, 48, 0}, Launch{41, 43, 0}, Launch{44, 44, 1}};
constexpr int height = 6;
constexpr int region = 512;

/// Launches each kernel of a source in each of those ways, into a region of `out` of its own.
class Kernels : public Trial {
public:
    Kernels(const std::string& source, const std::string& input, const std::string& type = "f32") : Trial("") {
        write("k.cu", preamble + std::regex_replace(source, std::regex(R"(KERNEL\((\w+)\))"),
                                                    "__global__ void $1(const float* in, const int* counts, "
                                                    "float* out, int w, int h, int pitch)"));
        if (type == "f64")
            write("k.cu", std::regex_replace(read("k.cu"), std::regex("float"), "double"));
        std::string steps;
        const std::regex kernel(R"(KERNEL\((\w+)\))");
        for (std::sregex_iterator match(source.begin(), source.end(), kernel), end; match != end; ++match) {
            for (const auto& [width, pitch, offset] : launches) {
                steps += fmt::format("[[steps]]\nkernel = '{}'\ngrid = [3, 2]\nblock = [16, 4]\n"
                                     "args = [{{'$buffer' = 'in', offset = {}}}, 'counts', "
                                     "{{'$buffer' = 'out', offset = {}}}, {}, {}, {}]\n",
                                     match->str(1), offset, names.size() * region + 2 * offset, width, height, pitch);
                names.push_back(match->str(1));
            }
        }
        write("k.toml", fmt::format("format = 1\nsource = 'k.cu'\n"
                                    "buffers.in = {{type = '{0}', shape = [{1}], expr = '{2}'}}\n"
                                    "buffers.counts = {{type = 'i32', shape = [{1}], expr = 'i * 5 % 7 % 4'}}\n"
                                    "buffers.out = {{type = '{0}', shape = [{3}], fill = 1, output = true}}\n{4}",
                                    type, region, input, names.size() * region, steps));
    }

    std::vector<std::string> names; ///< Of the kernel that writes each region.
};

constexpr const char* suitable = R"(
#define AT(x, y) in[(y) * pitch + (x)]
#define TWICE(v) ((v) + (v))
#define WITHIN(v, low, high) ((v) >= (low) && (v) <= (high))
#define HALO 1
__device__ int clamp(int v, int most) { return min(max(v, 0), most); }
__device__ float limited(float v, const float* most) { return v > *most ? *most : v; }
__device__ void put(float* to, float v) { *to += v; }

KERNEL(inPlace) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < w && Y == 0) out[i] += 2 * in[i] - out[i] * in[i];
}
KERNEL(gridStride) {
    if (Y > 0) return;
    for (size_t i = X; i < w * h; i += gridDim.x * blockDim.x) {
        if (counts[i] == 2) continue;
        out[i] = -__ldg(in + i) * counts[i];
    }
}
KERNEL(clamped) {
    const int x = X, y = Y;
    if (x >= w || y >= h)
        return;
    // The centre counts four times.
    float sum = AT(clamp(x - 1, w - 1), y) + AT(min(x + 1, w - 1), y) + AT(x, max(y - 1, 0));
    sum -= TWICE(TWICE(AT(x, y)));
    out[y * pitch + x] = sum;
}
KERNEL(interior) {
    int x, y;
    float left, right;
    x = X; y = Y;
    left = 2; right = -3;
    if (WITHIN(x, 2, w - 4) && y > 0 && y < h) {
        const float* row = in + y * pitch;
        out[y * pitch + x] = left * row[x - 2] + row[x - HALO] + row[x] + right * row[x + 1] + row[x + 3] - row[x - pitch];
    } else if (x < w && y < h) {
        out[y * pitch + x] = x % 5;
    }
}
KERNEL(tiled) {
    __shared__ float tile[4][16 + 2 * HALO], doubled[4][16];
    __shared__ int marks[64];
    const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 4 + ty;
    bool inside = x < w && y < h;
    tile[ty][tx + HALO] = inside ? in[y * pitch + x] : 0;
    marks[ty * blockDim.x + tx] = tx;
    if (tx < HALO) tile[ty][0] = tile[ty][0] * 0 + 1, tile[ty][17] = 2;
    __syncthreads();
    for (int pass = 0; pass < 3; pass++) {
        doubled[ty][tx] = tile[ty][tx] - tile[ty][tx + 2];
        __syncthreads();
        if (pass == 1) break;
        if (inside) tile[ty][tx + 1] = doubled[ty][15 - tx];
        __syncthreads();
    }
    if (inside) out[y * pitch + x] = doubled[ty][tx] + marks[63 - tx] + doubled[0][0];
}
KERNEL(branches) {
    unsigned i = X - 1;
    if (i >= w || Y != 1) return;
    in += i;
    float v = *in;
    int k = 3;
    if (v > 5) { out[i] = k; return; }
    k = 4;
    if (v < 2) v = 7; else v++;
    const bool far = i + 9 < w && in[9] * 2 > v;
    out[i] = (far ? v * in[9] : fabsf(v - 9) / 2) + k;
}
KERNEL(loops) {
    const int x = X, y = Y;
    const float weights[3] = {1, -2, 3};
    int k;
    if (x < w - 2 && y < h) {
        float sum = 0, kept[3];
#pragma unroll
        for (k = 0; k < 3; ++k) {
            kept[k] = in[y * pitch + x + k];
            sum += weights[k] * kept[k];
        }
        int left = counts[x];
        while (left > 0) sum += kept[0], left--;
        for (int j = 0; j < counts[x]; j++) sum -= j;
        out[y * pitch + x] = limited(sum, in + 2);
        put(out + y * pitch + x, kept[2]);
    }
}
KERNEL(unguarded) { out[Y * 48 + X] = in[Y * 48 + X] + in[47 - X] + threadIdx.x + blockDim.x; }
)";

// Small whole numbers make every sum and product exact, so the original kernels say what must come out.
TEST(Vector, KeepsTheMeaningOfKernelsAtEverySizeAndAlignment) {
    Kernels kernels(suitable, "i * 37 % 101 % 8");
    const std::vector<float> expected = kernels.outputOf({});
    for (const std::vector<std::string>& plan :
         std::initializer_list<std::vector<std::string>>{{"storage:in,out:to=f16:vector=2"},
                                                         {"storage:in:to=bf16:vector=4", "storage:counts:to=i8"},
                                                         {"storage:in:to=e4m3:vector=2", "storage:out:to=f16"}}) {
        EXPECT_THAT(kernels.run(plan).remarks, Not(Contains(HasSubstr("keeps one element"))));
        const std::vector<float> packed = kernels.outputOf(plan);
        for (std::size_t i = 0; i < expected.size(); ++i)
            ASSERT_EQ(packed[i], expected[i]) << plan.front() << ": " << kernels.names[i / region] << ", launch "
                                              << i / region % launches.size() << ", element " << i % region;
    }
}

constexpr const char* stencil = R"(
KERNEL(stencil) {
    const int x = X, y = Y;
    if (x < 1 || x >= w - 1 || y >= h) return;
    const float centre = in[y * pitch + x];
    const float flow = in[y * pitch + x - 1] + in[y * pitch + x + 1] - 2.1f * centre;
    out[y * pitch + x] = centre * flow * 0.3f + centre / 3;
})";

/// `round` is that of the arithmetic, and `declared` that of the division. Products of floats are exact in a double.
void expectStencil(const Variant& variant, float (*round)(double), double (*declared)(double)) {
    const Array& out = variant.outputs.at("out");
    for (std::size_t launch = 0; launch < launches.size(); ++launch) {
        const auto [width, pitch, offset] = launches[launch];
        const auto in = [&](int i) -> double { return round(declared(((i + offset) * 37 % 101 + 1) / 7.0)); };
        for (int i = 0; i < height * pitch; ++i) {
            const double flow = round(round(in(i - 1) + in(i + 1)) - round(2.1F) * in(i));
            const double result = round(round(in(i)*flow) * double{round(0.3F)} + round(declared(in(i) / 3)));
            ASSERT_EQ(out.at(launch * region + 2 * offset + i), i % pitch < 1 || i % pitch >= width - 1 ? 1 : result)
                << toString(variant.plan.front()) << ", launch " << launch << ", element " << i;
        }
    }
}

TEST(Vector, RoundsAsACpuDoesOnEveryPath) {
    const auto single = [](double value) -> double { return static_cast<float>(value); };
    Kernels floats(stencil, "(i * 37 % 101 + 1) / 7");
    expectStencil(floats.run({"storage:in,out:to=f16:vector=4"}), toF16, single);
    // Two choices share one body.
    expectStencil(floats.run({"storage:in:to=bf16:vector=2", "storage:out:to=bf16:vector=2"}), toBf16, single);
    // Older cards lack some or all of the instructions for bf16.
    for (const char* card : {"t4", "a100-sxm4-80gb"}) {
        Explorer explorer = must(Explorer::open(floats.workload(), {}, emulatorEnvironment(card)));
        expectStencil(must(explorer.evaluate(must(parsePlan({{"storage:in,out:to=bf16:vector=2"}})))), toBf16, single);
    }
    Kernels doubles(stencil, "(i * 37 % 101 + 1) / 7", "f64");
    expectStencil(doubles.run({"storage:in,out:to=f16:vector=2"}), toF16, [](double value) { return value; });
}

TEST(Vector, HalvesAStreamingKernelsSectorsAndCutsItsInstructions) {
    Trial trial(R"(__global__ void add(const float* a, const float* b, float* c, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) c[i] = a[i] + b[i];
    })");
    trial.write("k.toml", R"(format = 1
source = "k.cu"
buffers.a = {type = "f32", shape = [4096], uniform = [0, 1]}
buffers.b = {type = "f32", shape = [4096], uniform = [0, 1]}
buffers.c = {type = "f32", shape = [4096], output = true}
steps = [{kernel = "add", grid = [16], block = [256], args = ["a", "b", "c", 4096]}])");
    const Counters baseline = *trial.run({}).figures.counters;
    const Counters single = *trial.run({"storage:a,b,c:to=f16"}).figures.counters;
    const Counters packed = *trial.run({"storage:a,b,c:to=f16:vector=2"}).figures.counters;
    EXPECT_EQ(baseline.globalSectors(), 3 * 4096 * 4 / 32);
    EXPECT_EQ(packed.globalSectors(), baseline.globalSectors() / 2);
    EXPECT_LE(packed.warpInstructions, 0.65 * baseline.warpInstructions);
    EXPECT_LE(packed.warpInstructions, 0.65 * single.warpInstructions);
}

// Every quotient here is exact.
TEST(Vector, TakesFastMathAlong) {
    Trial trial(R"(__global__ void k(const float* in, float* out, int n) {
    const int i = threadIdx.x;
    float v = in[i] * in[i], w = 64 / v;
    w /= in[i]; // a cube
    v /= n - 9.5f;
    out[i] = w/in[i] + 8 / (2 * in[i]) * 3 - v / (n - 2) + sqrtf(4 / (1 / (in[i] * in[i])));
})");
    trial.write("k.toml", std::regex_replace(trial.read("k.toml"), std::regex("expr = .*"), "expr = '2 ^ (i % 3)'"));
    const Variant variant = trial.run({"storage:in,out:vector=2", "fast-math:k"});
    EXPECT_EQ(variant.figures.error, 0) << variant.patch;
    EXPECT_THAT(variant.patch, HasSubstr("); // a cube\n+"));
    EXPECT_THAT(variant.ptx.text(), HasSubstr("div.approx"));
    EXPECT_THAT(variant.ptx.text(), Not(::testing::ContainsRegex("(div|rcp|sqrt)\\.rn")));
}

constexpr const char* unsuitable = R"(__device__ int position() { return X; }
KERNEL(fine) { out[X] = in[X]; }
KERNEL(shuffles) { out[X] = __shfl_xor_sync(~0u, in[X], 1); }
KERNEL(helped) { out[position()] = in[position()]; }
KERNEL(strided) { out[2 * X] = in[3 * X]; }
KERNEL(leaves) { if (X >= w) return; out[X] = in[X]; __syncthreads(); }
KERNEL(breaks) { for (int k = 0; k < 3; k++) { if (in[X + k] > 2) break; out[X] = k; } }
KERNEL(nested) { int k = X; out[X] = in[k++]; }
KERNEL(refers) { float& cell = out[X]; cell = in[X]; }
KERNEL(hidden) {
#if 0
    return;
#endif
    out[X] = in[X];
}
KERNEL(switches) { switch (w % 2) { case 0: out[X] = in[X]; } })";

TEST(Vector, SaysWhyAKernelDoesNotSuit) {
    Kernels kernels(unsuitable, "i % 8");
    const std::vector<std::string> remarks = kernels.run({"storage:in:vector=2"}).remarks;
    for (const auto& [kernel, reason] : std::initializer_list<std::pair<std::string, std::string>>{
             {"shuffles", "threads work together through __shfl_xor_sync (line 5)"},
             {"helped", "a helper reads blockDim.x (line 3)"},
             {"strided", "neighbouring threads do not reach neighbouring elements of a buffer (line 7)"},
             {"leaves", "a barrier is reached under a condition that differs between neighbouring threads (line 8)"},
             {"breaks", "neighbouring threads may part ways at this break (line 9)"},
             {"nested", "it has an assignment or a comma inside an expression (line 10)"},
             {"refers", "'cell' is declared in a way that cannot be repeated for each element (line 11)"},
             {"switches", "it has a switch around work that differs between neighbouring threads (line 18)"},
             {"hidden", "its body has a preprocessor line (line 13)"}})
        EXPECT_THAT(remarks,
                    Contains(HasSubstr(fmt::format("'{}' keeps one element for each thread: {}", kernel, reason))));

    Trial odd("__global__ void k(const float* in, float* out, int n) { out[threadIdx.x] = in[threadIdx.x]; }");
    odd.write("k.toml", std::regex_replace(odd.read("k.toml"), std::regex(R"(\[32\])"), "[30]"));
    EXPECT_THAT(odd.refusalOf({"storage:in:vector=4"}),
                HasSubstr("vector=4 does not suit 'k': its blocks are 30 threads wide, which is no multiple of 4"));
    EXPECT_EQ(odd.outputOf({"storage:in:vector=2"})[29], toF16(Trial::input(29)));
}

} // namespace
} // namespace leeway::testing
