#pragma once

#include "core/technique/plan.h"
#include "core/workload/search/search_sections.h"

// `tune:NAME:value=V` is a choice like any other in a plan, but it changes the workload and not the source.
namespace leeway {

inline constexpr std::string_view tuneName = "tune";

[[nodiscard]] bool isTuning(const Choice& choice);
[[nodiscard]] Choice tuneChoiceOf(const TunedValue& value);
[[nodiscard]] Plan withoutTuning(Plan plan);

/// The values that a plan gives, in the order of `[tune]`, or why the workload does not allow them.
[[nodiscard]] Result<std::vector<TunedValue>> tunedValuesOf(const Plan& plan, const Workload& workload);

} // namespace leeway
