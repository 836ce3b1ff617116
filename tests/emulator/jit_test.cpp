// The JIT against the interpreter. The other tests of this folder compare the two on their kernels as well.

#include "gpu-backends/emulator/jit/llvm/generator.h"
#include "tests/emulator/random_kernel.h"
#include "tests/emulator/running.h"

#include <cstdlib>

namespace leeway::testing {
namespace {

namespace jit = emulator::jit;

/// The plans that the last job compiled.
std::vector<jit::KernelPlan> plans;

jit::MachineCode generateAndKeep(const jit::Kernel& kernel) {
    plans.push_back(kernel.plan);
    return jit::generateWithLlvm(kernel);
}

std::vector<jit::KernelPlan> plansFor(const Job& job, int after = 0) {
    plans.clear();
    jit::CodeCache code(&generateAndKeep);
    expectSameResults(must(emulator::emulate(job)),
                      must(emulator::emulate(job, {.run = {.threads = 1}, .jit = &code, .compilesAfter = after})));
    return plans;
}

std::ptrdiff_t interpretedIn(const jit::KernelPlan& plan) {
    return std::ranges::count_if(plan.stretches, &jit::Stretch::isInterpreted);
}

class RandomKernels : public ::testing::TestWithParam<std::uint32_t> {};

// LEEWAY_RANDOM_KERNELS asks for more of them.
TEST_P(RandomKernels, GiveTheInterpretersResultsCountersAndFaults) {
    const char* more = std::getenv("LEEWAY_RANDOM_KERNELS");
    const std::uint32_t count = more ? std::stoul(more) : 40;
    std::uint32_t finished = 0;
    for (std::uint32_t seed = GetParam(); seed < GetParam() + count && !HasFailure(); ++seed) {
        const Job job = randomKernelJob(seed);
        SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + std::string(job.code.ptx.text()));
        const bool counts = seed % 4 != 0;
        const Result<JobResult> expected = emulator::emulate(job, {.run = {.threads = 1}, .counts = counts});
        const Result<JobResult> compiled = runCompiled(job, {.threads = 1}, counts, seed % 5 == 0);
        ASSERT_EQ(compiled ? "" : errorOf(compiled), expected ? "" : errorOf(expected));
        ASSERT_TRUE(expected || expected.error().kind == ErrorKind::KernelFault) << errorOf(expected);
        if (expected)
            expectSameResults(*expected, *compiled);
        finished += expected.has_value();
    }
    EXPECT_GT(finished, count / 2);
}

INSTANTIATE_TEST_SUITE_P(Jit, RandomKernels, ::testing::Values(0, 1'000'000));

TEST(Jit, CompilesEveryAccessOfATiledKernelWhoseWarpsSpanRows) {
    const auto made = plansFor(jobOf(R"(
        __shared__ int tile[16][16];
        const int x = blockIdx.x * 16 + t, y = blockIdx.y * 16 + threadIdx.y;
        int sum = 0;
        for (int pass = 0; pass < gridDim.x; ++pass) {
            tile[threadIdx.y][t] = x * pass + out[y * 64 + x];
            __syncthreads();
            for (int k = 0; k < 16; ++k) sum += tile[threadIdx.y][k] * tile[k][t];
            __syncthreads();
        }
        if (x < 60) out[y * 64 + x] = sum;)",
                                     {4, 2}, {16, 16}));
    ASSERT_EQ(made.size(), 1);
    EXPECT_EQ(interpretedIn(made.front()), 0);
}

TEST(Jit, KeepsAClampedIndexAffineUnlessTheClampOftenBites) {
    const auto clampedAt = [](const std::string& most) {
        Job job = jobOf("const int i = blockIdx.x * 64 + t; out[i] = in[min(i, " + most + ")];", {1024}, {64},
                        "__device__ int in[65536];");
        job.steps.push_back(job.steps.front());
        return plansFor(job);
    };
    const auto atTheEdge = clampedAt("65530");
    ASSERT_EQ(atTheEdge.size(), 1);
    EXPECT_EQ(interpretedIn(atTheEdge.front()), 0);
    EXPECT_EQ(interpretedIn(clampedAt("100").back()), 1);
}

