#pragma once

#include "core/technique/plan.h"

#include <optional>

// A pattern is a choice that may leave out its sites, and any of its keys: `merge`, `precision:acc`, `merge:*:as=f16`.
namespace leeway::labs {

[[nodiscard]] Result<Choice> parsePattern(std::string_view text);

/// Whether a site's name, which may lack its function, is that of the site with this full id.
[[nodiscard]] bool namesSite(std::string_view name, std::string_view id);

/// Nothing if a plan has the pattern for each of its sites, and otherwise what it lacks, as a phrase.
[[nodiscard]] std::optional<std::string> whatIsLacking(const Plan& plan, const Choice& pattern);
/// Nothing if each of a plan's techniques and sites is among the patterns', and otherwise those that are not.
[[nodiscard]] std::optional<std::string> whatIsExtra(const Plan& plan, std::span<const Choice> patterns);

/// Markdown: `` `precision` on `acc`, with to = bf16``.
[[nodiscard]] std::string patternText(const Choice& pattern);

} // namespace leeway::labs
