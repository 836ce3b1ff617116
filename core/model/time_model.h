#pragma once

#include "core/job/kernel.h"
#include "core/model/card.h"

namespace leeway {

struct ModelledTime {
    double ms = 0;
    std::string bound; ///< What takes most of that time, in a few words: "DRAM bandwidth".
};

/// Predicts the time of all steps from the emulator's counts. `resources` is by the workload's kernel names.
[[nodiscard]] ModelledTime modelTime(const Card& card, const JobResult& emulated,
                                     const std::map<std::string, KernelResources>& resources);

} // namespace leeway
