#pragma once

#include "core/explore/faults/fault_predictor.h"

namespace leeway::training {

/// What the faults did that struck results with the same features.
using Observations = std::map<FaultFeatures, OutcomeRates>;

/// The weights that make the counts likeliest, under a standard normal prior on each.
[[nodiscard]] FaultWeights fitWeights(const Observations& observations);

} // namespace leeway::training
