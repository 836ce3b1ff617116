#include "core/explore/faults/fault_campaign.h"
#include "core/explore/faults/fault_map.h"
#include "core/explore/faults/trained.h"
#include "tests/trial.h"

#include <nlohmann/json.hpp>

#include <sstream>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

const char* const scalingSource = R"(__global__ void k(const float* in, float* out, int n) {
    float kept = in[threadIdx.x];
    float unused = in[threadIdx.x + 32];
    if (n == 0)
        out[threadIdx.x + 32] = unused;
    out[threadIdx.x] = kept + (n == 1 ? unused : -0.0f);
})";

/// The emulator as a cluster, whose jobs can be made to go wrong.
class FlakyCluster final : public Backend {
public:
    std::vector<std::size_t> batches;
    std::function<void(const FaultOrder&, Result<JobResult>&)> spoil = [](const FaultOrder&, Result<JobResult>&) {};

    [[nodiscard]] std::string name() const override { return "cluster"; }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return {}; }
    [[nodiscard]] std::size_t width() const override { return 7; }
    std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                       const Control& control) override {
        batches.push_back(jobs.size());
        std::vector<Result<JobResult>> results = m_emulator->run(jobs, options, control);
        for (std::size_t job = 0; job < jobs.size(); ++job)
            spoil(*jobs[job].faults, results[job]);
        return results;
    }

private:
    std::shared_ptr<Backend> m_emulator = emulatorEnvironment().backend;
};

class Campaign : public ::testing::Test {
protected:
    FaultCampaign campaignOf(std::uint64_t runs, FaultGroup group = FaultGroup::All) {
        FaultCampaign campaign(must(prepareFaults(trial.explorer(), {}, group)));
        campaign.extendTo(runs);
        return campaign;
    }
    static FaultCampaign finished(FaultCampaign campaign, const Environment& environment) {
        while (!campaign.isFinished())
            campaign.advance(environment);
        return campaign;
    }
    [[nodiscard]] ProcessResult faults(Command words) const {
        words.insert(words.begin(), {programFolder() / "leeway", "faults", "k.toml", "--backend", "emulator"});
        return must(runProcess(words, trial.folder()));
    }

    Trial trial{scalingSource};
    std::shared_ptr<FlakyCluster> cluster = std::make_shared<FlakyCluster>();
    Environment onCluster{.backend = cluster};
};

TEST_F(Campaign, NamesTheVariablesAndLinesThatFaultsStrike) {
    const FaultMap map = faultMapOf(finished(campaignOf(200, FaultGroup::Load), emulatorEnvironment()));
    const auto figuresOf = [&](const std::string& label) {
        const auto found = std::ranges::find(map.sites, label, &FaultSite::label);
        return found == map.sites.end() ? FaultFigures{} : found->figures;
    };
    // A value that is stored as it is shows every flip, and one that is never chosen shows none.
    for (const char* label : {"k.kept", "k.cu:2"})
        EXPECT_EQ(figuresOf(label).count(FaultOutcome::Corrupted), map.whole.count(FaultOutcome::Corrupted)) << label;
    for (const char* label : {"k.unused", "k.cu:3"})
        EXPECT_EQ(figuresOf(label).count(FaultOutcome::Masked), map.whole.count(FaultOutcome::Masked)) << label;
    EXPECT_EQ(figuresOf("k.kept").runs() + figuresOf("k.unused").runs(), 200U);
    EXPECT_NEAR(map.whole.rate(FaultOutcome::Masked).value, 0.5, 0.14);
    EXPECT_DOUBLE_EQ(figuresOf("k.kept").share, 0.5);
    EXPECT_EQ(map.instructions, 64U);
    EXPECT_EQ(map.sites.front().label(), "k.kept");
}

TEST_F(Campaign, AChangeToAnOutputOfZerosIsNotCalledANaN) {
    trial.write("k.cu", "__global__ void k(const int* in, int* out) { out[0] = in[0]; }");
    trial.write("k.toml", R"(format = 1
source = 'k.cu'
steps = [{kernel = 'k', grid = [1], block = [1], args = ['in', 'out']}]
buffers = {in = {type = 'i32', shape = [1]}, out = {type = 'i32', shape = [1], output = true}})");
    EXPECT_THAT(corruptionsSentence(faultMapOf(finished(campaignOf(10, FaultGroup::Load), emulatorEnvironment()))),
                HasSubstr("10 of 10 gained a NaN or an infinity, or made the metric divide by zero"));
}

TEST_F(Campaign, FillsAWideBackendAndGivesTheSameInjections) {
    const FaultCampaign wide = finished(campaignOf(100), onCluster);
    EXPECT_THAT(cluster->batches, ::testing::ElementsAre(7));
    EXPECT_EQ(wide.injections().size(), 100U);
    EXPECT_TRUE(wide.injections() == finished(campaignOf(100), emulatorEnvironment()).injections());
}

TEST_F(Campaign, AFailedJobLosesOnlyItsOwnInjections) {
    cluster->spoil = [](const FaultOrder& order, Result<JobResult>& result) {
        if (order.first == 20)
            result = failure(ErrorKind::BackendFailure, "the node died");
        if (order.first == 0)
            result->faults = std::make_shared<FaultOutcomes>();
    };
    const FaultCampaign campaign = finished(campaignOf(70), onCluster);
    EXPECT_EQ(campaign.lost(), 11U);
    EXPECT_EQ(campaign.trouble()->message, "the node died");
    for (std::uint64_t number = 0; number < 70; ++number)
        EXPECT_EQ(campaign.injections().contains(number), number != 0 && number / 10 != 2);
}

