// Traces of a sample, against those of the whole.

#include "gpu-backends/emulator/trace/tracer.h"
#include "tests/emulator/running.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

/// Few SMs and small caches, so that small jobs have many waves and many misses.
Card smallCard() {
    Card card = must(findCard("t4"));
    card.gpu.smCount = 4;
    return card;
}

JobTrace traced(const Job& job, double budget) {
    return must(emulator::trace(job, {.card = smallCard(), .budget = budget}));
}

Counters countersOfWholeRun(const Job& job) {
    Counters total;
    for (const LaunchProfile& launch : must(emulator::emulate(job)).launches)
        total += *launch.counters;
    return total;
}

double instructionsOf(const JobTrace& trace) {
    return static_cast<double>(countersOf(trace).warpInstructions);
}

double dramSectors(const JobTrace& trace, double l2Bytes) {
    double sectors = 0;
    for (const BufferTrace& buffer : trace.launches.at(0).buffers)
        sectors += buffer.l2Reads.missesIn({l2Bytes, 128});
    return sectors;
}

void repeatSteps(Job& job, int count) {
    job.steps = {{RepeatStep{Expression::constant(count), job.variableCount++, job.steps}}};
}

/// A launch of `k(float* out, const float* in, int n)`.
Job jobOver(const std::string& body, Dim3 grid, Dim3 block, std::uint64_t elements, int n) {
    Job job{
        compileCuda("extern \"C\" __global__ void k(float* out, const float* in, int n) {"
                    "const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;" +
                    body + "}")};
    addLaunch(job, "k", grid, block,
              {addBuffer(job, "out", ScalarType::F32, elements), addBuffer(job, "in", ScalarType::F32, elements),
               byValue(n)});
    return job;
}

constexpr const char* increment = "out[blockIdx.x * 64 + t] += 1;";

TEST(Sampling, AlikeBlocksAndLaunchesScaleExactly) {
    Job job = jobOf(increment, {1000}, {64});
    job.steps.push_back({FillStep{0, Expression::constant(2)}});
    repeatSteps(job, 30);
    const JobTrace sample = traced(job, 20000);
    EXPECT_TRUE(sample.sampled);
    EXPECT_FALSE(sample.dependsOnData);
    EXPECT_EQ(sample.filledBytes, 30 * 64000 * 4);
    EXPECT_EQ(sample.launches.at(0).launches, 30);
    EXPECT_EQ(countersOf(sample), countersOfWholeRun(job));
    // Only the first launch finds its 8000 sectors new.
    EXPECT_NEAR(sample.launches.at(0).buffers.at(0).l2Reads.first, 8000.0 / 30, 1);
}

TEST(Sampling, WorkThatGrowsWithTheBlockAndTheRepeatIsEstimated) {
    Job job{compileCuda(R"(extern "C" __global__ void k(float* out, int pass) {
        float x = 0;
        for (int i = 0; i < blockIdx.x / 8 + pass; i++) x = x * 0.5f + out[0];
        out[1 + blockIdx.x] = x; })")};
    Argument pass = byValue(0);
    pass.numbers = {{.value = {.terms = {{.op = Expression::Op::Variable}}}}};
    addLaunch(job, "k", {800}, {32}, {addBuffer(job, "out", ScalarType::F32, 801), pass});
    repeatSteps(job, 40);
    const JobTrace sample = traced(job, 400000);
    EXPECT_TRUE(sample.sampled);
    EXPECT_NEAR(instructionsOf(sample) / static_cast<double>(countersOfWholeRun(job).warpInstructions), 1, 0.05);
}

TEST(Sampling, LongLoopsAreCutAndTheirCountsStayExact) {
    for (const char* loops : {"for (int i = 0; i < n; i++) sum += in[i * 32 + x % 32];",
                              "for (int i = n * 32 - 1 - x; i >= 0; i -= 32) sum += in[i];",
                              "for (size_t i = x; i < size_t(n) * 32; i += 64) sum += in[i];",
                              "for (const float* p = in; p != in + n; ++p) { sum += *p; __syncthreads(); }",
                              "for (int i = 0; i < n / 20; i++) for (int j = 0; j < n / 10; j++) sum += in[i + j];"}) {
        const Job job = jobOver(std::string("float sum = 0;") + loops + "out[x] = sum;", {1}, {64}, 32 * 3001, 3001);
        const JobTrace sample = traced(job, 1000);
        EXPECT_TRUE(sample.sampled) << loops;
        const Counters whole = countersOfWholeRun(job);
        EXPECT_NEAR(instructionsOf(sample), whole.warpInstructions, 20) << loops;
        EXPECT_NEAR(countersOf(sample).globalLoadSectors, whole.globalLoadSectors, 20) << loops;
    }
}

