#pragma once

#include "core/explore/search/findings.h"

#include <nlohmann/json_fwd.hpp>

// Every plan that a search tried, for other programs.
namespace leeway::search {

/// RFC 4180, in UTF-8. Text that a spreadsheet would take for a formula starts with an apostrophe.
[[nodiscard]] std::string asCsv(const Findings& findings);
/// Version 1.0.0 of the T4 results format, which Kernel Tuner writes too.
[[nodiscard]] std::string asT4(const Findings& findings);
/// A row of the CSV.
[[nodiscard]] nlohmann::ordered_json rowOf(const Findings& findings, const Entry& entry);

} // namespace leeway::search
