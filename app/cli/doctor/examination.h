#pragma once

#include "core/support/control.h"
#include "core/support/error.h"

#include <filesystem>
#include <vector>

namespace leeway::cli {

/// One thing that Leeway uses, and what was found of it.
struct Checkup {
    struct Remedy {
        std::string when; ///< `For yourself`
        std::string command;
    };
    std::string key; ///< As JSON spells it.
    std::string title;
    bool isNeeded = false; ///< To compile and run a workload at all.
    bool isFound = false;
    std::filesystem::path path;
    std::string detail; ///< If it is not found: why, and what that costs.
    std::vector<Remedy> remedies;
};

/// Looks for each part, and then compiles and runs a small kernel. It fails only if it is stopped.
[[nodiscard]] Result<std::vector<Checkup>> examineMachine(const Control& control);

} // namespace leeway::cli
