// Whole kernels, against plain CPU code.

#include "tests/emulator/running.h"

#include <cmath>
#include <numeric>

namespace leeway::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;

TEST(Kernels, TiledProductWithRaggedEdges) {
    constexpr int n = 37;
    Job job{compileCuda(R"(extern "C" __global__ void k(float* c, const float* a, int n) {
        __shared__ float left[16][16], right[16][16];
        const int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty;
        float sum = 0;
        for (int base = 0; base < n; base += 16) {
            left[ty][tx] = y < n && base + tx < n ? a[y * n + base + tx] : 0;
            right[ty][tx] = x < n && base + ty < n ? a[(base + ty) * n + x] : 0;
            __syncthreads();
            for (int i = 0; i < 16; i++) sum = fmaf(left[ty][i], right[i][tx], sum);
            __syncthreads();
        }
        if (x < n && y < n) c[y * n + x] = sum;
    })")};
    const std::vector<float> a = randomFloats(n * n);
    addLaunch(job, "k", {3, 3}, {16, 16},
              {addBuffer(job, "c", ScalarType::F32, n * n), addBuffer(job, "a", a), byValue(n)});
    std::vector<float> expected(n * n);
    for (int i = 0; i < n * n; ++i)
        for (int k = 0; k < n; ++k)
            expected[i] = std::fma(a[i / n * n + k], a[k * n + i % n], expected[i]);
    EXPECT_EQ(valuesOf<float>(runEveryWay(job), "c"), expected);
}

TEST(Kernels, DivergentLoopsInAPartialWarp) {
    const Job job = jobOf(R"(int steps = 0;
        for (long long n = blockIdx.x * 45 + t + 1; n != 1; steps++) {
            if (n % 2 == 0) { n /= 2; continue; }
            if (steps > 100) break;
            n = 3 * n + 1;
        }
        out[blockIdx.x * 45 + t] = steps;)",
                          {5}, {45});
    EXPECT_EQ(outOf(job), tabulate(225, [](int i) {
                  int steps = 0;
                  for (long long n = i + 1; n != 1 && (n % 2 == 0 || steps <= 100); ++steps)
                      n = n % 2 ? 3 * n + 1 : n / 2;
                  return steps;
              }));
}

TEST(Kernels, StructsConstantsVariablesAndDynamicSharedMemory) {
    struct Settings {
        char step;
        double scale;
        short offsets[3];
    };
    Job job{compileCuda(R"(struct Settings { char step; double scale; short offsets[3]; };
        __constant__ int given[4];
        __constant__ int fixed[2] = {100, 200};
        __device__ int table[3] = {1000, 2000, 3000};
        __device__ int* pointer = table + 1;
        extern "C" __global__ void k(int* out, Settings s) {
            extern __shared__ int staged[];
            const int t = threadIdx.x;
            staged[t] = t * s.step * s.scale + s.offsets[t % 3] + given[t] + fixed[t % 2] + pointer[t / 2];
            __syncthreads();
            out[t] = staged[3 - t];
        })")};
    addBuffer(job, "given", std::vector{10, 20, 30, 40});
    job.buffers.back().symbol = "given";
    addLaunch(job, "k", {}, {4}, {addBuffer(job, "out", ScalarType::I32, 4), byValue(Settings{2, 1.5, {-1, -2, -3}})},
              16);
    EXPECT_THAT(outOf(job), ElementsAre(3248, 3133, 2221, 2109));
}

constexpr const char* functions = R"(
    struct Pair { long long a; int b; };
    __device__ __noinline__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    __device__ __noinline__ int twice(int n) { return 2 * n; }
    __device__ __noinline__ Pair swapped(Pair p) { return {p.b, (int)p.a}; }
    __device__ __noinline__ int sum(const int* values, int count) { int s = 0; while (count--) s += values[count]; return s; }
    __device__ int (*choices[2])(int) = {fib, twice};)";

TEST(Kernels, CallsRecursionAndPointersToAnySpace) {
    const std::string body = R"(__shared__ int common[4];
        int own[4];
        for (int i = 0; i < 4; i++) { own[i] = t; common[i] = 7; }
        __syncthreads();
        const Pair p = swapped({t, 3});
        out[t] = choices[t % 2](t % 11) + sum(t % 3 ? own : common, t % 5) + 1000 * (p.a + p.b);)";
    const auto expected = tabulate(40, [](int t) {
        constexpr std::array fib{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55};
        return (t % 2 ? 2 * (t % 11) : fib[t % 11]) + (t % 3 ? t : 7) * (t % 5) + 1000 * (t + 3);
    });
    EXPECT_EQ(outOf(jobOf(body, {}, {40}, functions)), expected);
    EXPECT_EQ(outOf(jobOf(body, {}, {40}, functions, {"-G"})), expected);
}

