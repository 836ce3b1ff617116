#pragma once

#include "core/explore/explorer.h"

namespace leeway::views {

/// Where a PTX register's value is worked out, and the variable that the source assigns there, if any.
struct RegisterOrigin {
    Location where;
    const Site* variable = nullptr;
};

/// One for each register. PTX has no names, so the temporaries of an assignment get its variable too.
/// Copies are followed back to what they copy: the compiler adds them, with the line of whatever came before.
[[nodiscard]] std::vector<RegisterOrigin> originsOfRegisters(const Inventory& inventory,
                                                             const KernelAnalysis& analysis);

} // namespace leeway::views