TEST(Sampling, ALoopOfTwoBillionTripsTakesNoTime) {
    const Job job = jobOver("float v = x;\n#pragma unroll 1\nfor (int i = 0; i < n; i++) v = v * v + 1; out[x] = v;",
                            {1}, {32}, 32, 2'000'000'000);
    const std::vector<InstructionTrace> instructions = traced(job, 1000).launches.at(0).instructions;
    EXPECT_NEAR(std::ranges::find(instructions, "fma.rn.f32", &InstructionTrace::opcode)->warps, 2e9, 1);
}

TEST(Sampling, ACutLoopStillOverflowsTheCache) {
    const auto hitRate = [](int floats) {
        const Job job = jobOver("float sum = 0; for (int pass = 0; pass < 50; pass++) for (int i = x; i < n; i += 32)"
                                "sum += in[i]; out[x] = sum;",
                                {1}, {32}, floats, floats);
        const BufferTrace buffer = traced(job, 1000).launches.at(0).buffers.at(1);
        return 1 - buffer.l1MissedSectors / buffer.l1ReadSectors;
    };
    EXPECT_NEAR(hitRate(8 << 10), 49.0 / 50, 0.01);
    EXPECT_NEAR(hitRate(64 << 10), 0, 0.03);
}

TEST(Sampling, ReuseBetweenBlocksIsThatOfTheWholeTrace) {
    constexpr int n = 128;
    const Job product = jobOver("float sum = 0; for (int i = 0; i < n; i++) sum += in[y * n + i] * in[(n + i) * n + x];"
                                "out[y * n + x] = sum;",
                                {n / 16, n / 16}, {16, 16}, 2 * n * n, n);
    const Job flatStencil =
        jobOver("out[x] = in[x] + in[x + n] + in[x + 2 * n];", {2048}, {128}, 2048 * 128 + 2 * 16384, 16384);
    for (const Job* job : {&product, &flatStencil}) {
        const JobTrace whole = traced(*job, HUGE_VAL);
        const JobTrace sample = traced(*job, 60000);
        EXPECT_FALSE(whole.sampled);
        EXPECT_TRUE(sample.sampled);
        for (const double l2Bytes : {job == &product ? 256e3 : 64e3, 4e6})
            EXPECT_NEAR(dramSectors(sample, l2Bytes) / dramSectors(whole, l2Bytes), 1, 0.1) << l2Bytes;
    }
}

TEST(Sampling, ASmallJobIsTracedWhole) {
    EXPECT_FALSE(traced(jobOf(increment, {100}, {64}), 100000).sampled);
}

TEST(Sampling, AJobThatReadsValuesRunsWhole) {
    Job job = jobOf(increment, {1000}, {64});
    job.steps.push_back({ReadStep{job.variableCount++, 0, Expression::constant(63999)}});
    job.steps.push_back({RepeatStep{.count = {.terms = {{.op = Expression::Op::Variable}}}, .steps = {job.steps[0]}}});
    const JobTrace trace = traced(job, 100);
    EXPECT_EQ(trace.launches.at(0).launches, 2);
    EXPECT_EQ(countersOf(trace), countersOfWholeRun(job));
}

/// One kernel fills `counts` with ones, and another then does `use` with its element `n`.
Job producerAndConsumer(const std::string& use) {
    Job job{compileCuda(R"(extern "C" __global__ void make(int* counts) { counts[blockIdx.x] = 1; }
        extern "C" __global__ void use(int* counts, int* out) { const int n = counts[blockIdx.x]; )" +
                        use + "}")};
    const Argument counts = addBuffer(job, "counts", ScalarType::I32, 5000);
    addLaunch(job, "make", {5000}, {1}, {counts});
    addLaunch(job, "use", {5000}, {1}, {counts, addBuffer(job, "out", ScalarType::I32, 1)});
    return job;
}

TEST(Sampling, DataThatWasNeverWrittenCausesNoFault) {
    EXPECT_TRUE(traced(producerAndConsumer("atomicAdd(out + n - 1, 1);"), 1000).dependsOnData);
    EXPECT_FALSE(traced(producerAndConsumer("assert(n == 1);"), 1000).dependsOnData);
}

TEST(Sampling, ASmallJobWhoseWorkDependsOnEarlierLaunchesGetsTheirData) {
    const Job job = producerAndConsumer("if (n == 1) counts[blockIdx.x] = 7;");
    EXPECT_EQ(countersOf(traced(job, 50000)), countersOfWholeRun(job));
}

TEST(Sampling, AFaultIsReported) {
    const Job job = jobOf("out[blockIdx.x * 128 + t] = 1;", {1000}, {64});
    EXPECT_THAT(errorOf(emulator::trace(job, {.card = smallCard(), .budget = 1000})), HasSubstr("out-of-bounds write"));
}

} // namespace
} // namespace leeway::testing
