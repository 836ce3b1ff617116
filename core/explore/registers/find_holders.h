#pragma once

#include "core/explore/explorer.h"
#include "core/explore/registers/holders.h"

namespace leeway {

struct Build;

enum class CodeLevel {
    Ptx,  ///< Quick: nvdisasm is not run.
    Sass, ///< The machine code too, if nvdisasm is installed.
};

/// Who holds the registers of each of a build's kernels, in the workload's order. Nothing is compiled or run.
[[nodiscard]] Result<std::vector<KernelRegisters>> findHolders(const Explorer::Parts& parts, const Build& build,
                                                               CodeLevel level, const Control& control = {});

/// The same for a plan, which is compiled first unless it is empty.
[[nodiscard]] Result<std::vector<KernelRegisters>> findHolders(Explorer& explorer, const Plan& plan,
                                                               const Control& control = {});

} // namespace leeway
