#pragma once

#include "core/technique/plan.h"
#include "core/technique/technique_info.h"

namespace leeway {

/// Whether a key means anything beside these options of the same choice.
[[nodiscard]] bool applies(const OptionSpec& spec, std::span<const Choice::Option> options);

/// A choice's options, checked, in the technique's order, and with the defaults spelled out.
[[nodiscard]] Result<std::vector<Choice::Option>> completeOptions(const Choice& choice, const TechniqueInfo& info);

} // namespace leeway
