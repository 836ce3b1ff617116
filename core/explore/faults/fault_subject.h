#pragma once

#include "core/explore/explorer.h"
#include "core/explore/faults/fault_features.h"
#include "core/explore/registers/holders.h"

namespace leeway {

/// A plan that has been compiled and profiled, ready for faults to be injected or predicted.
struct FaultSubject {
    /// A result that a fault could strike.
    struct Target {
        double share = 0;                   ///< The chance that a fault strikes it.
        Location where;                     ///< The innermost line in the user's files.
        std::vector<std::size_t> variables; ///< That hold it. A merged word has two, and most results none.
        FaultFeatures features{};
    };

    Plan plan;
    Job job;                        ///< Its order is for no injection.
    std::uint64_t instructions = 0; ///< The thread instructions that a fault could strike.
    std::map<std::pair<InstructionId, std::uint32_t>, Target> targets; ///< By instruction and register.
    std::vector<Holder> variables;
};

/// Compiles a plan, and runs it once in the emulator without a fault.
[[nodiscard]] Result<FaultSubject> prepareFaults(Explorer& explorer, const Plan& plan, FaultGroup group,
                                                 const Control& control = {});

} // namespace leeway
