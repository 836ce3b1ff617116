// leeway-train-faults ROOT KEPT: injects faults into the workloads of the tree at ROOT, trains the predictor, and
// writes its weights and its results there. Injections are kept in the folder KEPT, and used again for the same job.

#include "app/wiring/wiring.h"
#include "benchmarks/faults/fit.h"
#include "core/explore/faults/fault_campaign.h"
#include "core/job/job_folder.h"
#include "core/support/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace leeway::training {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t runsForEach = 1000;

struct Example {
    fs::path workload; ///< From the root.
    FaultSubject subject;
    std::vector<Injection> injections;
    OutcomeRates injected{};
    OutcomeRates leftOut{}; ///< Predicted from the other workloads.
    OutcomeRates guessed{}; ///< The others' mean.
};

std::vector<fs::path> workloadsUnder(const fs::path& root) {
    std::vector<fs::path> found;
    for (const char* folder : {"sample-kernels", "benchmarks/faults/kernels"})
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder))
            if (entry.path().extension() == ".toml")
                found.push_back(entry.path().lexically_relative(root));
    std::ranges::sort(found);
    return found;
}

Result<std::vector<Injection>> injectionsInto(const FaultSubject& subject, const Environment& environment,
                                              const fs::path& kept) {
    LEEWAY_TRY(writeJob(kept, "last", subject.job));
    const std::string name =
        fmt::format("{}-{}", contentHash(LEEWAY_TRY(readFile(kept / "last.job.json"))), runsForEach);
    if (const Result<JobResult> known = readResult(kept, name); known && known->faults)
        return known->faults->injections;
    FaultCampaign campaign(subject);
    campaign.extendTo(runsForEach);
    while (!campaign.isFinished())
        campaign.advance(environment);
    if (campaign.trouble())
        return Failure(*campaign.trouble());
    const auto outcomes = std::make_shared<FaultOutcomes>();
    for (const auto& [number, injection] : campaign.injections())
        outcomes->injections.push_back(injection);
    LEEWAY_TRY(writeResult(kept, name, JobResult{.faults = outcomes}));
    return outcomes->injections;
}

Result<Example> exampleOf(const fs::path& root, const fs::path& workload, const fs::path& kept) {
    const Environment environment = LEEWAY_TRY(makeEnvironment({.backend = "emulator"}));
    Explorer explorer = LEEWAY_TRY(Explorer::open(root / workload, {}, environment));
    Example example{workload, LEEWAY_TRY(prepareFaults(explorer, {}, FaultGroup::All))};
    // The sizes of corruptions play no part here.
    example.subject.job.faults = std::make_shared<FaultOrder>();
    example.injections = LEEWAY_TRY(injectionsInto(example.subject, environment, kept));
    for (const Injection& injection : example.injections)
        example.injected[static_cast<std::size_t>(injection.outcome)] += 1.0 / runsForEach;
    return example;
}

FaultWeights weightsWithout(std::span<const Example> examples, const Example* leftOut) {
    Observations observations;
    for (const Example& example : examples)
        for (const Injection& one : &example == leftOut ? std::span<const Injection>() : std::span(example.injections))
            ++observations[example.subject.targets.at({one.at, one.reg}).features]
                          [static_cast<std::size_t>(one.outcome)];
    return fitWeights(observations);
}

void addTo(OutcomeRates& sum, const OutcomeRates& rates, double share) {
    for (std::size_t outcome = 0; outcome < sum.size(); ++outcome)
        sum[outcome] += share * rates[outcome];
}

OutcomeRates predictionFor(const Example& example, const FaultWeights& weights) {
    OutcomeRates rates{};
    for (const auto& [result, target] : example.subject.targets)
        addTo(rates, predictOutcomes(target.features, weights), target.share);
    return rates;
}

FaultPredictor train(std::span<Example> examples) {
    FaultPredictor predictor{weightsWithout(examples, nullptr), static_cast<int>(examples.size())};
    for (Example& example : examples) {
        example.leftOut = predictionFor(example, weightsWithout(examples, &example));
        for (const Example& other : examples)
            addTo(example.guessed, other.injected, &other == &example ? 0 : 1.0 / (predictor.workloads - 1));
        for (std::size_t outcome = 0; outcome < example.injected.size(); ++outcome) {
            const double truth = example.injected[outcome];
            predictor.error[outcome] += std::abs(example.leftOut[outcome] - truth) / predictor.workloads;
            predictor.errorOfGuess[outcome] += std::abs(example.guessed[outcome] - truth) / predictor.workloads;
        }
    }
    return predictor;
}

