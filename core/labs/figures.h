#pragma once

#include "core/labs/lab.h"
#include "core/support/control.h"

namespace leeway {
class Explorer;
struct Variant;
} // namespace leeway

// The numbers that a lab's formulas can name.
namespace leeway::labs {

struct FigureName {
    std::string_view name;
    std::string_view label;
    std::string_view unit; ///< With any space that goes before it.
};

[[nodiscard]] const std::vector<FigureName>& figureNames();
/// Whether it is about a step's `site`.
[[nodiscard]] bool isOfSite(std::size_t figure);

/// By name. One that is not known is left out.
using Readings = std::map<std::string, double, std::less<>>;

/// What a step needs to know of a variant.
struct Observation {
    Plan plan;
    Readings variant;
    Readings exact;

    bool operator==(const Observation&) const = default;
};

/// Takes the figures that the lab uses. Those of a kernel are for the one that takes longest.
/// Only lifetimes and ranges give the explorer any work.
[[nodiscard]] Result<Observation> observe(Explorer& explorer, const Step& step, const Variant& exact,
                                          const Variant& variant, const Control& control = {});

/// Three digits, as the window has them, or all of a whole number's.
[[nodiscard]] std::string valueText(double value);
/// `speed-up (modelled) 1.21×`
[[nodiscard]] std::string readingText(std::string_view name, double value);

} // namespace leeway::labs