TEST(Jit, LearnsHowIrregularAddressesLieAndChecksThat) {
    // The table is the identity but for a few places, so some warps fail the checks.
    Job job{compileCuda(R"(extern "C" __global__ void k(int* out, const int* in, const int* table) {
        const int i = blockIdx.x * 64 + threadIdx.x;
        out[i] = in[table[i]] - 3 * in[table[i + 5]]; })")};
    const std::vector<int> in = tabulate(65541, [](int i) { return i * 7 % 1001; });
    const std::vector<int> table = tabulate(65541, [](int i) { return i % 997 == 0 ? i / 2 : i; });
    addLaunch(
        job, "k", {1024}, {64},
        {addBuffer(job, "out", ScalarType::I32, 65536), addBuffer(job, "in", in), addBuffer(job, "table", table)});
    const auto made = plansFor(job);
    ASSERT_EQ(made.size(), 2);
    EXPECT_EQ(interpretedIn(made.front()), 2);
    EXPECT_EQ(interpretedIn(made.back()), 0);
    EXPECT_EQ(outOf(job), tabulate(65536, [&](int i) { return in[table[i]] - 3 * in[table[i + 5]]; }));
}

TEST(Jit, LeavesOutCodeThatHasNotRunUntilItDoes) {
    const auto made = plansFor(jobOf(R"(float x = t;
        if (blockIdx.x >= 100) x = erff(x / 40) * tgammaf(x / 30 + 1) * 1e6f;
        out[blockIdx.x * 32 + t] = x;)",
                                     {4000}, {32}),
                               1);
    const auto coldIn = [](const jit::KernelPlan& plan) {
        return std::ranges::count_if(plan.plans, &jit::SegmentPlan::isCold);
    };
    ASSERT_GT(made.size(), 1);
    EXPECT_GT(coldIn(made.front()), 0);
    EXPECT_GT(made.back().stretches.size(), made.front().stretches.size());
}

TEST(Jit, AFaultAfterBarriersAndAnEndlessLoopWithThemAreReportedAlike) {
    for (const char* body :
         {"for (int i = 0; i < 9; ++i) { out[t + i * (t == 70)] += i; __syncthreads(); } out[t * 2] = 1;",
          "int i = 0; while (out[0] == 0) { __syncthreads(); i ^= t; } out[t] = i;"}) {
        const Job job = jobOf(body, {1}, {96});
        EXPECT_EQ(errorOf(runCompiled(job)), errorOf(emulator::emulate(job)));
    }
}

TEST(Jit, CompilesAgainOnlyWhenAParameterFirstChanges) {
    Job job{compileCuda(R"(extern "C" __global__ void k(int* out, int step) { out[threadIdx.x] += step; })")};
    const Argument out = addBuffer(job, "out", ScalarType::I32, 32);
    for (const int step : {1, 1, 2, 3, 4})
        addLaunch(job, "k", {}, {32}, {out, byValue(step)});
    EXPECT_EQ(plansFor(job).size(), 2);
    EXPECT_EQ(outOf(job), std::vector(32, 11));
}

TEST(Jit, IsChosenForALongRunAndNotForAShortOneAndKeepsItsCode) {
    const auto jobWith = [](const std::string& trips) {
        return jobOf("unsigned x = t;\n#pragma unroll 1\nfor (int i = 0; i < " + trips +
                         "; ++i) x = (x ^ x >> 7) * 5 + i; out[t] = x;",
                     {1}, {32});
    };
    jit::CodeCache code(&jit::generateWithLlvm);
    must(emulator::emulate(jobWith("100"), {.jit = &code}));
    EXPECT_EQ(code.compilations(), 0);

    // Its one block changes to compiled code on the way.
    const Job job = jobWith("20000000");
    const std::vector<int> expected = valuesOf<int>(must(emulator::emulate(job)), "out");
    for (int run = 0; run < 2; ++run) {
        EXPECT_EQ(valuesOf<int>(must(emulator::emulate(job, {.jit = &code})), "out"), expected);
        EXPECT_EQ(code.compilations(), 1);
    }
}

TEST(Jit, LeavesAKernelToTheInterpreterIfThereIsNoCodeForIt) {
    jit::CodeCache code([](const jit::Kernel&) { return jit::MachineCode(); });
    const JobResult result =
        must(emulator::emulate(jobOf("out[t] = t * t;", {1}, {40}), {.jit = &code, .compilesAfter = 0}));
    EXPECT_EQ(valuesOf<int>(result, "out"), tabulate(40, [](int t) { return t * t; }));
}

} // namespace
} // namespace leeway::testing
