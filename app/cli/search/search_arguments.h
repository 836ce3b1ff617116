#pragma once

#include "core/explore/search/search.h"

namespace leeway::cli {

/// What `explore` takes without `--goal`.
struct SearchArguments {
    search::Goal goal{.budgets = {}};
    std::filesystem::path csvPath;
    std::filesystem::path t4Path;
};

} // namespace leeway::cli
