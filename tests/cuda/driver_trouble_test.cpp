// What only the driver's test double can show: broken drivers, and how the runner uses the card.

#include "gpu-backends/cuda/cuda_backend.h"

#include "tests/cuda/driver_double.h"
#include "tests/cuda/test_kernels.h"
#include "tests/full_disk.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::HasSubstr;

/// Two jobs to time: one launch of `greet`, and three of `bounded`.
std::vector<Job> twoJobs() {
    const JobCode code = compileKernels(sourcePath("tests/cuda/kernels.cu"), {"greet", "bounded"});
    const std::vector<JobBuffer> buffers{{"a", ScalarType::I32, {1}, arrayOf(ScalarType::I32, {1}, {3})}};
    return {{code, buffers, {at(1, launchOf("greet", 1, 1, {scalar(ScalarType::I32, number(0))}))}, 0, JobGoal::Time},
            {code,
             buffers,
             {at(1, ReadStep{0, 0, number(0)}), at(2, RepeatStep{variable(0), {}, {at(3, launchOf("bounded", 1, 1))}})},
             1,
             JobGoal::Time}};
}

TEST(DriverTrouble, ThereIsNoBackendWithoutAUsableCard) {
    for (const auto& [trouble, reason] : {std::pair{"no-card", "there is no usable NVIDIA card"},
                                          {"old-driver", "supports CUDA 12.4, but Leeway compiles for CUDA 13"},
                                          {"old-card", "has compute capability 7.0, but CUDA 13 needs 7.5"}}) {
        const DriverDouble driver(trouble);
        EXPECT_THAT(errorOf(makeCudaBackend()), AllOf(HasSubstr(reason), HasSubstr("--backend emulator")));
    }
}

TEST(DriverTrouble, ACrashOfTheRunnerCostsOnlyTheJobInHand) {
    const DriverDouble driver("crash:bounded");
    const auto results = must(makeCudaBackend())->run(twoJobs(), {}, {});
    EXPECT_TRUE(must(results.at(0)).time);
    EXPECT_THAT(errorOf(results.at(1)), HasSubstr("leeway-cuda-runner ended with status 9"));
}

TEST(DriverTrouble, AFullDiskIsTheMachinesFailureAndPasses) {
    const DriverDouble driver;
    const std::shared_ptr<Backend> backend = must(makeCudaBackend());
    const std::vector<Job> jobs = twoJobs();
    const Result<JobResult> lost = withFullDisk([&] { return backend->run(jobs, {}, {}); }).at(0);
    ASSERT_THAT(errorOf(lost), HasSubstr("make room"));
    EXPECT_EQ(lost.error().kind, ErrorKind::BackendFailure);
    EXPECT_TRUE(must(backend->run(jobs, {}, {}).at(0)).time);
}

TEST(DriverTrouble, AFaultInATimedRepeatCostsOnlyThatJob) {
    const DriverDouble driver("flaky:greet");
    const auto results = must(makeCudaBackend())->run(twoJobs(), {}, {});
    EXPECT_THAT(errorOf(results.at(0)), HasSubstr("a timed repeat of the steps faulted"));
    EXPECT_TRUE(must(results.at(1)).time);
}

TEST(RunnerUse, CudaStartsOnceAndRepeatsAlternateAndTimeOnlyTheSteps) {
    const DriverDouble driver;
    const std::shared_ptr<Backend> backend = must(makeCudaBackend());
    EXPECT_EQ(backend->gpu()->dramPeakGbPerS, 64);
    for (int batch = 0; batch < 2; ++batch) {
        const auto results = backend->run(twoJobs(), {}, {});
        EXPECT_FLOAT_EQ(must(results.at(0)).time->medianMs, 0.001);
        EXPECT_FLOAT_EQ(must(results.at(1)).time->medianMs, 0.003);
        EXPECT_EQ(results[1]->time->spreadMs, 0);
    }
    EXPECT_THAT(driver.log(), ::testing::MatchesRegex("start\n(graph greet\ngraph bounded\n){8,}"));
}

} // namespace
} // namespace leeway
