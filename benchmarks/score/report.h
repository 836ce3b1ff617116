#pragma once

#include "benchmarks/score/pipeline.h"
#include "core/model/constants.h"

namespace leeway::score {

/// What one way of predicting says of a row, in the unit of its measurement.
struct Outcome {
    const Case* measured = nullptr;
    Prediction prediction;
};

[[nodiscard]] Outcome predict(const Prepared& row, const LaunchDemand& demand, const ModelConstants& constants);
/// The power is the card's limit.
[[nodiscard]] Outcome predictByRoofline(const Prepared& row);

/// Prints a Markdown table with a line for each file.
void printScores(std::string_view title, std::span<const Outcome> outcomes, bool hasBands);
void printRows(std::span<const Outcome> outcomes);

} // namespace leeway::score
