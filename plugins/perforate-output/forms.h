#pragma once

#include "plugins/perforate-output/perforated_kernel.h"

// The ways to make one kernel skip elements. Each gives nothing where it does not apply.
namespace leeway::perforating {

struct KernelForm {
    std::string name;
    std::vector<Rewrite> rewrites;
    ShapeChange shape;
    bool fills = false; ///< Otherwise a second kernel must.
    std::string remark;
};

/// Launches only the threads or the blocks whose elements are kept, each of which acts as it did in the old grid.
[[nodiscard]] std::optional<KernelForm> shrunken(const PerforatedKernel& kernel);
/// The same, and each thread also copies its result to the elements that it is nearest to.
[[nodiscard]] std::optional<KernelForm> fused(const PerforatedKernel& kernel);
/// A grid-stride loop, or one that a block shares, deals out only the kept elements.
[[nodiscard]] std::optional<KernelForm> dealt(const PerforatedKernel& kernel);
/// A thread's own loop steps from one kept element to the next.
[[nodiscard]] std::optional<KernelForm> strided(const PerforatedKernel& kernel);

/// All of the forms that are worth timing, with their fills. There is at least one.
[[nodiscard]] std::vector<KernelForm> formsOf(const PerforatedKernel& kernel, const Facts& facts);

/// Puts lines before and after the kernel's whole body.
[[nodiscard]] WrapBody wrapped(const PerforatedKernel& kernel, const std::vector<std::string>& before,
                               const std::vector<std::string>& after = {});

} // namespace leeway::perforating
