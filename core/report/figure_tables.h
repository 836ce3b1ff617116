#pragma once

#include "core/explore/variant.h"
#include "core/report/html.h"

// Figures in words and tables, each with where it comes from.
namespace leeway::report {

/// A row for each variant, which links to `#variant-N`.
[[nodiscard]] Html overviewOf(std::span<const Variant> variants);

/// The choices, as `--apply` spells them.
[[nodiscard]] Html planOf(const Variant& variant);
/// Speed-up, error, time and energy.
[[nodiscard]] Html headlinesOf(const Variant& variant);
/// Kernels, outputs and counters, with the baseline's figures where they differ.
[[nodiscard]] Html detailsOf(const Variant& variant, const Variant& baseline);

} // namespace leeway::report
