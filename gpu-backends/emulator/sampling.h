#pragma once

#include "core/job/step_walker.h"

namespace leeway::emulator {

/// A job's launches, known before any of them runs.
struct Survey {
    /// For each launch in order, the one that stands for it when only a sample runs.
    std::vector<std::size_t> standIns;
    std::uint64_t chosenLaunches = 0;
    double warps = 0; ///< Of all the launches.
    double blocks = 0;
    Location heaviest; ///< The step that launches the most of them in one shape.
};

[[nodiscard]] double warpsOf(const LaunchShape& shape);

/// Nothing if the steps depend on values that they read, or have an error, which running them will report.
///
/// Launches of one step with one shape are alike if their arguments are, addresses aside. A step with a few different
/// sets of arguments is sampled for each; one with many, such as a repeat's index, at even intervals.
[[nodiscard]] std::optional<Survey> surveyLaunches(const Job& job);

/// A card deals a grid's blocks to its SMs in turn, so an SM's first wave is `resident` blocks that lie `sms` apart.
struct Deal {
    std::uint64_t blocks = 0;
    std::uint64_t sms = 0;
    std::uint64_t resident = 0;
};

/// About `count` different blocks, and at least one, as what each of some SMs runs: whole waves of it, from all over
/// the grid.
[[nodiscard]] std::vector<std::vector<std::uint64_t>> dealSample(const Deal& deal, std::uint64_t count,
                                                                 std::uint64_t seed);

} // namespace leeway::emulator
