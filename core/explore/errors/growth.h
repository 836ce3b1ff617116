#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// How the error stands after some of the iterations of a workload's repeated steps.
struct ErrorGrowth {
    /// One for each of `after`. An error is absent where a NaN or an infinity is new.
    using Errors = std::vector<std::optional<double>>;
    struct Curve {
        Metric metric = Metric::Nrmse;
        Errors variant;  ///< Empty for the empty plan.
        Errors baseline; ///< Empty if the baseline is the reference.
    };

    Reference reference = Reference::Baseline;
    /// The passes of the outermost repeats, one after another. A repeat of under 8 passes gives way to those inside
    /// it, and one whose count is read from a buffer has none.
    std::uint64_t iterations = 0;
    std::vector<std::uint64_t> after; ///< Counted from 1, and spread evenly from the first to the last.
    /// For each output that the iterations touch or, if they touch none, for each buffer that they change.
    std::map<std::string, Curve> curves;
};

/// Runs each side once, with steps added that copy the buffers aside. With under two iterations it runs nothing.
[[nodiscard]] Result<ErrorGrowth> errorGrowthOf(Explorer::Parts parts, const Plan& plan, const Control& control = {});

} // namespace leeway
