#pragma once

#include "core/explore/races/race_check.h"

#include <nlohmann/json_fwd.hpp>

namespace leeway {

/// As `--json` and saved explorations have it. docs/barriers.md lists the keys.
[[nodiscard]] nlohmann::ordered_json toJson(const RaceCheck& check);
/// Throws if the JSON is not as `toJson` writes it.
[[nodiscard]] RaceCheck raceCheckFromJson(const nlohmann::ordered_json& json);

} // namespace leeway
