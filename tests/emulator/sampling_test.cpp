// JobGoal::Time, against whole runs.

#include "tests/emulator/running.h"

namespace leeway::testing {
namespace {

JobResult timed(Job job, std::uint64_t budget) {
    job.goal = JobGoal::Time;
    return must(emulator::emulate(job, {.sampleBudget = budget}));
}

void repeatSteps(Job& job, int count) {
    job.steps = {{RepeatStep{Expression::constant(count), job.variableCount++, job.steps}}};
}

constexpr const char* increment = "out[blockIdx.x * 64 + t] += 1;";

TEST(Sampling, AlikeBlocksAndLaunchesScaleExactly) {
    Job job = jobOf(increment, {1000}, {64});
    job.steps.push_back({FillStep{0, Expression::constant(2)}});
    repeatSteps(job, 30);
    const JobResult whole = must(emulator::emulate(job));
    const JobResult sample = timed(job, 2000);
    EXPECT_FALSE(whole.sampled);
    EXPECT_TRUE(sample.sampled);
    EXPECT_TRUE(sample.outputs.empty());
    EXPECT_EQ(sample.filledBytes, 30 * 64000 * 4);
    const LaunchProfile& profile = sample.launches.at(0);
    EXPECT_EQ(profile.launches, 30);
    EXPECT_EQ(profile.counters, whole.launches.at(0).counters);
    EXPECT_EQ(profile.instructions.at(0).warps, 30 * 2000);
    EXPECT_EQ(profile.distinctReadBytes, 30 * 64000 * 4);
    EXPECT_EQ(profile.blockDistinctReadSectors, 30 * 8000);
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
    const auto whole = static_cast<double>(must(emulator::emulate(job)).launches.at(0).counters->warpInstructions);
    const JobResult sample = timed(job, 100000);
    EXPECT_TRUE(sample.sampled);
    EXPECT_NEAR(sample.launches.at(0).counters->warpInstructions, whole, 0.03 * whole);
    // Every block reads one and the same sector, and the estimate of that stays within the buffer.
    EXPECT_LE(sample.launches.at(0).distinctReadBytes, 40 * 101 * 32);
}

TEST(Sampling, ASmallJobRunsWhole) {
    EXPECT_FALSE(timed(jobOf(increment, {100}, {64}), 100000).sampled);
}

TEST(Sampling, AJobThatReadsValuesRunsWhole) {
    Job job = jobOf(increment, {1000}, {64});
    job.steps.push_back({ReadStep{job.variableCount++, 0, Expression::constant(63999)}});
    job.steps.push_back({RepeatStep{.count = {.terms = {{.op = Expression::Op::Variable}}}, .steps = {job.steps[0]}}});
    const JobResult result = timed(job, 100);
    EXPECT_FALSE(result.sampled);
    EXPECT_EQ(result.launches.at(0).launches, 2);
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
    EXPECT_TRUE(timed(producerAndConsumer("atomicAdd(out + n - 1, 1);"), 1000).sampled);
    EXPECT_FALSE(timed(producerAndConsumer("assert(n == 1);"), 1000).sampled);
}

TEST(Sampling, AFaultInTheFirstLaunchIsReported) {
    Job job = jobOf("out[blockIdx.x * 128 + t] = 1;", {1000}, {64});
    job.goal = JobGoal::Time;
    EXPECT_THAT(errorOf(emulator::emulate(job, {.sampleBudget = 1000})), ::testing::HasSubstr("out-of-bounds write"));
}

} // namespace
} // namespace leeway::testing
