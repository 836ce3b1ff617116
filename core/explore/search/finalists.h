#pragma once

#include "core/explore/search/findings.h"

namespace leeway::search {

/// The plans that ran and that may yet win a budget, at most `most` for each, and none once each budget is settled.
[[nodiscard]] std::vector<const Entry*> contendersIn(const Findings& findings, std::size_t most);

/// A few plans of the front that lie far from any checked one, so that it shows what less error would cost.
[[nodiscard]] std::vector<const Entry*> gapsIn(const Findings& findings);

} // namespace leeway::search
