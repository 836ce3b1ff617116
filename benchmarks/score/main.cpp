// leeway-score-model: holds the model to public measurements. scripts/score-model runs it; see docs/model.md.

#include "benchmarks/score/fit.h"
#include "benchmarks/score/report.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <atomic>
#include <thread>

namespace leeway::score {
namespace {

constexpr std::uintmax_t cacheLimitBytes = 2ULL << 30;

struct Options {
    std::filesystem::path data;
    std::filesystem::path cache = defaultCacheFolder().value_or(".").concat("-score");
    std::string tracerVersion;
    std::vector<std::string> files;
    std::uint64_t seed = 1;
    unsigned jobs = std::clamp(std::thread::hardware_concurrency(), 1U, 4U); ///< The longest pointer chase takes 5 GB.
    bool listsRows = false;
};

std::vector<Outcome> outcomesOf(std::span<const Prepared> rows, auto predictOne) {
    std::vector<Outcome> outcomes;
    std::ranges::transform(rows, std::back_inserter(outcomes), predictOne);
    return outcomes;
}

ModelConstants fitWithout(std::span<const Prepared> rows, const std::string& card) {
    std::vector<const Prepared*> kept;
    for (const Prepared& row : rows)
        if (row.measured.card.name != card)
            kept.push_back(&row);
    return fit(kept);
}

void printHeldOut(std::span<const Prepared> rows) {
    std::map<std::string, ModelConstants> without;
    for (const Prepared& row : rows)
        if (const std::string& card = row.measured.card.name; !without.contains(card))
            without[card] = fitWithout(rows, card);
    const auto heldOut = [&](LaunchDemand Prepared::* demand) {
        return outcomesOf(
            rows, [&](const Prepared& row) { return predict(row, row.*demand, without[row.measured.card.name]); });
    };
    printScores("Each card left out of the fit", heldOut(&Prepared::demand), true);
    printScores("The same without nvdisasm", heldOut(&Prepared::fromPtx), true);
    printScores("A plain roofline", outcomesOf(rows, predictByRoofline), false);

    fmt::print("## Constants\n\n| Constant | Built in | Fitted to all | Least and most with a card left out "
               "|\n|---|--:|--:|--:|\n");
    const ModelConstants all = fitWithout(rows, "");
    for (const Constant& constant : fittedConstants()) {
        const auto [least, most] =
            std::ranges::minmax_element(without, {}, [&](const auto& entry) { return entry.second.*constant.field; });
        fmt::print("| {} | {:.3g} | {:.3g} | {:.3g}, {:.3g} |\n", constant.name, ModelConstants{}.*constant.field,
                   all.*constant.field, least->second.*constant.field, most->second.*constant.field);
    }
}

Result<std::vector<Prepared>> prepareAll(std::span<const Case> cases, const Options& options) {
    std::vector<Result<Prepared>> results(cases.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        Cache cache(options.cache, cacheLimitBytes);
        for (std::size_t i = next++; i < cases.size(); i = next++) {
            if (i == 0 || cases[i - 1].file != cases[i].file)
                fmt::print(stderr, "{}\n", cases[i].file);
            results[i] = prepare(cases[i], LEEWAY_SOURCE_DIR "/benchmarks/score/kernels", cache, options.tracerVersion);
        }
    };
    std::vector<std::jthread> workers;
    std::generate_n(std::back_inserter(workers), options.jobs, [&] { return std::jthread(work); });
    workers.clear();

    std::vector<Prepared> rows;
    for (Result<Prepared>& row : results) {
        if (const Case& measured = cases[rows.size()]; !row)
            row.error().hint += fmt::format("\nin the row {} of {}.csv", measured.row, measured.file);
        rows.push_back(LEEWAY_TRY(std::move(row)));
    }
    return rows;
}

Result<void> run(const Options& options) {
    std::vector<Case> cases = LEEWAY_TRY(readCases(options.data, options.seed));
    std::erase_if(cases, [&](const Case& measured) {
        return !options.files.empty() && std::ranges::count(options.files, measured.file) == 0;
    });
    if (cases.empty())
        return badInput({}, "--file names no data file", "write it without .csv");
    const std::vector<Prepared> rows = LEEWAY_TRY(prepareAll(cases, options));
    const std::vector<Outcome> builtIn =
        outcomesOf(rows, [](const Prepared& row) { return predict(row, row.demand, {}); });
    if (options.listsRows)
        printRows(builtIn);
    printScores("The model as it is built", builtIn, true);
    if (options.files.empty())
        printHeldOut(rows);
    return {};
}

} // namespace
} // namespace leeway::score

int main(int argc, char** argv) {
    leeway::score::Options options;
    CLI::App app("Scores the model on public measurements. Errors are medians of |modelled / measured - 1|.",
                 "scripts/score-model");
    app.add_option("data", options.data, "The folder of measurements")->required()->check(CLI::ExistingDirectory);
    app.add_option("--seed", options.seed, "Chooses the rows");
    app.add_option("--file", options.files, "Score only this file, and fit nothing");
    app.add_option("--jobs", options.jobs, "How many rows to work on at once")->check(CLI::Range(1, 256));
    app.add_flag("--rows", options.listsRows, "List modelled over measured for each row");
    app.add_option("--cache", options.cache, "Where compiled code and traces are kept");
    app.add_option("--tracer-version", options.tracerVersion, "Traces that were kept under another are made again");
    CLI11_PARSE(app, argc, argv);
    const leeway::Result<void> done = leeway::score::run(options);
    if (!done)
        fmt::print(stderr, "{}\n", toString(done.error()));
    return done ? 0 : 2;
}