std::string headerOf(const FaultPredictor& predictor) {
    std::string rows;
    for (std::size_t feature = 0; feature < faultFeatureNames.size(); ++feature)
        rows += fmt::format("    {{\"{}\", {{{:.4f}}}}},\n", faultFeatureNames[feature],
                            fmt::join(predictor.weights[feature], ", "));
    return fmt::format(R"(#pragma once

// Written by scripts/train-faults. Columns are masked, corrupted, crashed and hung.

#include "core/explore/faults/fault_predictor.h"

namespace leeway::trained {{

inline constexpr int workloads = {};
inline constexpr OutcomeRates error{{{:.6f}}};
inline constexpr OutcomeRates errorOfGuess{{{:.6f}}};

inline constexpr auto weights = std::to_array<std::pair<std::string_view, OutcomeRates>>({{
{}}});

}} // namespace leeway::trained
)",
                       predictor.workloads, fmt::join(predictor.error, ", "), fmt::join(predictor.errorOfGuess, ", "),
                       rows);
}

std::string tableOf(std::span<const Example> examples, const FaultWeights& weights) {
    std::string text = "workload";
    for (const char* kind : {"injected", "left_out", "fitted"})
        for (const std::string_view outcome : faultOutcomeNames)
            text += fmt::format(",{}_{}", kind, outcome);
    for (const Example& example : examples)
        text += fmt::format("\n{},{:.3f},{:.3f},{:.4f}", example.workload.string(), fmt::join(example.injected, ","),
                            fmt::join(example.leftOut, ","), fmt::join(predictionFor(example, weights), ","));
    return text + '\n';
}

void printAccuracy(std::span<const Example> examples, const FaultPredictor& predictor) {
    fmt::print("| Rate | Mean | Predictor's error | Worst | Error of guessing the mean | Predictor is nearer on |\n"
               "|---|--:|--:|--:|--:|--:|\n");
    for (std::size_t outcome = 0; outcome < faultOutcomeNames.size(); ++outcome) {
        double mean = 0;
        double worst = 0;
        int wins = 0;
        for (const Example& example : examples) {
            const double error = std::abs(example.leftOut[outcome] - example.injected[outcome]);
            mean += example.injected[outcome] / predictor.workloads;
            worst = std::max(worst, error);
            wins += error < std::abs(example.guessed[outcome] - example.injected[outcome]);
        }
        fmt::print("| {} | {:.1f} % | {:.1f} | {:.1f} | {:.1f} | {} of {} |\n", faultOutcomeNames[outcome], 100 * mean,
                   100 * predictor.error[outcome], 100 * worst, 100 * predictor.errorOfGuess[outcome], wins,
                   predictor.workloads);
    }
}

Result<void> run(const fs::path& root, const fs::path& kept) {
    std::vector<Example> examples;
    for (const fs::path& workload : workloadsUnder(root)) {
        const Stopwatch clock;
        examples.push_back(LEEWAY_TRY(exampleOf(root, workload, kept)));
        fmt::print(stderr, "{}: {:.3f} in {:.1f} s\n", workload.string(), fmt::join(examples.back().injected, " "),
                   clock.elapsed().count());
    }
    const FaultPredictor predictor = train(examples);
    printAccuracy(examples, predictor);
    LEEWAY_TRY(writeFile(root / "benchmarks/faults/results.csv", tableOf(examples, predictor.weights)));
    return writeFile(root / "core/explore/faults/trained.h", headerOf(predictor));
}

} // namespace
} // namespace leeway::training

int main(int count, char** words) {
    if (count != 3) {
        fmt::print(stderr, "usage: scripts/train-faults\n");
        return 2;
    }
    const leeway::Result<void> done = leeway::training::run(words[1], words[2]);
    if (!done)
        fmt::print(stderr, "{}\n", toString(done.error()));
    return done ? 0 : 3;
}
