#pragma once

#include "app/cli/report.h"
#include "core/model/performance.h"

#include <nlohmann/json_fwd.hpp>

// What `profile` says of each shape of launch. All of it is modelled.
namespace leeway::cli {

/// The shapes that take longest, each with its sentence, loads, memory hierarchy and dearest lines.
[[nodiscard]] std::string launchesText(const Comparison& comparison);
/// Every shape, in order of first launch.
[[nodiscard]] nlohmann::ordered_json launchesJson(const Variant& variant, const Inventory& inventory);
/// `sentence` and `suggestions`.
[[nodiscard]] nlohmann::ordered_json adviceJson(const Variant& variant, const LaunchPerformance& launch,
                                                const Inventory& inventory);

} // namespace leeway::cli
