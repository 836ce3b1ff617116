#pragma once

#include "core/technique/plan.h"

#include <optional>

// What the user writes about variants. Each of these can be undone.
namespace leeway::views {

class Workbench;

/// The notes on a variant, or with no plan on the exploration. A run of changes to the same notes is one step.
void writeNotes(Workbench& workbench, const std::optional<Plan>& plan, const std::string& notes);
[[nodiscard]] Result<void> renameVariant(Workbench& workbench, const Plan& plan, const std::string& name);

} // namespace leeway::views
