#include "core/workload/npy.h"
#include "tests/trial.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace leeway::testing {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class CommandLine : public ::testing::Test {
protected:
    /// Runs above the workload's folder, as paths in messages have to work from there.
    [[nodiscard]] ProcessResult leeway(Command words) const {
        words.insert(words.begin(), programFolder() / "leeway");
        words.insert(words.end(), {"--backend", "emulator"});
        return must(runProcess(words, trial.folder().parent_path()));
    }
    [[nodiscard]] Json json(Command words) const {
        words.emplace_back("--json");
        const ProcessResult result = leeway(words);
        EXPECT_EQ(result.status, 0) << result.errorOutput;
        return Json::parse(result.output);
    }

    Trial trial{R"(__global__ void k(const float* in, float* out, int n) {
    float x = in[threadIdx.x];
    while (n == 1) out[0] += x;
    out[threadIdx.x * (n == 2 ? 1000 : 1)] = x;
})"};
    std::string workload = "my kernels/k.toml";
};

TEST_F(CommandLine, InspectListsSitesAndKernels) {
    const Json result = json({"inspect", workload});
    const Json& variable = result["sites"][1];
    EXPECT_EQ(variable["id"], "k.x");
    EXPECT_EQ(variable["kind"], "variable");
    EXPECT_EQ(variable["line"], 2);
    EXPECT_EQ(variable["type"], "f32");
    EXPECT_EQ(variable["techniques"], Json::array({"precision", "merge"}));
    EXPECT_THAT(result["sites"][2]["declined"]["perforate-loop"].get<std::string>(), HasSubstr("might never end"));
    EXPECT_EQ(result["kernels"][0]["occupancy"], 0.5); // 32 blocks of one warp, of 64 warps.
    EXPECT_EQ(result["kernels"][0]["limited_by"], "blocks");
}

TEST_F(CommandLine, InspectGivesRangesOrSaysWhyNot) {
    const Json variable = json({"inspect", workload})["sites"][1];
    EXPECT_EQ(variable["range"]["min"], 1.0F / 7);
    EXPECT_EQ(variable["range"]["max"], 101.0F / 7); // At element 30.
    EXPECT_EQ(variable["flags"], Json::object());

    const ProcessResult faulty = leeway({"inspect", workload, "--set", "n=2"});
    EXPECT_EQ(faulty.status, 0);
    EXPECT_THAT(faulty.output, AllOf(HasSubstr("no ranges: k.cu:4: out-of-bounds write"),
                                     HasSubstr("accumulator (k.cu:3)"), HasSubstr("KERNEL")));
    const Json endless = json({"inspect", workload, "--set", "n=1", "--time-limit", "0.2"});
    EXPECT_THAT(endless["ranges"]["failure"].get<std::string>(), HasSubstr("k.cu:3: "));
    EXPECT_EQ(endless["sites"][1]["range"], nullptr);
}

TEST_F(CommandLine, ErrorsGivesAHistogramAndEachVariablesOwn) {
    const Json result = json({"errors", workload, "--apply", "precision:x", "--reference", "f64"});
    EXPECT_EQ(result["reference"], "f64");
    EXPECT_EQ(result["baseline_error"], 0); // It only copies.
    int tooHigh = 0;
    for (int i = 0; i < Trial::threads; ++i)
        tooHigh += toF16(Trial::input(i)) > Trial::input(i);
    for (const Json& bin : result["histograms"]["out"]["bins"])
        tooHigh -= bin["too_high"].get<int>();
    EXPECT_EQ(tooHigh, 0);
    EXPECT_EQ(result["iterations"]["count"], 0);
    EXPECT_EQ(result["variables"][0]["choice"], "precision:k.x:to=f16");
    EXPECT_EQ(result["variables"][0]["error"], result["error"]);
    EXPECT_THAT(leeway({"errors", workload, "--reference", "f128"}).errorOutput,
                HasSubstr("f128 not in {baseline,f64}"));
}

