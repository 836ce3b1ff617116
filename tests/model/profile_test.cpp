// Whole kernels through the compiler, the tracer and the model, against what their source says they do.

#include "core/advice/advice.h"
#include "core/model/performance.h"
#include "core/sass/disassembler.h"

#include "tests/trial.h"

#include <fmt/core.h>

namespace leeway {
namespace {

using namespace leeway::testing;

class Profile : public ::testing::Test {
protected:
    static constexpr double blocks = 4096;
    static constexpr double warps = blocks * 8;

    /// A workload with no output, whose threads each have an element `i` of `in` and of `out`.
    Variant profile(const std::string& body, const std::vector<std::string>& choices = {}) {
        must(writeFile(scratch.path() / "k.cu",
                       includes +
                           "__constant__ float table[32];\n__global__ void k(int* out, const int* in) {\n"
                           "const int t = threadIdx.x, i = blockIdx.x * 256 + t;\n" +
                           body + "\n}"));
        must(writeFile(scratch.path() / "k.toml", fmt::format("params.blocks = {}\n", grid) + R"(format = 1
source = "k.cu"
buffers.in = { type = "i32", shape = [1048576] }
buffers.out = { type = "i32", shape = [1048576] }
steps = [{ kernel = "k", grid = ["blocks"], block = [256], args = ["out", "in"] }])"));
        Explorer explorer = must(Explorer::open(scratch.path() / "k.toml", {}, emulatorEnvironment("t4")));
        Variant variant = must(explorer.profile(must(parsePlan(choices))));
        advice = adviseOn(variant, variant.performance->launches.at(0), explorer.inventory()).sentence;
        return variant;
    }
    LaunchPerformance launchOf(const std::string& body) { return profile(body).performance->launches.at(0); }

    std::string advice; ///< On the last profile.
    std::string includes;
    double grid = blocks;
    ScratchFolder scratch = must(ScratchFolder::create());
};

TEST_F(Profile, ACopyIsBoundByDramAndItsPartsAddUp) {
    const Variant variant = profile("out[i] = in[i];", {"register-cap:k:max=32"});
    const Prediction& prediction = variant.figures.model.value();
    EXPECT_EQ(prediction.bound, Bound::DramBandwidth);
    EXPECT_EQ(prediction.readSass, sass::findDisassembler().has_value());
    EXPECT_GT(prediction.timeBand, 1);
    EXPECT_EQ(variant.figures.time.ms, prediction.ms);
    EXPECT_EQ(variant.figures.modelledSpeedup, 1);
    EXPECT_EQ(variant.figures.counters->globalLoadSectors, 4 * warps);

    const LaunchPerformance& launch = variant.performance->launches.at(0);
    EXPECT_NEAR(launch.memory.dramReadBytes, 4 << 20, 1);
    EXPECT_NEAR(launch.memory.l1.misses.compulsory, 1, 1e-9);
    EXPECT_NEAR(launch.activeLanes, 32, 1e-6);
    double timeShare = 0;
    for (const InstructionLoad& instruction : launch.instructions)
        timeShare += instruction.timeShare;
    EXPECT_NEAR(timeShare, 1, 1e-9);
    double bytes = 0;
    double joules = 0;
    const double seconds = launch.ms / 1e3 / static_cast<double>(launch.card.size());
    for (const MonitorSample& sample : launch.card) {
        bytes += sample.dramGbPerS * 1e9 * seconds;
        joules += sample.watts * seconds;
    }
    EXPECT_NEAR(bytes / (launch.memory.dramReadBytes + launch.memory.dramWrittenBytes), 1, 1e-6);
    EXPECT_NEAR(joules / prediction.joules, 1, 1e-6);
    EXPECT_EQ(launch.sms.size(), 40U);
}

TEST_F(Profile, AColumnOfSharedMemoryConflictsAndIsSampled) {
    const LaunchPerformance launch =
        launchOf("__shared__ volatile int tile[32][32]; int sum = 0; tile[t / 32][t % 32] = t; __syncthreads();"
                 "for (int k = 0; k < 8; k++) sum += tile[t % 32][k]; out[i] = sum;");
    EXPECT_EQ(launch.loads.front().resource, Bound::BankConflicts);
    EXPECT_NEAR(launch.memory.bankConflicts, 8 * 31 * warps, 1);
    const SharedVariableUse& tile = launch.sharedVariables.at(0);
    EXPECT_THAT(tile.ptxName, ::testing::HasSubstr("tile"));
    ASSERT_EQ(tile.patterns.size(), 16U);
    EXPECT_EQ(tile.patterns.front().offsets[5], 5 * 128U);
    EXPECT_NEAR(tile.patterns.front().accesses, warps, 1);
}

TEST_F(Profile, AtomicsAtOneAddressTakeTurns) {
    const LaunchPerformance hot = launchOf("atomicAdd(reinterpret_cast<float*>(out), 1.0f);");
    EXPECT_EQ(hot.loads.front().resource, Bound::Atomics);
    EXPECT_NEAR(hot.memory.atomicSerialisations, 31 * warps, 1);
    EXPECT_LT(launchOf("atomicAdd(reinterpret_cast<float*>(out + i), 1.0f);").ms, hot.ms / 10);
}

TEST_F(Profile, ALoadThatBypassesL1NeverHitsIt) {
    const LaunchPerformance launch = launchOf("out[i] = in[t % 32] + __ldcg(out + t % 32);");
    const auto hitRateOf = [&](const char* name) {
        return std::ranges::find(launch.buffers, name, &BufferUse::name)->l1HitRate;
    };
    EXPECT_GT(hitRateOf("in"), 0.95);
    EXPECT_EQ(hitRateOf("out"), 0);
}

TEST_F(Profile, LanesThatReadDifferentConstantsAreServedInTurn) {
    const auto ms = [&](const char* index) {
        return launchOf(fmt::format("float sum = 0; for (int k = 0; k < 64; k++) sum += table[({} + k) % 32];"
                                    "if (sum == 1) out[i] = 1;",
                                    index))
            .ms;
    };
    EXPECT_GT(ms("t"), 4 * ms("blockIdx.x"));
}

TEST_F(Profile, StrayDoublesAreAdvisedAgainstByThemselves) {
    profile("float x = in[i];\nfor (int k = 0; k < 64; ++k)\nx = x * x * 0.3;\nout[i] = x;");
    EXPECT_THAT(advice, ::testing::HasSubstr("; precision on literal@6"));
}

TEST_F(Profile, ALongLoopOfProductsRunsAtThePublishedRate) {
    includes = "#include <mma.h>\n";
    // A T4's warps wait for each group of products, so the rate needs all 32 warps on each of the 40 SMs.
    grid = 160;
    const Variant variant = profile(R"(using namespace nvcuda::wmma;
        fragment<matrix_a, 16, 16, 16, __half, row_major> a;
        fragment<matrix_b, 16, 16, 16, __half, col_major> b;
        fragment<accumulator, 16, 16, 16, float> sums[2];
        load_matrix_sync(a, (const __half*)in, 16);
        load_matrix_sync(b, (const __half*)in, 16);
        fill_fragment(sums[0], 0);
        fill_fragment(sums[1], 1);
        for (int k = 0; k < 1024; ++k)
            for (auto& sum : sums)
                mma_sync(sum, a, b, sum);
        out[i] = sums[0].x[0] + sums[1].x[7] + sums[0].x[7] + sums[1].x[0];)");
    // The T4's data sheet gives 65 TFLOPS at its boost clock.
    const LaunchPerformance& launch = variant.performance->launches.at(0);
    const double operations = grid * 8 * 1024 * 2 * 2 * 16 * 16 * 16;
    EXPECT_EQ(launch.loads.front().resource, Bound::Tensor);
    EXPECT_NEAR(launch.roofline.operations, operations, 1e-3 * operations);
    EXPECT_NEAR(launch.roofline.peakOperationsPerS, 65e12, 0.2e12);
    EXPECT_NEAR(operations / (launch.ms / 1e3), 65e12, 2e12);
}

} // namespace
} // namespace leeway
