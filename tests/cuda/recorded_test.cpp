// Holds Leeway to what an H200 gave for the jobs in recorded.tar.xz. docs/gpu.md says how to record them again.

#include "app/gpu_check/compare.h"
#include "core/job/job_folder.h"
#include "core/model/card.h"
#include "core/support/process.h"
#include "gpu-backends/emulator/emulator_backend.h"
#include "tests/testing.h"

namespace leeway {
namespace {

using namespace leeway::testing;

class RecordedCard : public ::testing::Test {
protected:
    void SetUp() override {
        const ProcessResult ran = must(runProcess({"tar", "-xf", sourcePath("tests/cuda/recorded.tar.xz")}, folder));
        ASSERT_EQ(ran.status, 0) << ran.errorOutput;
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path folder = scratch.path();
};

TEST_F(RecordedCard, AgreesWithTheEmulatorAndTheOccupancy) {
    const gpu_check::Comparison comparison = must(gpu_check::compareFolder(folder, *makeEmulatorBackend()));
    EXPECT_GE(comparison.findings.size(), 32U);
    for (const gpu_check::Finding& finding : comparison.findings) {
        SCOPED_TRACE(finding.subject.workload + " " + finding.subject.plan);
        EXPECT_THAT(finding.problems, ::testing::IsEmpty());
        EXPECT_GT(finding.driver.blocksPerSm, 0); // Without the driver's figures there is nothing to disagree with.
    }
}

TEST_F(RecordedCard, IsListedWithItsDriversFigures) {
    const auto figuresOf = [](const GpuDescription& gpu) {
        return std::tuple(gpu.name, gpu.computeMajor, gpu.computeMinor, gpu.smCount, gpu.smClockMhz,
                          static_cast<int>(gpu.dramPeakGbPerS), gpu.l2Bytes, gpu.registersPerSm, gpu.maxThreadsPerSm,
                          gpu.maxBlocksPerSm, gpu.sharedBytesPerSm, gpu.sharedBytesPerBlockOptIn,
                          gpu.sharedBytesReservedPerBlock);
    };
    const GpuDescription driver = must(readGpu(folder / "results"));
    EXPECT_EQ(figuresOf(must(findCard(cardOf(driver).name)).gpu), figuresOf(driver));
}

} // namespace
} // namespace leeway