TEST_F(CommandLine, RunComparesAndSavesOutputs) {
    const Json result =
        json({"run", "--apply", "precision:x", workload, "--save-outputs", "results", "--device", "a40"});
    EXPECT_EQ(result["format"], 1);
    EXPECT_EQ(result["backend"], "emulator");
    EXPECT_EQ(result["device"], "a40");
    EXPECT_EQ(result["baseline"]["time"]["basis"], "modelled");
    EXPECT_EQ(result["baseline"]["counters"]["global_sectors"], 8); // 128 bytes in, and 128 out.
    EXPECT_EQ(result["variant"]["plan"], Json::array({"precision:k.x:to=f16:math=wide"}));

    double errors = 0;
    double values = 0;
    for (int i = 0; i < Trial::threads; ++i) {
        errors += std::pow(double{toF16(Trial::input(i))} - Trial::input(i), 2);
        values += std::pow(Trial::input(i), 2);
    }
    EXPECT_NEAR(result["variant"]["error"].get<double>(), std::sqrt(errors / values), 1e-12);
    EXPECT_EQ(result["variant"]["outputs"]["out"]["nrmse"], result["variant"]["error"]);
    EXPECT_EQ(must(readNpy(trial.folder() / "../results/baseline/out.npy")).at(1), Trial::input(1));
    EXPECT_EQ(must(readNpy(trial.folder() / "../results/variant/out.npy")).at(1), toF16(Trial::input(1)));
    EXPECT_FALSE(json({"run", workload}).contains("variant"));
}

TEST_F(CommandLine, ProfileSaysWhereTheTimeGoesAndMakesNoOutputs) {
    trial.write("big.cu", R"(__global__ void k(float* out, const float* in) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = in[i];
    out[i] = 2 * x;
})");
    trial.write("big.toml", R"(format = 1
source = "big.cu"
buffers.in = {type = "f32", shape = [67108864]}
buffers.out = {type = "f32", shape = [67108864]}
steps = [{kernel = "k", grid = [65536], block = [1024], args = ["out", "in"]}]
)");
    const Command words{"profile", "my kernels/big.toml", "--apply", "precision:x", "--device", "a40"};
    const Json result = json(words);
    const Json& baseline = result["baseline"];
    EXPECT_FALSE(result["variant"].contains("outputs") || result["variant"].contains("error"));
    EXPECT_EQ(result["variant"]["verdict"], "unclear");
    EXPECT_GT(baseline["time"]["band"], 1);
    EXPECT_EQ(baseline["energy"]["basis"], "modelled");
    EXPECT_EQ(baseline["model"]["bound"], "dram_bandwidth");
    const Json& launch = baseline["launches"].at(0);
    EXPECT_NEAR(launch["memory"]["dram"]["read_bytes"].get<double>(), 1 << 28, 1 << 22);
    EXPECT_THAT(launch["lines"].at(0)["line"].get<int>(), ::testing::AnyOf(3, 4));
    EXPECT_THAT(leeway(words).output, AllOf(HasSubstr("k is limited by DRAM bandwidth"), HasSubstr("float x = in[i];"),
                                            HasSubstr("(modelled, a40: no clear difference)")));
}

TEST_F(CommandLine, RegistersNamesThePeakAndExploreSaysWhyNoStepIsInReach) {
    EXPECT_THAT(json({"registers", workload})["kernels"][0]["peak"]["holders"].dump(), HasSubstr(R"("name":"out")"));

    const Json search = json({"explore", workload, "--goal", "occupancy", "--max-error", "1%"});
    EXPECT_EQ(search["evaluated"], 0);
    EXPECT_EQ(search["pruned"], 2);
    EXPECT_EQ(search["best"]["plan"], Json::array());
    EXPECT_EQ(search["front"].size(), 1);
    EXPECT_THAT(search["kernels"][0]["pruned"][0]["reason"], HasSubstr("limited by blocks"));
}

