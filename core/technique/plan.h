#pragma once

#include "core/support/error.h"

#include <span>
#include <vector>

namespace leeway {

/// One technique, applied to some sites.
struct Choice {
    struct Option {
        std::string key;
        std::string value;

        auto operator<=>(const Option&) const = default;
    };
    std::string technique;
    std::vector<std::string> sites;
    std::vector<Option> options;

    auto operator<=>(const Choice&) const = default;
};

/// The empty plan is the baseline.
using Plan = std::vector<Choice>;

/// Reads `TECHNIQUE:SITE[,SITE…][:KEY=VALUE]…`. Only the notation is checked.
[[nodiscard]] Result<Choice> parseChoice(std::string_view text);
[[nodiscard]] Result<Plan> parsePlan(std::span<const std::string> choices);
[[nodiscard]] std::string toString(const Choice& choice);
[[nodiscard]] std::vector<std::string> toStrings(const Plan& plan);
/// The choices with spaces between them.
[[nodiscard]] std::string choicesText(const Plan& plan);

} // namespace leeway
