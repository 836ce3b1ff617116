#pragma once

#include "core/explore/variant.h"

#include <QString>

namespace leeway::views {

/// The chief metrics of an output as rich text for a TermLabel, the workload's own first.
[[nodiscard]] QString metricsSummary(const Quality& quality, const Figures& figures, bool isPreview = false);
/// Every metric of every output, with tabs between cells.
[[nodiscard]] QString metricsTable(const Figures& figures);

} // namespace leeway::views
