#pragma once

#include "core/explore/errors/growth.h"
#include "core/explore/errors/lowering.h"
#include "core/quality/histogram.h"

namespace leeway::cli {

/// What `errors` has found. A part that was not asked for is absent.
struct ErrorsReport {
    Reference reference = Reference::Baseline;
    Variant baseline;
    Variant variant; ///< The baseline again, for an empty plan.
    std::optional<std::map<std::string, ErrorHistogram>> histograms;
    std::optional<ErrorGrowth> growth;
    std::optional<std::vector<Lowering>> lowerings; ///< The worst first.
};

[[nodiscard]] std::string asText(const ErrorsReport& report);
[[nodiscard]] std::string asJson(const ErrorsReport& report, std::span<const std::string> warnings);

} // namespace leeway::cli
