#pragma once

#include "core/explore/explorer.h"
#include "core/model/performance.h"

namespace leeway {

struct Suggestion {
    std::string technique;
    std::vector<std::string> sites; ///< Ids. Empty where none stands out from those on offer.

    bool operator==(const Suggestion&) const = default;
};

/// What limits a launch, by the model, and what could help.
struct Advice {
    std::string sentence;
    std::vector<Suggestion> suggestions; ///< Those that the sentence names, the likeliest first.
};

/// Suggests only what the inventory offers for the launch's kernel, and the variant has not chosen already.
[[nodiscard]] Advice adviseOn(const Variant& variant, const LaunchPerformance& launch, const Inventory& inventory);

/// Whether the grid has blocks waiting that another slot on each SM could take.
[[nodiscard]] bool couldFillMoreSlots(const LaunchPerformance& launch);

} // namespace leeway
