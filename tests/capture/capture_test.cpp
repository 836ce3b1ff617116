// Through the command line, on the programs in programs/. Each checks itself, or prints a value that is worked out
// here.

#include "core/support/process.h"
#include "core/workload/npy.h"
#include "tests/cuda/driver_double.h"

#include <nlohmann/json.hpp>

namespace leeway::testing {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const Command heatProgram{"heat.cu", "plate.c", "-I", "inc", "-DHEIGHT=24", "-lm"};

Command operator+(Command first, const Command& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class Capture : public ::testing::Test {
protected:
    Capture() { copy(sourcePath("tests/capture/programs"), m_folder, std::filesystem::copy_options::recursive); }

    [[nodiscard]] ProcessResult run(const Command& words) const { return must(runProcess(words, m_folder)); }
    [[nodiscard]] ProcessResult leeway(const Command& words) const {
        return run(Command{"env", "TMPDIR=" + m_folder.string(), programFolder() / "leeway"} + words);
    }
    /// What the program printed is under `printed`.
    [[nodiscard]] Json json(Command words) const {
        words.insert(words.begin() + 1, {"--json", "--backend", m_backend});
        const ProcessResult result = leeway(words);
        if (result.status != 0)
            throw std::runtime_error(result.errorOutput);
        Json report = Json::parse(result.output);
        report["printed"] = result.errorOutput;
        return report;
    }
    [[nodiscard]] Json captureHost(const std::string& mode, const Command& flags = {}) const {
        return json(Command{"capture", "host.cu"} + flags + Command{"--", mode});
    }
    [[nodiscard]] std::string text(const std::string& file) const { return must(readFile(m_folder / file)); }
    [[nodiscard]] Array replayed(const std::string& workload, const std::string& buffer) const {
        std::ignore = json({"run", workload, "--save-outputs", "outputs"});
        return must(readNpy(m_folder / "outputs/baseline" / (buffer + ".npy")));
    }
    static std::vector<std::string> warningsOf(const Json& report) { return report["warnings"]; }
    static double nrmseIn(const std::string& printed) { return std::stod(printed.substr(printed.find("nrmse ") + 6)); }

    ScratchFolder m_scratch = must(ScratchFolder::create());
    std::filesystem::path m_folder = m_scratch.path() / "my program";
    std::string m_backend = "emulator";
};

TEST_F(Capture, AStencilFoldsAndItsPatchesRunInTheProgram) {
    const Command arguments{"--", "40", "7"};
    const Json report = json(Command{"capture"} + heatProgram + arguments);
    EXPECT_THAT(report["printed"].get<std::string>(), HasSubstr("sm_90, a clock"));
    EXPECT_LT(nrmseIn(report["printed"]), 1e-6);
    EXPECT_EQ(report["program_status"], 0);
    EXPECT_EQ(report["launches"], 7);
    EXPECT_EQ(report["replay"], Json::parse(R"([{"buffer": "in", "got_back": true, "same": true}])"));
    EXPECT_THAT(warningsOf(report), IsEmpty());
    EXPECT_THAT(text("heat.toml"),
                AllOf(HasSubstr(R"(options = ["-Iinc", "-DHEIGHT=24"])"), HasSubstr("shape = [24, 40]"),
                      HasSubstr(R"(file = "heat-data/in.npy")"), HasSubstr("values = [0.6, 0.1]"),
                      HasSubstr("repeat = 7"), HasSubstr(R"(args = ["out", "in", 40, "1 + 2 * pass"])"),
                      HasSubstr(R"(swap = ["out", "in"])")));
    EXPECT_THAT(leeway(Command{"capture"} + heatProgram + arguments).errorOutput,
                HasSubstr("heat.toml: the file exists"));

    // The patched program must find, against its own CPU code, the error that Leeway found against the baseline.
    for (const std::string plan : {"storage:in:to=f16", "perforate-output:out:scheme=rows"}) {
        const double error = json({"run", "heat.toml", "--apply", plan})["variant"]["error"];
        EXPECT_GT(error, 1e-4);
        ASSERT_EQ(leeway({"export", "heat.toml", "--apply", plan, "-o", "plan.patch"}).status, 0);
        ASSERT_EQ(run({"git", "apply", "plan.patch"}).status, 0);
        const ProcessResult patched = leeway(Command{"emulate"} + heatProgram + arguments);
        ASSERT_EQ(patched.status, 0) << patched.errorOutput;
        EXPECT_NEAR(nrmseIn(patched.output), error, 1e-6) << plan;
        ASSERT_EQ(run({"git", "apply", "--reverse", "plan.patch"}).status, 0);
    }
}

TEST_F(Capture, EveryKindOfMemoryAndArgumentReplays) {
    const Json report = json({"capture", "memory.cu", "other.cu", "-o", "new folder/all.toml"});
    EXPECT_THAT(report["printed"].get<std::string>(), HasSubstr("0 failures"));
    EXPECT_EQ(report["replay_same"], true);
    std::vector<std::string> gotBack;
    for (const Json& check : report["replay"])
        gotBack.push_back(check["buffer"]);
    EXPECT_THAT(gotBack,
                ::testing::IsSupersetOf({"data", "rows", "particles", "total", "calls", "rows_data", "samples"}));
    EXPECT_THAT(text("new folder/all.toml"),
                AllOf(HasSubstr(R"({"$buffer" = "data", offset = "16 + 16 * pass"})"),
                      HasSubstr(R"(gain = {x = 2, y = 0.5}}, "$null")"), HasSubstr("addRows<short, 7>"),
                      HasSubstr("shape = [3, 256]"), HasSubstr("struct Particle"), HasSubstr(R"(filter = "linear")"),
                      HasSubstr(R"(source = "all-kernels.cu")")));
    EXPECT_EQ(replayed("new folder/all.toml", "rows_data").at(10), 3 * 3 + 3 * 3);
}

TEST_F(Capture, AStructOfPointersProvesNothingSoWhatItPointsAtIsChecked) {
    const Json report = json({"capture", "pointers.cu"});
    EXPECT_EQ(report["replay"], Json::parse(R"([{"buffer": "to", "got_back": false, "same": true}])"));
    EXPECT_THAT(warningsOf(report), ElementsAre(HasSubstr("holds only pointers")));
    EXPECT_EQ(replayed("pointers.toml", "to").at(0), 3 + 1);
}

TEST_F(Capture, ALoopOnAFlagFoldsAndIsPointedOut) {
    const Json report = captureHost("flag");
    // 94 is halved seven times, and the eighth pass finds nothing to do.
    EXPECT_EQ(report["launches"], 1 + 8);
    EXPECT_LE(report["steps"], 5);
    EXPECT_EQ(report["replay_same"], true);
    EXPECT_THAT(warningsOf(report), ElementsAre(HasSubstr("read 'busy' back 7 times")));
    EXPECT_EQ(replayed("host.toml", "values").at(31), 94.0 / 128);
}

TEST_F(Capture, WhatTheHostComputesFromResultsIsKeptAndPointedOut) {
    const Json report = captureHost("feedback");
    EXPECT_EQ(report["replay_same"], true);
    EXPECT_THAT(warningsOf(report), ElementsAre(HasSubstr("wrote 'values' before launch 3"),
                                                HasSubstr("computed 'by' (23.5, then others) for 'shift'")));
    EXPECT_EQ(replayed("host.toml", "values").at(0), 1 - (94 + 23.5));
}

TEST_F(Capture, AKernelAndARangeCanBePicked) {
    const Json report = captureHost("flag", {"--kernel", "halve", "--launches", "2-3"});
    EXPECT_EQ(report["kernels"], Json::array({"halve"}));
    EXPECT_EQ(report["launches"], 2);
    EXPECT_EQ(report["program_status"], nullptr);
    EXPECT_EQ(must(readNpy(m_folder / "host-data/values.npy")).at(31), 94.0 / 2);
    EXPECT_EQ(replayed("host.toml", "values").at(31), 94.0 / 8);
}

TEST_F(Capture, ManyLaunchesFoldOrAreCut) {
    const Json regular = captureHost("many");
    EXPECT_EQ(regular["launches"], 5001);
    EXPECT_LE(regular["steps"], 5);
    EXPECT_EQ(regular["replay_same"], true);
    const Json irregular = captureHost("irregular", {"--force"});
    EXPECT_LE(irregular["steps"], 5000);
    EXPECT_EQ(irregular["replay_same"], true);
    EXPECT_THAT(warningsOf(irregular), ElementsAre(HasSubstr("cut after launch " + irregular["launches"].dump())));
}

TEST_F(Capture, WhatCameBeforeACrashIsKept) {
    const Json crashed = captureHost("crash");
    EXPECT_THAT(warningsOf(crashed), ElementsAre(HasSubstr("killed by SIGSEGV")));
    EXPECT_EQ(crashed["replay"], Json::parse(R"([{"buffer": "values", "got_back": false, "same": true}])"));
}

TEST_F(Capture, AVariableThatIsResetForEachBatchKeepsEveryTotal) {
    EXPECT_EQ(json({"capture", "batches.cu", "--", "totals"})["replay_same"], true);
    EXPECT_EQ(replayed("batches.toml", "total").at(0), 3 * 31 * 32 / 2);
}

TEST_F(Capture, AResultWhoseEdgeTheHostClearsIsStillAnOutput) {
    const Json report = json({"capture", "batches.cu", "--", "edge"});
    EXPECT_THAT(warningsOf(report), ElementsAre(HasSubstr("changed 'values' before it read it back")));
    EXPECT_EQ(replayed("batches.toml", "values").at(31), 31 * 31);
}

TEST_F(Capture, NoFileOfTheUsersIsReplaced) {
    must(writeFile(m_folder / "host-data/values.npy", "mine"));
    const ProcessResult result = leeway({"capture", "host.cu", "--backend", "emulator", "--", "plain"});
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.errorOutput, HasSubstr("host-data: the folder for the workload's data is in use"));
    EXPECT_EQ(text("host-data/values.npy"), "mine");
}

TEST_F(Capture, WhatCannotBeCapturedIsNamed) {
    const auto refusal = [&](const Command& words, int status) {
        const ProcessResult result = leeway(Command{"capture", "--backend", "emulator", "-o", "w.toml"} + words);
        EXPECT_EQ(result.status, status) << result.errorOutput;
        EXPECT_FALSE(exists(m_folder / "w.toml"));
        return result.errorOutput;
    };
    EXPECT_THAT(refusal({"host.cu", "-lcublas", "--", "library"}, 3), HasSubstr("calls cublasCreate_v2, from cuBLAS"));
    EXPECT_THAT(refusal({"host.cu", "--", "fault"}, 3),
                AllOf(HasSubstr("host.cu:18: out-of-bounds read"), HasSubstr("up to number 1")));
    EXPECT_THAT(refusal({"host.cu", "--", "huge"}, 2), HasSubstr("the limit is 1 GiB"));
    EXPECT_THAT(refusal({"host.cu", "--kernel", "halve", "--", "plain"}, 2),
                AllOf(HasSubstr("without launching 'halve'"), HasSubstr("it launched shift")));
    EXPECT_THAT(refusal({"heat.cu"}, 2), AllOf(HasSubstr("heat.cu:2: plate.h"), HasSubstr("with -I")));
    EXPECT_THAT(refusal({"other.cu"}, 2), HasSubstr("has no main()"));
}

TEST_F(Capture, FilesThatDoNotCompileAsOneAreCut) {
    must(writeFile(m_folder / "clash.cu", R"(static __device__ int factor = 2;
void launchOther(int* values);
__global__ void fillIn(int* values) { values[threadIdx.x] = factor; }
int main() {
    int* values;
    cudaMalloc(&values, 16);
    fillIn<<<1, 4>>>(values);
    launchOther(values);
})"));
    const Json report = json({"capture", "clash.cu", "other.cu"});
    EXPECT_EQ(report["kernels"], Json::array({"fillIn"}));
    EXPECT_THAT(warningsOf(report), ElementsAre(HasSubstr("cut after launch 1: the next kernel is in another file")));
    EXPECT_FALSE(exists(m_folder / "clash-kernels.cu"));
}

TEST_F(Capture, EmulateGivesTheProgramsOwnOutputAndStatus) {
    const ProcessResult result = leeway({"emulate", "host.cu", "--", "fail"});
    EXPECT_EQ(result.output, "last 94\n");
    EXPECT_EQ(result.status, 7);
}

/// The driver's double makes Leeway see a card. The stand-in then serves as the double of the real runtime.
TEST_F(Capture, WithAGpuTheCallsGoToTheRealRuntime) {
    const DriverDouble driver;
    m_backend = "cuda";
    const ProcessResult refused = leeway({"capture", "host.cu", "-DNO_LIBRARY", "--backend", "cuda", "--", "plain"});
    // NVIDIA's own runtime got them, and finds too little in the double to run a kernel.
    EXPECT_THAT(refused.errorOutput, AllOf(HasSubstr("the device failed: "), HasSubstr("driver")));
    EXPECT_EQ(refused.status, 3);

    setenv("LEEWAY_CUDART", (programFolder() / "libleeway-cudart.so").c_str(), 1);
    const Json report = captureHost("flag", {"-DNO_LIBRARY"});
    unsetenv("LEEWAY_CUDART");
    EXPECT_EQ(report["backend"], "cuda");
    EXPECT_EQ(report["launches"], 9);
    EXPECT_EQ(report["replay_same"], true);
}

} // namespace
} // namespace leeway::testing
