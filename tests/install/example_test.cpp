#include "core/workload/npy.h"
#include "tests/install/installed.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class LookupTable : public Installed {
protected:
    static constexpr int side = 128;

    static double distanceAt(int index) {
        const int row = index / side;
        return std::sqrt(2.0) * std::hypot((index % side + 0.5) / side - 0.5, (row + 0.5) / side - 0.5);
    }
    static double airyAt(int index) {
        const double x = 12 * distanceAt(index);
        return std::pow(2 * std::cyl_bessel_j(1, x) / x, 2);
    }
    [[nodiscard]] Array saved(const std::string& name) const {
        return must(readNpy(scratch.path() / "out" / (name + ".npy")));
    }

    /// `functions` are the source before a kernel that stores `value`, an expression in `x`, at 64 steps from 0 to 1.
    void writeWorkload(const std::string& functions, const std::string& value) const {
        must(writeFile(scratch.path() / "k.cu", functions + "\n__global__ void k(float* y) {\n" +
                                                    "    const float x = threadIdx.x / 64.0f;\n" +
                                                    "    y[threadIdx.x] = " + value + ";\n}\n"));
        must(writeFile(scratch.path() / "k.toml", R"(format = 1
source = "k.cu"
buffers.y = {type = "f32", shape = [65], output = true}
steps = [{kernel = "k", grid = [1], block = [65], args = ["y"]}])"));
    }

    std::filesystem::path workload = prefix / "share/leeway/examples/lookup-table/airy.toml";
};

TEST_F(LookupTable, TakesPureFunctionsAndSaysWhyNotOthers) {
    writeWorkload(R"(__device__ float gain = 2;
constexpr float third = 1.0f / 3;
__device__ float pure(float x) { return expf(x) * third; }
__device__ float reads(float x) { return x * gain; }
__device__ float rarelyWrites(float x) { if (x > 1e9f) gain = x; return x * x; }
__device__ float throughAnother(float x) { return reads(x) + 1; }
__device__ float perThread(float x) { return x + threadIdx.x; }
__device__ float shuffles(float x) { return x + __shfl_xor_sync(1, x, 0); }
__device__ float two(float x, float y) { return x * y; })",
                  "pure(x) + rarelyWrites(x) + throughAnother(x) + perThread(x) + shuffles(x) + two(x, x)");
    std::map<std::string, std::string> answers;
    const nlohmann::json inspection = json({"inspect", "k.toml", "--no-ranges", "--time-limit", "0.001"});
    for (const nlohmann::json& site : inspection["sites"])
        answers[site["id"]] = std::ranges::count(site["techniques"], "lookup-table") > 0
                                  ? "offered"
                                  : site["declined"].value("lookup-table", "no answer");
    EXPECT_EQ(answers["pure"], "offered");
    EXPECT_EQ(answers["reads"], "it is not pure: it uses 'gain', which lives outside the call");
    EXPECT_EQ(answers["rarelyWrites"], answers["reads"]);
    EXPECT_EQ(answers["throughAnother"], "in 'reads', " + answers["reads"]);
    EXPECT_EQ(answers["perThread"], "it is not pure: it depends on threadIdx.x");
    EXPECT_THAT(answers["shuffles"], HasSubstr("'__shfl_xor_sync', which is not known to be pure"));
    EXPECT_THAT(answers["two"], HasSubstr("from one float"));
    EXPECT_EQ(answers["k"], "no answer");
}

// A line between entries h apart is off by at most h^2 / 8 times the largest second derivative. That of the Airy
// pattern is 1/2, at its centre, and the kernel scales its argument by 12.
TEST_F(LookupTable, StaysWithinTheBoundOfInterpolationAndIsScoredByThePluginsMetric) {
    const nlohmann::json variant = json(
        {"run", workload, "--apply", "lookup-table:brightness:size=33:to=0.50", "--save-outputs", "out"})["variant"];
    EXPECT_EQ(variant["plan"][0], "lookup-table:brightness:size=33:from=0:to=0.5:read=linear");
    const Array exact = saved("baseline/picture");
    const Array approximate = saved("variant/picture");
    const double bound = std::pow(0.5 / 32, 2) / 8 * 0.5 * 12 * 12;
    double worst = 0;
    double brightest = 0;
    std::vector<double> errors;
    for (int i = 0; i < side * side; ++i) {
        worst = std::max(worst, std::abs(approximate.at(i) - airyAt(i)));
        brightest = std::max(brightest, exact.at(i));
        errors.push_back(std::abs(approximate.at(i) - exact.at(i)));
        if (distanceAt(i) > 0.501) {
            ASSERT_EQ(errors.back(), 0) << "outside the table";
        }
    }
    EXPECT_LE(worst, bound + 1e-6);
    EXPECT_GT(worst, bound / 2);

    std::ranges::sort(errors);
    const double percentile = errors[static_cast<std::size_t>(std::ceil(0.99 * side * side)) - 1];
    EXPECT_EQ(variant["outputs"]["picture"]["metric"], "p99");
    EXPECT_DOUBLE_EQ(variant["error"].get<double>(), percentile / brightest);
}