TEST_F(Campaign, WhatIsStoppedOrOutOfTimeIsDoneLater) {
    std::stop_source stop;
    cluster->spoil = [&](const FaultOrder& order, Result<JobResult>& result) {
        if (order.first == 0)
            result->faults = std::make_shared<FaultOutcomes>(FaultOutcomes{{}, {result->faults->injections.front()}});
        if (order.first == 60 && stop.request_stop())
            result = cancelled();
    };
    FaultCampaign campaign = campaignOf(70);
    campaign.advance(onCluster, {stop.get_token()});
    EXPECT_EQ(faultMapOf(campaign).whole.runs(), 51U);
    EXPECT_TRUE(finished(campaign, onCluster).injections() ==
                finished(campaignOf(70), emulatorEnvironment()).injections());
}

TEST_F(Campaign, TheCommandComparesAVariantWithTheBaseline) {
    const ProcessResult result = faults({"--runs", "120", "--seed", "3", "--apply", "storage:out:to=i8", "--json"});
    ASSERT_EQ(result.status, 0) << result.errorOutput;
    const auto json = nlohmann::json::parse(result.output);
    for (const nlohmann::json& side : {json, json["baseline"]}) {
        int runs = 0;
        for (const std::string_view outcome : faultOutcomeNames)
            runs += side[outcome].get<int>();
        int onLines = 0;
        for (const nlohmann::json& site : side["sites"])
            onLines += site["kind"] == "line" ? site["runs"].get<int>() : 0;
        EXPECT_THAT((std::array{side["runs"].get<int>(), runs, onLines}), ::testing::Each(120));
    }
    EXPECT_THAT(json["plan"][0].get<std::string>(), HasSubstr("to=i8"));
    EXPECT_GT(json["instructions"], json["baseline"]["instructions"]);
    const auto again =
        nlohmann::json::parse(faults({"--runs", "120", "--seed", "3", "--threads", "1", "--json"}).output);
    EXPECT_EQ(again["sites"], json["baseline"]["sites"]);
    EXPECT_NE(nlohmann::json::parse(faults({"--runs", "120", "--json"}).output)["sites"], again["sites"]);
}

TEST_F(Campaign, TheCommandPredictsAloneAndRefusesWhatItCannotDo) {
    EXPECT_THAT(faults({"--predict"}).output, ::testing::AllOf(HasSubstr("k.kept"), ::testing::Not(HasSubstr("RUNS"))));
    EXPECT_EQ(faults({"--runs", "0"}).status, 2);
    EXPECT_EQ(faults({"--group", "some"}).status, 2);
    trial.write("k.cu", "__global__ void k(const float* in, float* out, int n) { out[0] = 1; }");
    const ProcessResult nothing = faults({"--group", "load"});
    EXPECT_EQ(nothing.status, 2);
    EXPECT_THAT(nothing.errorOutput, HasSubstr("no instruction of the group 'load'"));
}

TEST(ObservedRate, IsWilsonsInterval) {
    // The examples of Newcombe, "Two-sided confidence intervals for the single proportion", 1998.
    for (const auto& [count, runs, low, high] : {std::tuple{81, 263, 0.2553, 0.3662},
                                                 {15, 148, 0.0624, 0.1605},
                                                 {0, 20, 0, 0.1611},
                                                 {1, 29, 0.0061, 0.1718}}) {
        EXPECT_NEAR(observedRate(count, runs).low, low, 5e-5);
        EXPECT_NEAR(observedRate(count, runs).high, high, 5e-5);
    }
}

TEST(Predictor, HasWeightsForExactlyItsFeatures) {
    std::vector<std::string_view> names;
    names.reserve(std::size(trained::weights));
    for (const auto& [name, weights] : trained::weights)
        names.push_back(name);
    EXPECT_THAT(names, ::testing::ElementsAreArray(faultFeatureNames)) << "run scripts/train-faults";
}

TEST(Predictor, StillPredictsWhatItDidWhenItWasTrained) {
    const std::string results = must(readFile(sourcePath("benchmarks/faults/results.csv")));
    for (const std::string name : {"edits", "life", "reduce", "sparse", "spectrum"}) {
        const std::string workload = "benchmarks/faults/kernels/" + name + ".toml";
        Explorer explorer = must(Explorer::open(sourcePath(workload), {}, emulatorEnvironment()));
        const FaultMap map = faultMapOf(FaultCampaign(must(prepareFaults(explorer, {}, FaultGroup::All))));
        std::istringstream row(results.substr(results.find(workload) + workload.size()));
        std::array<double, 12> figures{};
        for (double& figure : figures)
            row.ignore() >> figure;
        for (std::size_t outcome = 0; outcome < 4; ++outcome)
            EXPECT_NEAR(map.whole.predicted[outcome], figures[8 + outcome], 0.002)
                << name << ": run scripts/train-faults";
    }
}

} // namespace
} // namespace leeway::testing
