#pragma once

#include "core/support/files.h"

#include <stdexcept>

namespace leeway::testing {

/// Writes a kernel that sums 16 values in each thread, and gives its workload.
inline std::filesystem::path writeSmallWorkload(const std::filesystem::path& folder) {
    const Result<void> source = writeFile(folder / "sums.cu", R"(__global__ void sums(float* y, const float* x, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 16; ++k)
        sum += x[k * n + i];
    y[i] = sum;
})");
    const Result<void> workload = writeFile(folder / "sums.toml", R"(format = 1
source = "sums.cu"
params = { n = 256 }
buffers.x = { type = "f32", shape = [16, "n"], uniform = [1, 2] }
buffers.y = { type = "f32", shape = ["n"], output = true }
steps = [{ kernel = "sums", grid = ["n / 64"], block = [64], args = ["y", "x", "n"] }]
)");
    if (!source || !workload)
        throw std::runtime_error("cannot write the workload");
    return folder / "sums.toml";
}

} // namespace leeway::testing
