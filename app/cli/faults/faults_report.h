#pragma once

#include "core/explore/faults/fault_map.h"

namespace leeway::cli {

struct FaultsReport {
    std::span<const FaultMap> maps; ///< The baseline's, and then the variant's if there is a plan.
    std::string device;
    std::uint64_t seed = 0;
};

[[nodiscard]] std::string asText(const FaultsReport& report);
[[nodiscard]] std::string asJson(const FaultsReport& report, std::span<const std::string> warnings);

} // namespace leeway::cli
