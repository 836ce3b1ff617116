// The expected patterns follow from the definitions in docs/perforation.md, kernel by kernel.

#include "core/explore/buffer_study.h"
#include "tests/trial.h"

#include <fmt/core.h>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

const char* const kernels = R"(#define ID (blockIdx.x * blockDim.x + threadIdx.x)
#define KERNEL(name) __global__ void name(float* out, const float* in, const int* index, int n)
struct View { const float* data; int pitch; };
__constant__ float taps[3];
__device__ int clamped(int at, int n) { if (at < 0) return 0; return at < n ? at : n - 1; }
__device__ void fetch(const float* row, int x, float& sum) { sum += __ldg(row + x); }

KERNEL(copy) { out[ID] = in[ID]; }
KERNEL(gridStride) { for (int i = ID; i < n * n; i += gridDim.x * blockDim.x) out[i] += in[i]; }
KERNEL(reverse) { out[ID] = *(in + 255 - ID); }
KERNEL(stencil) {
    float sum = 0;
    for (int d = -1; d <= 1; d++)
        fetch(in, clamped(ID + d, 256), sum), sum *= taps[d + 1];
    out[ID] = sum;
}
KERNEL(tiled) {
    __shared__ float tile[66];
    for (int i = threadIdx.x; i < 66; i += 64)
        tile[i] = in[blockIdx.x * 64 + i];
    __syncthreads();
    out[ID] = tile[threadIdx.x] + tile[threadIdx.x + 2];
}
KERNEL(pool) { const float* p = in + 4 * ID; float sum = 0; while (p != in + 4 * ID + 4) sum += *p++; out[ID] = sum; }
KERNEL(spread) { for (int i = 0; i < 8; i++) out[8 * ID + i] = in[ID] * i; }
KERNEL(twoRows) { float sum = 0; for (int k = 0; k < n; k++) sum += in[ID / 16 * n + k] * in[ID % 16 * n + k]; out[ID] = sum; }
KERNEL(everything) { float sum = 0; for (int k = 0; k < n * n; k++) sum += in[k]; out[ID] = sum; }
KERNEL(everythingInTiles) {
    __shared__ float tile[64];
    float sum = 0;
    for (int k = 0; k < 256; k += 64) {
        tile[threadIdx.x] = in[k + threadIdx.x];
        __syncthreads();
        for (int i = 0; i < 64; i++) sum += tile[i];
        __syncthreads();
    }
    out[ID] = sum;
}
KERNEL(histogram) { atomicAdd(&out[index[ID]], in[ID]); }
KERNEL(flag) { if (in[ID] > 0) out[0] = 1; }
KERNEL(chosen) { switch (n) { case 1: out[0] = 1; break; default: out[ID] = in[ID] + in[ID + 1]; } }
KERNEL(gather) { out[ID] = in[index[ID]]; }
KERNEL(rarely) { out[ID] = in[ID] < 0 ? in[ID + 1] : in[ID]; }
__global__ void viewed(float* out, View view) { out[ID] = view.data[ID] - view.data[ID + view.pitch]; }
)";

TEST(AccessPatterns, AreFoundInTheSourceAndInATraceOrTheDoubtIsTold) {
    // What each kernel does to `in`, and to `out`.
    const std::vector<std::array<std::string, 3>> expected{
        {"copy", "element", "element"},         {"gridStride", "element", "element"},
        {"reverse", "element", "element"},      {"stencil", "neighbourhood", "element"},
        {"tiled", "neighbourhood", "element"},  {"pool", "chunk", "element"},
        {"spread", "element", "chunk"},         {"twoRows", "chunk", "element"},
        {"everything", "full", "element"},      {"everythingInTiles", "full", "element"},
        {"histogram", "element", "shared"},     {"flag", "element", "shared"},
        {"chosen", "neighbourhood", "element"}, {"viewed", "neighbourhood", "element"},
        {"gather", "element", "element"},       {"rarely", "element?", "element"}};
    std::string workload = R"(format = 1
source = "k.cu"
[buffers]
out = {type = "f32", shape = [4096], output = true}
in = {type = "f32", shape = [4096], fill = 1}
spare = {type = "f32", shape = [4096], fill = 2}
index = {type = "i32", shape = [256], expr = "i * 37 % 256"}
weights = {type = "f32", values = [1, 2, 1], symbol = "taps"}
[[steps]]
swap = ["in", "spare"]
)";
    for (const auto& [kernel, in, out] : expected)
        workload += fmt::format("[[steps]]\nkernel = '{}'\ngrid = [4]\nblock = [64]\nargs = ['out', {}]\n", kernel,
                                kernel == "viewed" ? "{data = 'in', pitch = 64}" : "'in', 'index', 64");
    Trial trial(kernels);
    trial.write("k.toml", workload);
    const BufferStudy study = must(studyBuffers(trial.explorer(), {}, Seconds{300}));
    const auto accessesOf = [&](const std::string& kernel, const std::string& buffer) {
        std::vector<BufferAccess> found = accessesTo(buffer, study.accesses);
        std::erase_if(found, [&](const BufferAccess& access) { return access.kernel != kernel; });
        return found;
    };

    for (const auto& [kernel, in, out] : expected) {
        EXPECT_EQ(summaryOf(accessesOf(kernel, "in")), in) << kernel;
        EXPECT_EQ(summaryOf(accessesOf(kernel, "out")), out) << kernel;
    }
    EXPECT_EQ(summaryOf(accessesOf("stencil", "weights")), "full");
    for (const BufferAccess& access : study.accesses) {
        const bool isInDoubt = access.buffer == "in" && (access.kernel == "gather" || access.kernel == "rarely");
        EXPECT_EQ(access.fromSource == access.traced, !isInDoubt) << access.buffer << ": " << describe(access);
    }
    EXPECT_THAT(describe(accessesOf("gather", "in").at(0)),
                HasSubstr("the source cannot tell, because the index at k.cu:42 depends on data"));
    EXPECT_THAT(describe(accessesOf("rarely", "in").at(0)), HasSubstr("the source disagrees, and gives neighbourhood"));
}

} // namespace
} // namespace leeway::testing
