#pragma once

#include "core/explore/variant.h"

#include <QString>

// Times, energies and speed-ups, each with its band and where it comes from.
namespace leeway::views {

/// With spaces at which no line breaks.
[[nodiscard]] QString unbroken(std::string_view text);
/// `80.4 µs ±18 %`, or the figure alone.
[[nodiscard]] QString banded(const QString& figure, std::optional<double> band);
/// `no clear difference` or `no error band`; empty for the baseline, and where the speed-up can be taken at its word.
[[nodiscard]] QString doubtAbout(const Variant& variant);

/// Rich text for a TermLabel: the band, which explains itself, after a space. Empty if there is none.
[[nodiscard]] QString bandTerm(std::optional<double> band);
/// Likewise: `80.4 µs ±18 %, 31 mJ ±25 % (modelled, a40)`. A measurement leads, and the model's time follows it.
[[nodiscard]] QString timeAndEnergy(const Figures& figures);
/// Likewise: `speed-up 1.04× ±10 %: no clear difference`.
[[nodiscard]] QString speedupAndVerdict(const Variant& variant);

/// A tooltip with a variant's plan, figures and notes.
[[nodiscard]] QString variantTip(const Variant& variant, bool outdone);

} // namespace leeway::views
