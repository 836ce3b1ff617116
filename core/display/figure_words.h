#pragma once

#include "core/explore/variant.h"

// Figures as the window and reports both write them. No line breaks between a number and its unit.
namespace leeway::words {

[[nodiscard]] std::string number(double value, int digits = 3);
[[nodiscard]] std::string percent(double fraction);
[[nodiscard]] std::string time(double ms);
[[nodiscard]] std::string speedup(double ratio);
[[nodiscard]] std::string metric(Metric kind, double value);
/// `NRMSE`, `max abs`.
[[nodiscard]] std::string titleOf(Metric kind);
[[nodiscard]] std::string error(const Figures& figures);
/// `measured` or `emulated`.
[[nodiscard]] std::string_view errorBasis(const Figures& figures);
/// `no clear difference` or `no error band`; empty for the baseline, and where the speed-up can be taken at its word.
[[nodiscard]] std::string_view doubtAbout(const Variant& variant);

} // namespace leeway::words
