#pragma once

#include "core/explore/faults/fault_features.h"

namespace leeway {

/// A number for each FaultOutcome.
using OutcomeRates = std::array<double, faultOutcomeNames.size()>;

/// Of a multinomial logistic regression, for each feature.
using FaultWeights = std::array<OutcomeRates, faultFeatureNames.size()>;

/// The chance of each outcome when a fault strikes a result.
[[nodiscard]] OutcomeRates predictOutcomes(const FaultFeatures& features, const FaultWeights& weights);

/// What `scripts/train-faults` found.
struct FaultPredictor {
    FaultWeights weights{};
    int workloads = 0;
    /// The mean absolute errors of a whole workload's rates when it is left out of the training: the predictor's, and
    /// those of guessing the other workloads' mean.
    OutcomeRates error{};
    OutcomeRates errorOfGuess{};
};

[[nodiscard]] const FaultPredictor& trainedFaultPredictor();

} // namespace leeway
