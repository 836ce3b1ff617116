#include "core/explore/search/exports.h"
#include "tests/search/project.h"

#include <nlohmann/json.hpp>

namespace leeway::search {
namespace {

using namespace leeway::testing;
using ::testing::HasSubstr;
using Status = Entry::Status;

Goal loopsWithin(double budget, std::size_t plans) {
    return {.budgets = {budget}, .techniques = {"perforate-loop"}, .mostPlans = plans};
}

/// The emulator, as a cluster that takes eight jobs at once and fails those that it is told to.
class WideBackend final : public Backend {
public:
    [[nodiscard]] std::string name() const override { return "wide"; }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return {}; }
    [[nodiscard]] std::size_t width() const override { return 8; }
    [[nodiscard]] Tracer* tracer() override { return m_emulator->tracer(); }
    std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                       const Control& control) override {
        batches.push_back(jobs.size());
        std::vector<Result<JobResult>> results = m_emulator->run(jobs, options, control);
        for (std::size_t i = 2; i < results.size() && !troubles.empty(); ++i) {
            results[i] = failure(troubles.back(), "made up");
            troubles.pop_back();
        }
        return results;
    }

    std::vector<std::size_t> batches;
    std::vector<ErrorKind> troubles;

private:
    std::shared_ptr<Backend> m_emulator = emulatorEnvironment().backend;
};

TEST(Search, FindsThePerforationThatTheBudgetAllowsAndAgreesWithAnOrdinaryRun) {
    // The mean of 64 / k of 64 terms, whose deviation is 0.289, is off by 0.289 sqrt((k - 1) / 64) in 1.5: by 3.4% for
    // k = 3, and by 4.2% for k = 4.
    const Project project;
    const Findings findings = project.find(loopsWithin(0.038, 10));
    const Entry& best = *findings.winner(0.038);
    EXPECT_EQ(best.plan, planIn({"perforate-loop:loop@6:scheme=stride:k=3:rescale=true"}));
    EXPECT_NEAR(best.error().value(), 0.034, 0.004);
    EXPECT_EQ(best.unseen.size(), 2);
    const Variant again = must(project.open().evaluate(best.plan));
    EXPECT_EQ(best.ownError, again.figures.error);
    EXPECT_EQ(best.variant->figures.speedup, again.figures.speedup);
    EXPECT_EQ(best.variant->patch, again.patch);
}

TEST(Search, TheWorstErrorOfTheUnseenInputsCounts) {
    // Terms of both signs say nothing of those that are skipped.
    const Project project(meanSource, std::string(meanWorkload) + "[[unseen]]\nin = {uniform = [-1, 1]}\n");
    const Findings findings = project.find(loopsWithin(0.05, 3));
    EXPECT_TRUE(findings.winner(0.05)->plan.empty());
    const Entry& tempting = findings.entries.at(1);
    EXPECT_LT(tempting.ownError, 0.05);
    EXPECT_NEAR(tempting.error().value(), 1, 0.2);
    EXPECT_EQ(tempting.variant->figures.error, tempting.error());
}

TEST(Search, DistrustsSkippingThatHappensOnlyAtTheTimingSize) {
    const Project project(meanSource, replacedIn(replacedIn(meanWorkload, "terms = 64", "terms = 1"), "rows = 262144",
                                                 "rows = 262144, terms = 64"));
    const Findings findings = project.find(loopsWithin(0.05, 4));
    EXPECT_GT(findings.entries.at(1).screened->speedup, 1.5);
    EXPECT_EQ(findings.entries.at(1).status, Status::Blind);
    EXPECT_TRUE(findings.winner(0.05)->plan.empty());
}

TEST(Search, RecordsRacesFaultsAndHangsAndGoesOn) {
    const Project project(R"(__global__ void k(float* data, int mode) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[mode == 1 ? 1000000 : threadIdx.x];
    __syncthreads();
    while (mode == 2 && *(volatile float*)data > 0) {}
    data[threadIdx.x] = tile[63 - threadIdx.x];
})",
                          R"(format = 1
source = "k.cu"
params = { fault = 0, hang = 0 }
tune = { fault = [1], hang = [2] }
buffers.data = { type = "f32", shape = [64], expr = "i + 1", output = true }
steps = [{ kernel = "k", grid = [1], block = [64], args = ["data", "fault + hang"] }]
)");
    const Findings findings =
        project.find({.budgets = {10}, .techniques = {"tune", "elide-sync"}}, emulatorEnvironment());
    EXPECT_EQ(findings.count(Status::Faulted), 1);
    EXPECT_EQ(findings.count(Status::Hung), 1);
    EXPECT_GE(findings.count(Status::Raced), 1);
    EXPECT_TRUE(findings.winner(10)->plan.empty());
}