TEST(Kernels, TheMathLibrary) {
    Job job{compileCuda(R"(extern "C" __global__ void k(double* out, const float* in) {
        const float x = in[threadIdx.x] * 20;
        const double values[] = {expf(x), logf(x), sinf(x * 1e9f), powf(x, 2.5f), erff(x / 10), atan2f(x, 3), fmodf(x, 0.7f),
                                 exp((double)x), cos(x * 1e12), pow((double)x, 0.3), cbrt((double)x), rsqrt((double)x)};
        for (int i = 0; i < 12; i++) out[threadIdx.x * 12 + i] = values[i];
    })")};
    const std::vector<float> in = randomFloats(64);
    addLaunch(job, "k", {}, {64}, {addBuffer(job, "out", ScalarType::F64, 64 * 12), addBuffer(job, "in", in)});
    const auto out = valuesOf<double>(runEveryWay(job), "out");
    for (std::size_t t = 0; t < in.size(); ++t) {
        const float single = in[t] * 20;
        const double x = single;
        const std::array expected{std::exp(x),
                                  std::log(x),
                                  std::sin(double{single * 1e9F}),
                                  std::pow(x, 2.5),
                                  std::erf(double{single / 10}),
                                  std::atan2(x, 3.0),
                                  std::fmod(x, double{0.7F}),
                                  std::exp(x),
                                  std::cos(x * 1e12),
                                  std::pow(x, 0.3),
                                  std::cbrt(x),
                                  1 / std::sqrt(x)};
        // CUDA's guide gives these functions errors of up to 4 units in the last place.
        for (std::size_t i = 0; i < expected.size(); ++i)
            EXPECT_NEAR(out[t * 12 + i], expected[i], std::abs(expected[i]) * (i < 7 ? 0x1p-21 : 0x1p-50)) << i;
    }
}

TEST(Kernels, Printf) {
    const Job job = jobOf(
        R"(if (t == 1) printf("%d|%5.2f|%s|%-4x|%lld|%c|%*d|%%\n", blockIdx.x, 1.5f, "text", 255, -1LL << 40, 'z', 3, 7);)",
        {2}, {2});
    EXPECT_EQ(runEveryWay(job).printed,
              "0| 1.50|text|ff  |-1099511627776|z|  7|%\n1| 1.50|text|ff  |-1099511627776|z|  7|%\n");
}

TEST(Warps, ShufflesAndVotes) {
    const Job job = jobOf(R"(int sum = t;
        for (int d = 1; d < 32; d *= 2) { const int below = __shfl_up_sync(~0u, sum, d); if (t % 32 >= d) sum += below; }
        out[t] = sum + 10000 * __popc(__ballot_sync(~0u, t % 4 == 0)) + 100000 * __shfl_sync(~0u, t, 1, 8);)",
                          {}, {64});
    EXPECT_EQ(outOf(job), tabulate(64, [](int t) {
                  return (t / 32 * 32 + t) * (t % 32 + 1) / 2 + 80000 + 100000 * (t / 8 * 8 + 1);
              }));
}

TEST(Warps, LanesInDifferentBranchesMeetAtAShuffle) {
    Job job{ptxCode(R"(.entry k(.param .u64 out) { .reg .pred p; .reg .b32 t, v; .reg .b64 a;
        mov.u32 t, %tid.x; ld.param.u64 a, [out]; mad.wide.u32 a, t, 4, a; setp.lt.u32 p, t, 16; @p bra low;
        add.u32 v, t, 100; shfl.sync.bfly.b32 v, v, 16, 31, -1; st.u32 [a], v; ret;
    low: shfl.sync.bfly.b32 v, t, 16, 31, -1; st.u32 [a], v; })")};
    addLaunch(job, "k", {}, {32}, {addBuffer(job, "out", ScalarType::I32, 32)});
    EXPECT_EQ(outOf(job), tabulate(32, [](int t) { return t < 16 ? t + 116 : t - 16; }));
}

