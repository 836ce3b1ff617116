#pragma once

#include "benchmarks/score/pipeline.h"
#include "core/model/constants.h"

namespace leeway::score {

struct Constant {
    const char* name;
    double ModelConstants::* field;
    double start; ///< A round guess. The fit starts from it, and stays near it where the rows say nothing.
};

[[nodiscard]] std::span<const Constant> fittedConstants();

/// The constants with the least error in time and power. Each file counts alike, and outliers count little.
[[nodiscard]] ModelConstants fit(std::span<const Prepared* const> rows);

} // namespace leeway::score