TEST_F(LookupTable, ItsEntriesAreWhatTheCompiledFunctionGives) {
    writeWorkload(R"(__device__ double halved(double x) { return x / 2; }
__host__ __device__ double odd(double x) {
    int steps = int(x * 7) % 4, i = 0;
    double sum = -1;
    do { sum += 1; } while (false);
    while (true) {
        if (i++ > steps) break;
        if (i == 2 && !(x < 0.5 || x > 0.9)) continue;
        sum -= x > 0.25 ? pow(x, i) : 7 / 2;
    }
    for (int k = 3; k; --k) sum *= 1.5;
    return sum;
}
__device__ float logarithm(float x) { return logf(x); })",
                  "odd(halved(2 * x)) + logarithm(1)");
    const nlohmann::json variant =
        json({"run", "k.toml", "--apply", "lookup-table:odd,halved:size=65:read=nearest"})["variant"];
    EXPECT_LT(variant["outputs"]["y"]["max_abs"], 1e-5);

    const auto refusalOf = [&](const Command& choices) {
        Command words{"run", "k.toml"};
        for (const std::string& choice : choices)
            words.insert(words.end(), {"--apply", "lookup-table:" + choice});
        const ProcessResult result = leeway(words);
        EXPECT_EQ(result.status, 2);
        return result.errorOutput;
    };
    EXPECT_THAT(refusalOf({"logarithm"}),
                StartsWith("k.cu:14: lookup-table declines 'logarithm': it has no finite value at 0"));
    EXPECT_THAT(refusalOf({"odd:size=8", "odd:size=9"}), HasSubstr("both write lookup_odd.cuh"));
}

TEST_F(LookupTable, ExportsAPatchThatNeedsNoPlugin) {
    for (const char* name : {"airy.toml", "airy.cu"})
        std::filesystem::copy(workload.parent_path() / name, scratch.path());
    const ProcessResult exported = leeway({"export", "airy.toml", "--apply", "lookup-table:brightness", "-o", "p"});
    EXPECT_EQ(exported.status, 0);
    EXPECT_THAT(exported.errorOutput, HasSubstr("the same outputs, bit for bit"));
    succeed({"patch", "-p1", "-i", "p"}, scratch.path());
    EXPECT_THAT(must(readFile(scratch.path() / "airy.cu")), HasSubstr("return lookup_brightness(distance);"));
    EXPECT_THAT(must(readFile(scratch.path() / "lookup_brightness.cuh")), HasSubstr("table[256]"));
}

TEST_F(LookupTable, IsSearched) {
    const nlohmann::json best = json({"explore", workload, "--set", "size=32", "--max-error", "0.1%", "--techniques",
                                      "lookup-table", "--max-plans", "3", "--fresh"})["best"];
    EXPECT_THAT(best["plan"].get<std::vector<std::string>>(), Contains(StartsWith("lookup-table:brightness:")));
    EXPECT_GT(best["speedup"], 2);
    EXPECT_LE(best["error"], 0.001);
}

TEST_F(LookupTable, WhatWasSavedOutlivesThePluginsVersion) {
    const nlohmann::json variant = json({"run", workload, "--set", "size=32", "--apply", "lookup-table:brightness",
                                         "--save", "a.leeway", "--name", "table"})["variant"];
    // This program has no plugin.
    const Variant kept = must(loadExploration(scratch.path() / "a.leeway")).variants.back();
    const Quality& quality = kept.figures.outputs.at("picture");
    EXPECT_EQ(nameOf(quality.metric), "p99");
    EXPECT_EQ(variant["error"], quality.metrics.at(quality.metric));
    EXPECT_EQ(variant["plan"][0], toString(kept.plan.front()));

    // A plugin of another version, which hides the user's own of the same name.
    std::string bytes = must(readFile(stage / "example/lookup-table.so"));
    const std::string stamp = "Leeway plugin, interface ";
    bytes[bytes.find(stamp) + stamp.size()] = '0';
    must(writeFile(scratch.path() / "old/lookup-table.so", bytes));
    variables.emplace_back("LEEWAY_PLUGIN_PATH=old");
    const ProcessResult run = leeway({"run", "a.leeway", "--variant", "table"});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errorOutput,
                AllOf(HasSubstr("old/lookup-table.so: the plugin is not loaded: it was built for version 0"),
                      HasSubstr("unknown metric 'p99'"), HasSubstr("if a plugin should add it")));
    const ProcessResult exported = leeway({"export", "a.leeway", "--variant", "table"});
    EXPECT_EQ(exported.status, 0);
    EXPECT_EQ(exported.output, kept.patch);
}

} // namespace
} // namespace leeway::testing