TEST(Warps, LanesComeTogetherAfterALoop) {
    EXPECT_THAT(
        outOf(jobOf("for (int i = 0; i < t; i++) if (i % 3 == t % 2) out[t] += out[t] / 3; out[t] = __activemask();",
                    {}, {32})),
        Each(-1));
}

TEST(Warps, ALockPassesBetweenTheLanesOfAWarp) {
    const Job job = jobOf(R"(while (atomicCAS(out, 0, 1) != 0) {}
        ((volatile int*)out)[1] += 1;
        __threadfence();
        atomicExch(out, 0);)",
                          {3}, {64});
    EXPECT_EQ(outOf(job)[1], 192);
}

TEST(Warps, AWarpCanWaitForALaterOne) {
    EXPECT_THAT(outOf(jobOf(R"(__shared__ volatile int flag; flag = 0; __syncthreads();
        if (t == 63) flag = 5; else while (flag == 0) {}
        out[t] = flag;)",
                            {}, {64})),
                Each(5));
}

TEST(Barriers, ExitedThreadsCountAsArrived) {
    EXPECT_EQ(outOf(jobOf("if (t >= 40) return; out[t] = __syncthreads_count(t % 2) + 100 * __syncthreads_and(t < 40);",
                          {}, {128})),
              tabulate(128, [](int t) { return t < 40 ? 120 : 0; }));
}

TEST(Barriers, AProducerArrivesAndGoesOn) {
    EXPECT_EQ(outOf(jobOf(R"(__shared__ int box[32];
        if (t >= 64) { box[t - 64] = t; asm volatile("bar.arrive 1, 64;" ::: "memory"); }
        else if (t < 32) { asm volatile("bar.sync 1, 64;" ::: "memory"); out[t] = box[t]; })",
                          {}, {96})),
              tabulate(96, [](int t) { return t < 32 ? t + 64 : 0; }));
}

TEST(Atomics, AFloatSumIsThatOfTheBlocksInOrder) {
    Job job{compileCuda(R"(extern "C" __global__ void k(float* sum, const float* in) {
        atomicAdd(sum, in[blockIdx.x * blockDim.x + threadIdx.x]); })")};
    const std::vector<float> in = randomFloats(64000);
    addLaunch(job, "k", {1000}, {64}, {addBuffer(job, "sum", ScalarType::F32, 1), addBuffer(job, "in", in)});
    EXPECT_THAT(valuesOf<float>(runEveryWay(job), "sum"), ElementsAre(std::accumulate(in.begin(), in.end(), 0.0F)));
}

TEST(Atomics, TicketsGoOutInOrder) {
    const Job job = jobOf("out[atomicAdd(&next, 1)] = blockIdx.x * 32 + t;", {500}, {32}, "__device__ int next;");
    EXPECT_EQ(outOf(job), tabulate(16000, [](int i) { return i; }));
}

TEST(Atomics, ABlockSeesItsOwn) {
    const Job job =
        jobOf("atomicAdd(counts + blockIdx.x, 1); __syncthreads(); out[blockIdx.x * 64 + t] = counts[blockIdx.x];",
              {500}, {64}, "__device__ int counts[500];");
    EXPECT_THAT(outOf(job), Each(64));
}

TEST(Libraries, CooperativeGroupsAndAsynchronousCopies) {
    const Job job = jobOf(R"(namespace cg = cooperative_groups;
        const auto block = cg::this_thread_block();
        __shared__ alignas(16) int first[64], second[64];
        __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
        if (t == 0) init(&barrier, 64);
        out[t] = t;
        block.sync();
        __pipeline_memcpy_async(first + t, out + 63 - t, 4);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        cuda::memcpy_async(block, second, out, cuda::aligned_size_t<16>(256), barrier);
        barrier.arrive_and_wait();
        out[t] = cg::reduce(cg::tiled_partition<8>(block), first[t], cg::plus<int>()) +
                 1000 * cg::reduce(cg::tiled_partition<64>(block), second[t], cg::greater<int>());)",
                          {}, {64},
                          "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\n"
                          "#include <cuda/barrier>\n#include <cuda_pipeline_primitives.h>");
    EXPECT_EQ(outOf(job), tabulate(64, [](int t) { return 8 * (63 - t / 8 * 8) - 28 + 63000; }));
}

} // namespace
} // namespace leeway::testing