TEST(Search, SendsAWideBackendFewBatchesAndLosesOnlyThePlanOfAFailedJob) {
    const auto wide = std::make_shared<WideBackend>();
    Environment environment = emulatorEnvironment();
    environment.backend = wide;
    Explorer explorer = Project().open(environment);
    Search search(explorer, {.budgets = {0.05},
                             .techniques = {"perforate-loop", "storage", "fast-math"},
                             .mostPlans = 12,
                             .resumes = false});
    ASSERT_TRUE(must(search.step({})));
    wide->batches.clear();
    wide->troubles = {ErrorKind::BackendFailure};
    must(search.finish());
    const Findings& findings = search.findings();
    EXPECT_EQ(findings.count(Status::Lost), 1);
    EXPECT_GT(findings.gainOf(*findings.winner(0.05)), 1.5);
    EXPECT_EQ(std::ranges::max(wide->batches), 8);
    EXPECT_LE(wide->batches.size(), 8);
}

TEST(Search, GoesOnFromItsFileAfterAStop) {
    const Project project;
    Environment environment = emulatorEnvironment();
    environment.cacheFolder.reset();
    Explorer explorer = project.open(environment);
    Goal goal = loopsWithin(0.05, 4);
    goal.objective = Objective::Energy;
    goal.savePath = project.folder / "x.leeway";
    std::stop_source stop;
    Search first(explorer, goal);
    const Result<void> stopped = first.finish({stop.get_token()}, [&](const Findings& so) {
        if (so.entries.size() == 2)
            stop.request_stop();
    });
    EXPECT_EQ(stopped.error().kind, ErrorKind::Cancelled);

    Search second(explorer, goal);
    must(second.finish());
    const Findings& findings = second.findings();
    EXPECT_EQ(findings.resumed, 2);
    EXPECT_EQ(findings.entries.at(1).ownError, first.findings().entries.at(1).ownError);
    const Entry& best = *findings.winner(0.05);
    EXPECT_EQ(findings.gainOf(best), findings.baseline->figures.model->joules / best.variant->figures.model->joules);
    EXPECT_EQ(must(loadExploration(goal.savePath)).variants.back().plan, best.plan);
}

Entry checkedEntry(std::vector<std::string> moves, double speedup, double error) {
    Variant variant{.plan = planIn(moves), .figures = {.speedupBand = moves.empty() ? 1 : 1.1, .speedup = speedup}};
    return {.moves = std::move(moves),
            .plan = variant.plan,
            .status = Status::Checked,
            .checked = Cost{1 / speedup, speedup},
            .ownError = error,
            .variant = std::make_shared<const Variant>(variant)};
}

Findings madeUpFindings() {
    Findings findings{.budgets = {0.05},
                      .entries = {checkedEntry({}, 1, 0), checkedEntry({"a:x"}, 1.05, 0.001),
                                  checkedEntry({"b:x,y:k=2"}, 2, 0.02),
                                  checkedEntry({"b:x,y:k=2", "tune:n:value=8"}, 2.004, 0.02)},
                      .untuned = {{"n", "4"}},
                      .ending = Findings::Ending::NothingPromising};
    findings.baseline = findings.entries.front().variant;
    findings.entries.emplace_back(Entry{.plan = planIn({"c:x"})}).fail({ErrorKind::Timeout, {"=\"a\".cu", 3}, "slow"});
    return findings;
}

TEST(Findings, PreferTheShorterPlanAndNoGainInsideTheBand) {
    const Findings findings = madeUpFindings();
    EXPECT_EQ(findings.winner(0.05), &findings.entries[2]);
    EXPECT_EQ(findings.winner(0.01), findings.entries.data());
    EXPECT_THAT(adviceFor(findings, 0.01), HasSubstr("1.05× as fast (modelled, ), which is inside its error band"));
}

TEST(Findings, ExportAsCsvWithTextKeptAsText) {
    const std::string csv = asCsv(madeUpFindings());
    EXPECT_EQ(std::ranges::count(csv, '\n'), 6);
    EXPECT_THAT(csv, ::testing::StartsWith("plan,status,"));
    EXPECT_THAT(csv, HasSubstr("\r\n\"b:x,y:k=2\",checked,true,0.05,2.0,1.1,0.5,modelled,"));
    EXPECT_THAT(csv, ::testing::EndsWith(",\"'=\"\"a\"\".cu:3: slow\"\r\n"));
}

TEST(Findings, ExportAsT4) {
    const auto t4 = nlohmann::json::parse(asT4(madeUpFindings()));
    EXPECT_EQ(t4["schema_version"], "1.0.0");
    EXPECT_EQ(t4["results"][2]["configuration"],
              R"({"a:x": "off", "b:x": "k=2", "b:y": "k=2", "c:x": "off", "n": 4})"_json);
    EXPECT_EQ(t4["results"][3]["configuration"]["n"], 8);
    EXPECT_EQ(t4["results"][2]["measurements"][0], R"({"name": "time", "value": 0.5, "unit": "ms"})"_json);
    EXPECT_EQ(t4["results"][2]["invalidity"], "correct");
    EXPECT_EQ(t4["results"][4]["invalidity"], "timeout");
    EXPECT_EQ(t4["results"][4]["correctness"], 0);
    EXPECT_TRUE(t4["results"][2]["times"]["runtimes"].empty());
}

} // namespace
} // namespace leeway::search
