#pragma once

#include "core/technique/plan.h"
#include "core/technique/technique_info.h"

namespace leeway {

/// The choice that applies a technique to a site, if any. Sites are named by their full ids.
[[nodiscard]] const Choice* findChoice(const Plan& plan, std::string_view technique, const std::string& siteId);

[[nodiscard]] Plan withoutChoice(const Plan& plan, std::string_view technique, const std::string& siteId);

/// Turns a technique on for a site, or changes its options there. Options left out take their defaults.
[[nodiscard]] Plan withChoice(const Plan& plan, const TechniqueInfo& technique, const std::string& siteId,
                              std::vector<Choice::Option> options);

} // namespace leeway
