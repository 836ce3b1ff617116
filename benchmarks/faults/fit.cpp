// Newton's method, on a problem that is convex.

#include "benchmarks/faults/fit.h"

#include "benchmarks/solve.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leeway::training {
namespace {

constexpr std::size_t outcomeCount = faultOutcomeNames.size();
constexpr std::size_t weightCount = faultFeatureNames.size() * outcomeCount;
constexpr int mostSteps = 100;
constexpr double longestStep = 1;
constexpr double settled = 1e-6;

using Vector = std::array<double, weightCount>;

Vector newtonStep(const Observations& observations, const FaultWeights& weights) {
    Vector slope{};
    std::vector<Vector> curvature(weightCount);
    for (std::size_t at = 0; at < weightCount; ++at) {
        slope[at] = -weights[at / outcomeCount][at % outcomeCount];
        curvature[at][at] = 1;
    }
    for (const auto& [features, counts] : observations) {
        const OutcomeRates rates = predictOutcomes(features, weights);
        const double runs = std::accumulate(counts.begin(), counts.end(), 0.0);
        for (std::size_t row = 0; row < weightCount; ++row) {
            const double feature = features[row / outcomeCount];
            const std::size_t outcome = row % outcomeCount;
            slope[row] += feature * (counts[outcome] - runs * rates[outcome]);
            for (std::size_t column = 0; feature != 0 && column < weightCount; ++column)
                curvature[row][column] += runs * feature * features[column / outcomeCount] * rates[outcome] *
                                          ((column % outcomeCount == outcome ? 1 : 0) - rates[column % outcomeCount]);
        }
    }
    return solve(std::move(curvature), slope);
}

} // namespace

FaultWeights fitWeights(const Observations& observations) {
    FaultWeights weights{};
    double length = HUGE_VAL;
    for (int steps = 0; steps < mostSteps && length > settled; ++steps) {
        const Vector step = newtonStep(observations, weights);
        length = std::abs(std::ranges::max(step, {}, [](double move) { return std::abs(move); }));
        for (std::size_t at = 0; at < weightCount; ++at)
            weights[at / outcomeCount][at % outcomeCount] += step[at] * std::min(1.0, longestStep / length);
    }
    return weights;
}

} // namespace leeway::training
