#pragma once

#include "core/explore/explorer.h"
#include "core/report/html.h"

namespace leeway::report {

/// What running some variants again has given.
struct Rerun {
    std::map<const Variant*, Html> figures; ///< Of a variant's outputs, or the sentence that stands in their place.
    std::size_t pictured = 0;
    std::vector<std::string> remarks;
};

/// Runs and draws the variants of most interest, one at a time. It fails only when stopped.
[[nodiscard]] Result<Rerun> rerun(const Exploration& exploration, Result<Environment> environment, std::size_t most,
                                  const Control& control);

} // namespace leeway::report