TEST_F(CommandLine, ExitStatusTellsTheKindOfFailure) {
    const auto expect = [&](const Command& words, int status, const auto& message) {
        const ProcessResult result = leeway(words);
        EXPECT_EQ(result.status, status) << result.errorOutput;
        EXPECT_THAT(result.errorOutput, message);
    };
    expect({"run", workload, "--apply", "precision:x", "--max-error", "1%"}, 0, "");
    expect({"run", workload, "--apply", "precision:x", "--max-error", "1e-5"}, 1,
           HasSubstr("over the budget of 0.001 %"));
    expect({"run", workload, "--max-error", "small"}, 2, HasSubstr("write 5% or 0.05"));
    expect({"run", "missing.toml"}, 2, StartsWith("missing.toml: cannot read"));
    expect({"run", workload, "--device", "h100-smx"}, 2, HasSubstr("h100-sxm"));
    expect({"export", workload, "--apply", "precision:x", "-o", "my kernels/k.cu"}, 2, HasSubstr("is not a patch"));
    expect({"rnu"}, 2, HasSubstr("there is no command 'rnu'"));
    expect({"run", workload, "--set", "n=2"}, 3, AllOf(StartsWith("my kernels/k.cu:4:"), HasSubstr("'out'")));
    expect({"run", workload, "--set", "n=1", "--timeout", "0.5"}, 3, StartsWith("my kernels/k.cu:3:"));
}

TEST_F(CommandLine, ShowsProgressOnlyOnATerminalAndClearsItForTheResult) {
    trial.write("long.toml", R"(format = 1
source = "k.cu"
buffers.out = {type = "f32", shape = [1024], output = true}
steps = [{kernel = "k", grid = [10000000], block = [1024], args = ["out", "out", 0]}]
)");
    const std::string command =
        "'" + (programFolder() / "leeway").string() + "' run 'my kernels/long.toml' --backend emulator --timeout 1.5";
    // `script` lends it a terminal.
    EXPECT_THAT(must(runProcess({"script", "-qc", command, "/dev/null"}, trial.folder().parent_path())).output,
                AllOf(HasSubstr("\rrunning, "), HasSubstr(" \rmy kernels/")));
    EXPECT_THAT(leeway({"run", "my kernels/long.toml", "--timeout", "1.5"}).errorOutput, StartsWith("my kernels/"));
}

TEST_F(CommandLine, SavedVariantsAddUpAndOutliveTheirSource) {
    const Json first = json({"run", workload, "--apply", "precision:x", "--save", "x.leeway", "--name", "half"});
    const Json second = json({"run", workload, "--apply", "precision:x:to=bf16", "--save", "x.leeway"});
    const std::string source = trial.read("k.cu");
    trial.write("k.cu", "edited");

    const Json listed = json({"inspect", "x.leeway"});
    EXPECT_THAT(listed["warnings"][0].get<std::string>(), HasSubstr("k.cu has changed"));
    EXPECT_EQ(listed["variants"][2]["name"], "A");
    EXPECT_EQ(listed["variants"][2]["error"], second["variant"]["error"]);
    EXPECT_EQ(json({"run", "x.leeway", "--variant", "half"})["variant"]["error"], first["variant"]["error"]);
    EXPECT_THAT(leeway({"run", "x.leeway", "--variant", "hafl"}).errorOutput, HasSubstr("did you mean 'half'?"));

    EXPECT_EQ(json({"export", "x.leeway", "--variant", "half", "-o", "x.patch"})["differs"], false);
    trial.write("k.cu", source);
    succeed({"git", "apply", "../x.patch"}, trial.folder());
    EXPECT_THAT(trial.read("k.cu"), HasSubstr("leeway::as_f16<float> x"));
}

} // namespace
} // namespace leeway::testing
