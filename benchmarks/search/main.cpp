// search_benchmark FOLDER [SPACE…]: holds the search against spaces whose every plan is known, and against random
// search. FOLDER keeps the tables of those plans. docs/search.md gives the results.

#include "app/wiring/wiring.h"
#include "benchmarks/search/spaces.h"
#include "core/explore/search/strategy/strategy.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace {

using namespace leeway;
using namespace leeway::search;

constexpr int searchSeeds = 10;
constexpr int randomSeeds = 1000;
constexpr double closeToBest = 0.97;

double bestOf(std::span<const Observation> tried, double budget) {
    double best = 1;
    for (const Observation& one : tried)
        best = one.isWithin(budget) ? std::max(best, *one.gain) : best;
    return best;
}

/// As `leeway explore` does it, with the table in place of the compiler and the backend.
std::vector<Observation> searched(const Enumerated& all, double budget, std::size_t plans, std::uint64_t seed) {
    std::vector<Observation> tried;
    for (;;) {
        const Round round{{&budget, 1},   plans, plans - tried.size(),
                          narrowestRound, seed,  [&](const Point& point) { return all.plans.contains(point); }};
        const std::vector<Proposal> proposals = propose(all.space, tried, round);
        if (proposals.empty())
            return tried;
        for (const Proposal& proposal : proposals)
            if (Observation& seen = tried.emplace_back(all.plans.at(proposal.point)); seen.gain <= proposal.runsAbove)
                seen.error.reset();
    }
}

/// Shares of the best speed-up, one for each seed.
struct Shares {
    std::vector<double> all;

    [[nodiscard]] double mean() const { return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size()); }
    [[nodiscard]] double closeShare() const {
        return static_cast<double>(std::ranges::count_if(all, [](double share) { return share >= closeToBest; })) /
               static_cast<double>(all.size());
    }
};

/// Prints a row, and says whether the search was close to the best on average, and better than random search.
bool compare(const std::string& name, const Enumerated& all, double budget) {
    std::vector<Observation> plans;
    plans.reserve(all.plans.size());
    for (const auto& [point, seen] : all.plans)
        plans.push_back(seen);
    const double best = bestOf(plans, budget);
    const std::size_t allowed = plans.size() / 10;
    Shares search;
    std::size_t compiled = 0;
    std::size_t run = 0;
    for (int seed = 0; seed < searchSeeds; ++seed) {
        const std::vector<Observation> tried = searched(all, budget, allowed, seed);
        // The search is credited with the plan that it would name, which may be a shorter one than its fastest.
        const auto named = std::ranges::max_element(tried, {}, [&](const Observation& one) {
            return one.isWithin(budget) ? scoreOf(*one.gain, one.point.size()) : -HUGE_VAL;
        });
        search.all.push_back(*named->gain / best);
        compiled = std::max(compiled, tried.size());
        run = std::max<std::size_t>(run,
                                    std::ranges::count_if(tried, [](const Observation& one) { return !!one.error; }));
    }
    // It is given the whole allowance, even where the search ends sooner.
    Shares random;
    for (int seed = 0; seed < randomSeeds; ++seed) {
        std::vector<Observation> tried;
        std::ranges::sample(plans, std::back_inserter(tried), static_cast<std::ptrdiff_t>(allowed), std::mt19937(seed));
        random.all.push_back(bestOf(tried, budget) / best);
    }
    fmt::print("| `{}` | {} | {:g}% | {:.2f}× | {} | {} | {:.1f}% | {:.1f}% | {:.1f}% | {:.0f}% |\n", name,
               plans.size(), budget * 100, best, compiled, run, search.mean() * 100, std::ranges::min(search.all) * 100,
               random.mean() * 100, random.closeShare() * 100);
    std::fflush(stdout);
    return search.mean() >= closeToBest && search.mean() > random.mean();
}

Result<bool> benchmark(const std::string& name, const std::filesystem::path& folder) {
    const std::filesystem::path workload = LEEWAY_SOURCE_DIR "/benchmarks/search/" + name + ".toml";
    Explorer explorer = LEEWAY_TRY(Explorer::open(workload, {}, LEEWAY_TRY(makeEnvironment({"emulator"}))));
    // Independent options have no neighbours to be filled in from, so nearly any plan that skips data would be useless.
    const std::vector<std::string> rounding{"precision", "storage", "fast-math", "tune"};
    const Enumerated all = LEEWAY_TRY(
        enumerate(explorer, name == "options" ? rounding : std::vector<std::string>(), folder / (name + ".txt")));
    bool passes = true;
    for (const double budget : {0.01, 0.05, 0.1})
        passes &= compare(name, all, budget);
    return passes;
}

} // namespace

int main(int count, char** words) {
    std::error_code error;
    if (count < 2 || words[1][0] == '-' || (std::filesystem::create_directories(words[1], error), error)) {
        fmt::print(stderr, "usage: search_benchmark FOLDER [SPACE…]\n");
        return 2;
    }
    std::vector<std::string> names(words + 2, words + count);
    if (names.empty())
        names = {"blur", "options"};
    fmt::print("| Space | Plans | Budget | Best | Compiled | Run | Search: mean | Worst seed | Random: mean | Random: "
               "within 3% |\n"
               "|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    bool passes = true;
    for (const std::string& name : names) {
        const Result<bool> passed = benchmark(name, words[1]);
        if (!passed)
            fmt::print(stderr, "{}\n", toString(passed.error()));
        passes &= passed.value_or(false);
    }
    return passes ? 0 : 1;
}
