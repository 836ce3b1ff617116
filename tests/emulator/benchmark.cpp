// How long the emulator takes for typical kernels, with and without counters and AVX2, beside plain CPU code.

#include "gpu-backends/emulator/emulator.h"
#include "tests/emulator/jobs.h"

#include <benchmark/benchmark.h>

#include <algorithm>

namespace leeway::testing {
namespace {

constexpr const char* source = R"(
extern "C" __global__ void blur(float* out, const float* in, const float* weights, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0;
    for (int j = -2; j <= 2; j++)
        for (int i = -2; i <= 2; i++)
            sum += weights[j * 5 + i + 12] * in[min(max(y + j, 0), height - 1) * width + min(max(x + i, 0), width - 1)];
    out[y * width + x] = sum;
}
extern "C" __global__ void product(float* c, const float* a, const float* b, int n) {
    __shared__ float left[16][16], right[16][16];
    const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
    float sum = 0;
    for (int base = 0; base < n; base += 16) {
        left[ty][tx] = a[y * n + base + tx];
        right[ty][tx] = b[(base + ty) * n + x];
        __syncthreads();
        for (int i = 0; i < 16; i++) sum += left[ty][i] * right[i][tx];
        __syncthreads();
    }
    c[y * n + x] = sum;
}
extern "C" __global__ void bodies(float* out, const float4* in, int n) {
    const float4 own = in[blockIdx.x * blockDim.x + threadIdx.x];
    float sum = 0;
    for (int i = 0; i < n; i++) {
        const float4 other = in[i];
        const float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        const float squared = dx * dx + dy * dy + dz * dz + 0.01f;
        sum += other.w * rsqrtf(squared) * expf(-squared);
    }
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
})";

constexpr int width = 1920;
constexpr int height = 1080;

Argument addInput(Job& job, const std::string& name, std::size_t size) {
    Argument argument = addBuffer(job, name, randomFloats(std::min<std::size_t>(size, 1 << 16)));
    job.buffers.back().shape = {size};
    job.buffers.back().output = false;
    return argument;
}

Job blur(std::uint32_t w, std::uint32_t h) {
    Job job{compileCuda(source)};
    addLaunch(job, "blur", {w / 32, h / 8}, {32, 8},
              {addBuffer(job, "out", ScalarType::F32, w * h), addInput(job, "in", w * h), addInput(job, "weights", 25),
               byValue(w), byValue(h)});
    return job;
}

Job product(std::uint32_t n) {
    Job job{compileCuda(source)};
    addLaunch(job, "product", {n / 16, n / 16}, {16, 16},
              {addBuffer(job, "c", ScalarType::F32, n * n), addInput(job, "a", n * n), addInput(job, "b", n * n),
               byValue(n)});
    return job;
}

Job bodies(std::uint32_t n) {
    Job job{compileCuda(source)};
    addLaunch(job, "bodies", {n / 256}, {256},
              {addBuffer(job, "out", ScalarType::F32, n), addInput(job, "in", 4 * n), byValue(n)});
    return job;
}

void emulated(benchmark::State& state, const Job& job, const emulator::Settings& settings) {
    while (state.KeepRunning()) {
        const Result<JobResult> result = emulator::emulate(job, settings);
        if (!result)
            return state.SkipWithError(toString(result.error()).c_str());
        if (const auto& counters = result->launches.front().counters)
            state.counters["warp_instructions"] = static_cast<double>(counters->warpInstructions);
    }
}

void plainBlur(benchmark::State& state) {
    const std::vector<float> in = randomFloats(width * height);
    const std::vector<float> weights = randomFloats(25);
    std::vector<float> out(in.size());
    while (state.KeepRunning()) {
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                float sum = 0;
                for (int j = -2; j <= 2; ++j)
                    for (int i = -2; i <= 2; ++i)
                        sum += weights[j * 5 + i + 12] *
                               in[std::clamp(y + j, 0, height - 1) * width + std::clamp(x + i, 0, width - 1)];
                out[y * width + x] = sum;
            }
        }
        benchmark::DoNotOptimize(out.data());
    }
}

void timeWholeProcess(benchmark::internal::Benchmark* entry) {
    entry->Unit(benchmark::kMillisecond)->MeasureProcessCPUTime()->UseRealTime();
}

BENCHMARK(plainBlur)->Apply(timeWholeProcess);
BENCHMARK_CAPTURE(emulated, blur, blur(width, height), {})->Apply(timeWholeProcess);
BENCHMARK_CAPTURE(emulated, blurWithoutCounters, blur(width, height), {.counts = false})->Apply(timeWholeProcess);
BENCHMARK_CAPTURE(emulated, blurWithoutAvx2, blur(width, height), {.unit = emulator::VectorUnit::Portable})
    ->Apply(timeWholeProcess);
BENCHMARK_CAPTURE(emulated, product512, product(512), {})->Apply(timeWholeProcess);
BENCHMARK_CAPTURE(emulated, bodies4096, bodies(4096), {})->Apply(timeWholeProcess);

} // namespace
} // namespace leeway::testing

BENCHMARK_MAIN();
