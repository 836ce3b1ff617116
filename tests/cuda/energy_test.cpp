// The real runner against the test doubles of the driver and of NVML.

#include "gpu-backends/cuda/cuda_backend.h"

#include "tests/cuda/driver_double.h"
#include "tests/cuda/test_kernels.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::DoubleNear;
using ::testing::Optional;

Job oneLaunchOf(const std::string& kernel, std::vector<Argument> arguments = {}) {
    return {compileKernels(sourcePath("tests/cuda/kernels.cu"), {kernel}),
            {{"a", ScalarType::I32, {1}}},
            {at(1, launchOf(kernel, 1, 1, std::move(arguments)))},
            0,
            JobGoal::Time};
}

std::optional<double> wattsOf(const Result<JobResult>& result) {
    const MeasuredTime time = must(result).time.value();
    return time.joules ? std::optional(*time.joules / time.medianMs * 1e3) : std::nullopt;
}

// The double's card draws 50 W for each letter of the kernel's name.
TEST(Energy, IsEachJobsOwnPowerOverItsTimeAndIsReadOnce) {
    const DriverDouble driver("", "counter");
    const auto backend = must(makeCudaBackend());
    const std::vector jobs{oneLaunchOf("line", {pointer(0)}), oneLaunchOf("bounded")};
    const auto results = backend->run(jobs, {}, {});
    EXPECT_THAT(wattsOf(results.at(0)), Optional(DoubleNear(200, 60)));
    EXPECT_THAT(wattsOf(results.at(1)), Optional(DoubleNear(350, 90)));
    EXPECT_EQ(wattsOf(backend->run({&jobs[1], 1}, {}, {}).at(0)), wattsOf(results[1]));
}

TEST(Energy, ComesFromPowerSamplesWhereNothingCountsIt) {
    const DriverDouble driver("", "samples");
    EXPECT_THAT(wattsOf(must(makeCudaBackend())->run(std::vector{oneLaunchOf("bounded")}, {}, {}).at(0)),
                Optional(DoubleNear(350, 1e-3)));
}

TEST(Energy, IsAbsentWithoutAWorkingSensorForThisCard) {
    for (const char* sensor : {"", "elsewhere", "stuck"}) {
        const DriverDouble driver("", sensor);
        EXPECT_FALSE(wattsOf(must(makeCudaBackend())->run(std::vector{oneLaunchOf("bounded")}, {}, {}).at(0)))
            << sensor;
    }
}

TEST(Energy, AJobThatCannotRunTwiceOnItsOwnDataKeepsItsTime) {
    const DriverDouble driver("", "counter");
    const auto backend = must(makeCudaBackend());
    const Job once = oneLaunchOf("trapUnlessFirst", {pointer(0), scalar(ScalarType::I32, number(0))});
    EXPECT_FALSE(wattsOf(backend->run({&once, 1}, {}, {}).at(0)));
    EXPECT_TRUE(wattsOf(backend->run(std::vector{oneLaunchOf("bounded")}, {}, {}).at(0)));
}

} // namespace
} // namespace leeway
