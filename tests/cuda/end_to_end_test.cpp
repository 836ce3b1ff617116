// The programs as a user starts them, with the driver's test double for a card.

#include "app/gpu_check/manifest.h"
#include "core/job/job_folder.h"
#include "core/support/process.h"
#include "tests/cuda/driver_double.h"
#include "tests/job/jobs.h"

#include <nlohmann/json.hpp>

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class EndToEnd : public ::testing::Test {
protected:
    void SetUp() override {
        must(writeFile(folder / "third.cu", R"(__global__ void third(float* y, const float* x) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = x[i] / 3;
    y[i] = value;
})"));
        must(writeFile(folder / "third.toml", R"(format = 1
source = "third.cu"
params = { n = 8192 }
timing = { n = 16384 }
buffers.x = { type = "f32", shape = ["n"], uniform = [1, 2] }
buffers.y = { type = "f32", shape = ["n"], output = true }
steps = [{ kernel = "third", grid = ["n / 64"], block = [64], args = ["y", "x"] }]
)"));
        must(writeFile(folder / "plans.txt", "# a comment\nthird.toml precision:value:to=f16\n"));
    }

    [[nodiscard]] ProcessResult start(const std::string& program, Command arguments) const {
        arguments.insert(arguments.begin(), programFolder() / program);
        return must(runProcess(arguments, folder));
    }

    [[nodiscard]] nlohmann::json runAsJson() const {
        const ProcessResult ran = start("leeway", {"run", "third.toml", "--apply", "precision:value:to=f16", "--json"});
        EXPECT_EQ(ran.status, 0) << ran.errorOutput;
        return nlohmann::json::parse(ran.output);
    }

    [[nodiscard]] ProcessResult pack(const std::string& flag) const {
        return start("leeway-gpu-check", {"pack", "check", "--plans", "plans.txt", flag});
    }

    void runPacked() const {
        const ProcessResult ran = must(runProcess({folder / "check/run"}));
        ASSERT_EQ(ran.status, 0) << ran.errorOutput;
        EXPECT_TRUE(exists(folder / "check/results.tar.gz"));
    }

    [[nodiscard]] ProcessResult compare() const { return start("leeway-gpu-check", {"compare", "check"}); }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path folder = scratch.path();
};

TEST_F(EndToEnd, CalibrationWritesNothingThatItCouldNotMeasure) {
    const auto expect = [&](const Command& words, int status, const char* message) {
        const ProcessResult ran = start("leeway", words);
        EXPECT_EQ(ran.status, status) << ran.errorOutput;
        EXPECT_THAT(ran.errorOutput, HasSubstr(message));
    };
    must(writeFile(folder / "mine.csv", "like,a40\n"));
    {
        const DriverDouble absent("no-card");
        expect({"calibrate"}, 3, "calibration needs a GPU, but there is no usable NVIDIA card");
    }
    const DriverDouble driver;
    expect({"calibrate", "-o", "third.cu", "--force"}, 2, "ends in .csv");
    expect({"calibrate", "-o", "mine.csv"}, 2, "mine.csv: the file exists");
    // On the double, every kernel takes the same time.
    expect({"calibrate", "-o", "mine.csv", "--force"}, 3, "cannot measure shared_latency_cyc");
    EXPECT_EQ(must(readFile(folder / "mine.csv")), "like,a40\n");
}

TEST_F(EndToEnd, AutoMeasuresOnACardAndModelsWithoutOne) {
    nlohmann::json modelled;
    {
        const DriverDouble driver("no-card");
        modelled = runAsJson();
    }
    const DriverDouble driver;
    nlohmann::json measured = runAsJson();
    EXPECT_EQ(modelled["backend"], "emulator");
    EXPECT_EQ(modelled["variant"]["time"]["basis"], "modelled");
    EXPECT_EQ(measured["backend"], "cuda");
    EXPECT_EQ(measured["device"], "test-double");
    EXPECT_EQ(measured["baseline"]["time"]["basis"], "measured");
    EXPECT_EQ(measured["variant"]["time"]["basis"], "measured");
    EXPECT_FLOAT_EQ(measured["variant"]["time"]["ms"].get<float>(), 0.001);
    EXPECT_EQ(measured["variant"]["error"], modelled["variant"]["error"]);
    EXPECT_GT(measured["variant"]["error"], 0);
}

TEST_F(EndToEnd, AskingForCudaWithoutACardSaysWhy) {
    const DriverDouble driver("no-card");
    const ProcessResult ran = start("leeway", {"run", "third.toml", "--backend", "cuda"});
    EXPECT_EQ(ran.status, 3);
    EXPECT_THAT(ran.errorOutput, HasSubstr("there is no usable NVIDIA card"));
}

TEST_F(EndToEnd, GpuCheckPassesWhatAgreesAndNamesWhatDoesNot) {
    const DriverDouble driver;
    ASSERT_EQ(pack("--device=a40").status, 0);
    EXPECT_THAT(pack("--device=a40").errorOutput, HasSubstr("check: the folder is not empty"));
    EXPECT_THAT(compare().errorOutput, HasSubstr("check: the folder has no results yet"));
    runPacked();
    const ProcessResult agreed = compare();
    EXPECT_EQ(agreed.status, 0) << agreed.output << agreed.errorOutput;
    EXPECT_THAT(agreed.output, ContainsRegex(R"(\| third +\| precision:value:to=f16 \| 0\.0002[0-9]* +\| 0 )"));

    const std::filesystem::path results = folder / "check/results";
    const std::vector<gpu_check::Case> cases = must(gpu_check::readManifest(folder / "check")).cases;
    EXPECT_EQ(must(readResult(results, cases.at(1).timeJob)).launches.at(0).shape.grid.x, 256U);
    JobResult result = must(readResult(results, cases.at(1).outputsJob));
    std::vector<double> values = valuesOf(result.outputs.at("y"));
    values.back() += 0.01;
    result.outputs["y"] = arrayOf(ScalarType::F32, {values.size()}, values);
    result.launches.at(0).driver->blocksPerSm = 5;
    must(writeResult(results, cases.at(1).outputsJob, result));
    must(writeResult(results, cases.at(0).timeJob, failure(ErrorKind::KernelFault, "it broke")));
    const ProcessResult differed = compare();
    EXPECT_EQ(differed.status, 1);
    EXPECT_THAT(differed.output,
                AllOf(HasSubstr("to=f16: the emulator's outputs differ from the card's by 0.0002"),
                      HasSubstr("kernel 'third' has 5 blocks on an SM by the driver, but 32 by Leeway"),
                      HasSubstr("FAILED third baseline: it broke")));
}

TEST_F(EndToEnd, ACompactFolderIsSmallAndStillChecksRegisters) {
    const DriverDouble driver;
    ASSERT_EQ(pack("--compact").status, 0);
    runPacked();
    const std::string job = must(gpu_check::readManifest(folder / "check")).cases.at(0).outputsJob;
    EXPECT_LE(must(readJob(folder / "check/jobs", job)).buffers.at(0).initial->size(), 4096U);
    EXPECT_EQ(must(readResult(folder / "check/results", job)).outputs.at("y").size(), 512U);
    // The double says that every kernel has one register.
    EXPECT_THAT(compare().output,
                AllOf(HasSubstr("kernel 'third' has 1 registers by the driver"), Not(HasSubstr("outputs differ"))));
}

} // namespace
} // namespace leeway
