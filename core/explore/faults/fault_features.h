#pragma once

#include "core/job/fault_order.h"
#include "core/job/job.h"
#include "core/ptx/module.h"

namespace leeway {

// clang-format off
inline constexpr auto faultFeatureNames = std::to_array<std::string_view>({
    "constant", "predicate", "wide integer", "float", "dead",
    "address", "address, wide", "address, by buffer size", "small address",
    "branch", "branch, predicate", "loop exit", "loop exit, integer",
    "stored", "stored, float", "unrounded, float", "staged", "float, by steps"});
// clang-format on

/// What one result is and what it flows into, each from 0 to about 1, in the order of their names.
using FaultFeatures = std::array<double, faultFeatureNames.size()>;

/// By instruction and register.
using FeaturesByResult = std::map<std::pair<InstructionId, std::uint32_t>, FaultFeatures>;

/// Describes each result of each instruction that a fault could strike in a profile of the job.
///
/// A flipped bit is followed along the uses of its value. An instruction that tends to lose it, such as a mask, a
/// minimum or a comparison, passes on only a share. Of several ways to the same end, the likeliest counts.
[[nodiscard]] FeaturesByResult faultFeaturesOf(const Job& job, const ptx::Module& module,
                                               std::span<const FaultOutcomes::Executed> profile);

} // namespace leeway
