// How long a large launch takes to model, and how near a sample comes to the whole trace at a size where that can be
// run. On the T4 that size still takes many waves.

#include "core/model/time_model.h"
#include "gpu-backends/emulator/trace/tracer.h"
#include "tests/emulator/jobs.h"
#include "tests/testing.h"

#include <benchmark/benchmark.h>

#include <cmath>

namespace {

using namespace leeway;
using namespace leeway::testing;

constexpr const char* source = R"(
extern "C" __global__ void naive(float* c, const float* a, const float* b, int n) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

extern "C" __global__ void tiled(float* c, const float* a, const float* b, int n) {
    __shared__ float as[16][16], bs[16][16];
    const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        as[ty][tx] = a[y * n + first + tx];
        bs[ty][tx] = b[(first + ty) * n + x];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += as[ty][k] * bs[k][tx];
        __syncthreads();
    }
    c[y * n + x] = sum;
}

extern "C" __global__ void stencil(float* c, const float* a, const float*, int n) {
    const int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        c[i] = 0.2f * (a[i] + a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
})";

double modelledMs(const std::string& kernel, std::uint32_t n, const char* card, double budget) {
    static const JobCode code = compileCuda(source);
    Job job{code};
    const auto matrix = [&](const char* name) { return addBuffer(job, name, ScalarType::F32, std::uint64_t{n} * n); };
    addLaunch(job, kernel, {n / 16, n / 16}, {16, 16}, {matrix("c"), matrix("a"), matrix("b"), byValue(n)});
    const TraceRequest request{must(findCard(card)), {{kernel, {.registers = 32}}}, budget};
    const JobTrace trace = must(emulator::trace(job, request, {.run = {.timeout = Seconds(600)}}));
    return modelPerformance(request.card, trace, code, request.resources, nullptr).prediction.ms;
}

/// The time is that of the sample at the large size.
void sample(benchmark::State& state, const std::string& kernel, std::uint32_t large, std::uint32_t small,
            const char* card) {
    const double budget = TraceRequest{}.budget;
    state.counters["vs_whole"] = modelledMs(kernel, small, card, budget) / modelledMs(kernel, small, card, HUGE_VAL);
    for ([[maybe_unused]] auto pass : state)
        state.counters["modelled_ms"] = modelledMs(kernel, large, card, budget);
    state.counters["vs_16x_sample"] = state.counters["modelled_ms"] / modelledMs(kernel, large, card, 16 * budget);
}

void once(benchmark::internal::Benchmark* benchmark) {
    benchmark->Iterations(1)->Unit(benchmark::kMillisecond)->MeasureProcessCPUTime();
}

BENCHMARK_CAPTURE(sample, naive_h100, "naive", 4096, 512, "h100-sxm")->Apply(once);
BENCHMARK_CAPTURE(sample, naive_t4, "naive", 4096, 512, "t4")->Apply(once);
BENCHMARK_CAPTURE(sample, tiled_h100, "tiled", 4096, 512, "h100-sxm")->Apply(once);
BENCHMARK_CAPTURE(sample, tiled_t4, "tiled", 4096, 512, "t4")->Apply(once);
BENCHMARK_CAPTURE(sample, stencil_h100, "stencil", 8192, 2048, "h100-sxm")->Apply(once);
BENCHMARK_CAPTURE(sample, stencil_t4, "stencil", 8192, 2048, "t4")->Apply(once);

} // namespace
