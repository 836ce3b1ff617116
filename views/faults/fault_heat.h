#pragma once

#include "core/explore/faults/fault_map.h"
#include "views/code/source_heat.h"

namespace leeway::views {

/// For each line, the share of the faults there that end in `outcome`, or else in anything but being masked.
/// The rates are predicted ones until the map has runs.
[[nodiscard]] SourceHeat heatOf(const FaultMap& map, std::optional<FaultOutcome> outcome);

} // namespace leeway::views
