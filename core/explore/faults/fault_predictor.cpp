#include "core/explore/faults/fault_predictor.h"

#include "core/explore/faults/trained.h"

#include <algorithm>
#include <cmath>

namespace leeway {

OutcomeRates predictOutcomes(const FaultFeatures& features, const FaultWeights& weights) {
    OutcomeRates rates{};
    for (std::size_t feature = 0; feature < features.size(); ++feature)
        for (std::size_t outcome = 0; outcome < rates.size(); ++outcome)
            rates[outcome] += features[feature] * weights[feature][outcome];
    const double highest = std::ranges::max(rates);
    double total = 0;
    for (double& rate : rates)
        total += rate = std::exp(rate - highest);
    for (double& rate : rates)
        rate /= total;
    return rates;
}

const FaultPredictor& trainedFaultPredictor() {
    // Weights go by name, so that the trainer still builds when the features have changed.
    static const FaultPredictor predictor = [] {
        FaultPredictor found{
            .workloads = trained::workloads, .error = trained::error, .errorOfGuess = trained::errorOfGuess};
        for (const auto& [name, weights] : trained::weights)
            if (const auto* feature = std::ranges::find(faultFeatureNames, name); feature != faultFeatureNames.end())
                found.weights[feature - faultFeatureNames.begin()] = weights;
        return found;
    }();
    return predictor;
}

} // namespace leeway
