#include "benchmarks/score/report.h"

#include "core/model/bands.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leeway::score {

namespace {

constexpr double leastSpan = 1.5;
constexpr std::size_t leastRowsToRank = 3;

using Group = std::vector<const Outcome*>;

double errorOf(double modelled, double measured) {
    return std::abs(modelled / measured - 1);
}

double isInside(double modelled, double measured, double band) {
    return std::max(modelled / measured, measured / modelled) <= band ? 1 : 0;
}

double medianOf(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double meanOf(const std::vector<double>& values) {
    return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

std::string percent(const std::vector<double>& values, auto summary) {
    return values.empty() ? "" : fmt::format("{:.0f}%", 100 * summary(values));
}

/// Ties share their mean rank. Values that differ only by rounding are ties.
std::vector<double> ranksOf(const Group& group, auto valueOf) {
    std::vector<double> ranks;
    for (const Outcome* own : group) {
        double rank = 0;
        for (const Outcome* other : group) {
            const double lead = valueOf(*own) / valueOf(*other) - 1;
            rank += std::abs(lead) < 1e-9 ? 0 : std::copysign(0.5, lead);
        }
        ranks.push_back(rank);
    }
    return ranks;
}

/// Spearman's. A prediction that is the same for all has none.
double rankCorrelationOf(const Group& group) {
    const auto a = ranksOf(group, [](const Outcome& outcome) { return outcome.prediction.ms; });
    const auto b = ranksOf(group, [](const Outcome& outcome) { return outcome.measured->measuredMs; });
    const auto dot = [](const auto& x, const auto& y) {
        return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
    };
    return dot(a, a) == 0 ? 0 : dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
}

struct Scores {
    std::vector<double> timeErrors;
    std::vector<double> energyErrors;
    std::vector<double> speedupErrors;
    std::vector<double> correlations;
    std::vector<double> timesInside;
    std::vector<double> energiesInside;
    std::vector<double> speedupsInside;
    std::vector<double> bands;

    void add(const Group& group) {
        for (const Outcome* outcome : group) {
            const auto& [measured, prediction] = *outcome;
            timeErrors.push_back(errorOf(prediction.ms, measured->measuredMs));
            timesInside.push_back(isInside(prediction.ms, measured->measuredMs, prediction.timeBand));
            bands.push_back(prediction.timeBand - 1);
            if (measured->measuredJoules) {
                energyErrors.push_back(errorOf(prediction.joules, *measured->measuredJoules));
                energiesInside.push_back(isInside(prediction.joules, *measured->measuredJoules, prediction.energyBand));
            }
            for (const Outcome* other : group) {
                if (other == outcome)
                    continue;
                const double modelled = other->prediction.ms / prediction.ms;
                const double real = other->measured->measuredMs / measured->measuredMs;
                speedupErrors.push_back(errorOf(modelled, real));
                speedupsInside.push_back(isInside(modelled, real, speedupBandOf(other->prediction, prediction)));
            }
        }
        const auto [least, most] =
            std::ranges::minmax(group, {}, [](const Outcome* outcome) { return outcome->measured->measuredMs; });
        if (group.size() >= leastRowsToRank && most->measured->measuredMs >= leastSpan * least->measured->measuredMs)
            correlations.push_back(rankCorrelationOf(group));
    }

    void print(std::string_view name, bool hasBands) const {
        const std::string ranks =
            correlations.empty()
                ? ""
                : fmt::format("{:.2f} / {:.2f} ({} of {})", medianOf(correlations), std::ranges::min(correlations),
                              std::ranges::count_if(correlations, [](double value) { return value >= 0.85; }),
                              correlations.size());
        fmt::print("| {} | {} | {} | {} | {} | {} |", name, timeErrors.size(), percent(timeErrors, medianOf), ranks,
                   percent(speedupErrors, medianOf), percent(energyErrors, medianOf));
        if (hasBands)
            fmt::print(" {} | {} | {} | {} |", percent(bands, medianOf), percent(timesInside, meanOf),
                       percent(speedupsInside, meanOf), percent(energiesInside, meanOf));
        fmt::print("\n");
    }
};

} // namespace

Outcome predict(const Prepared& row, const LaunchDemand& demand, const ModelConstants& constants) {
    const Case& measured = row.measured;
    const LaunchTime time = timeOf(measured.card, demand, constants, measured.clockMhz);
    const double band = timeBandOf(measured.card, demand, time, row.isSampled, row.dependsOnData);
    return {&measured,
            {time.ms / measured.unitsOfLaunch, band, time.joules() / measured.unitsOfLaunch,
             energyBandOf(measured.card, band), boundOf(time), demand.readSass}};
}

Outcome predictByRoofline(const Prepared& row) {
    return {&row.measured,
            {.ms = row.rooflineMs, .joules = row.rooflineMs * row.measured.card.rates.powerLimitWatts / 1e3}};
}

void printScores(std::string_view title, std::span<const Outcome> outcomes, bool hasBands) {
    std::map<std::string, std::map<std::pair<std::string, std::string>, Group>> files;
    for (const Outcome& outcome : outcomes)
        files[outcome.measured->file][{outcome.measured->card.name, outcome.measured->group}].push_back(&outcome);
    fmt::print("## {}\n\n| File | Rows | Time | Rank: median / least (at least 0.85) | Speed-up | Energy "
               "|{}\n|---|--:|--:|--:|--:|--:|{}\n",
               title, hasBands ? " Band | Times inside | Speed-ups inside | Energies inside |" : "",
               hasBands ? "--:|--:|--:|--:|" : "");
    Scores all;
    for (const auto& [file, groups] : files) {
        Scores scores;
        for (const auto& [key, group] : groups) {
            scores.add(group);
            all.add(group);
        }
        scores.print(file, hasBands);
    }
    all.print("all", hasBands);
    fmt::print("\n");
}

void printRows(std::span<const Outcome> outcomes) {
    for (const auto& [measured, prediction] : outcomes)
        fmt::print("{} {}: time {:.3f}{}, band {:.2f}, {}\n", measured->file, measured->row,
                   prediction.ms / measured->measuredMs,
                   measured->measuredJoules
                       ? fmt::format(", energy {:.3f}", prediction.joules / *measured->measuredJoules)
                       : "",
                   prediction.timeBand, nameOf(prediction.bound));
}

} // namespace leeway::score
