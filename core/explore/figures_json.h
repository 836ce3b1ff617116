#pragma once

#include "core/explore/variant.h"

#include <nlohmann/json_fwd.hpp>

namespace leeway {

// The command line prints these, and explorations store them, so a key may be added but never changed or dropped.

[[nodiscard]] nlohmann::ordered_json orNull(std::optional<double> value);
/// `dram_bandwidth`, `fp64`, …
[[nodiscard]] std::string keyOf(Bound bound);
[[nodiscard]] nlohmann::ordered_json toJson(const KernelFigures& kernel);
[[nodiscard]] nlohmann::ordered_json toJson(const Figures& figures);
/// Throws nlohmann::json::exception if a key is missing or of the wrong type.
[[nodiscard]] Figures figuresFromJson(const nlohmann::ordered_json& json);

/// Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string toText(const nlohmann::ordered_json& json, int indent = -1);

} // namespace leeway
