#pragma once

#include "core/job/step_walker.h"

namespace leeway::emulator {

/// A job's launches, known before any of them runs.
struct Survey {
    /// For each launch in order, how many launches it stands for when only a sample runs. 0 leaves it out.
    std::vector<std::uint64_t> weights;
    std::uint64_t chosenLaunches = 0;
    double warps = 0;  ///< Of all the launches.
    Location heaviest; ///< The step that launches the most of them in one shape.
};

[[nodiscard]] double warpsOf(const LaunchShape& shape);

/// Nothing if the steps depend on values that they read, or have an error, which running them will report.
///
/// Launches of one step with one shape are alike if their arguments are, addresses aside. A step with a few different
/// sets of arguments is sampled for each; one with many, such as a repeat's index, at even intervals.
[[nodiscard]] std::optional<Survey> surveyLaunches(const Job& job);

/// `count` of a grid's blocks, in rising order: one from each of `count` equal stretches, at a place that varies.
[[nodiscard]] std::vector<std::uint64_t> spreadBlocks(std::uint64_t blocks, std::uint64_t count, std::uint64_t seed);

} // namespace leeway::emulator
