#pragma once

#include "core/explore/evaluator.h"

namespace leeway {

/// The most registers with which a kernel keeps its occupancy.
[[nodiscard]] int capOf(const KernelFigures& kernel);

/// How many of a kernel's blocks fit on an SM under a cap that is one of its occupancy steps.
[[nodiscard]] int blocksAt(int cap, const KernelFigures& kernel, const GpuDescription& gpu);

struct CappedBuild {
    Build build;
    LimitRegisters limit;
    bool hasLaunchBounds = false;
};

/// Compiles choices with one kernel held to `cap` registers: every form, or only `form`. Nothing if none compiles.
///
/// Launch bounds also tell the compiler how large an index can be, so they are tried where `__maxnreg__` spills a
/// little. They come second because they forbid larger blocks.
[[nodiscard]] Result<std::optional<CappedBuild>> compileCapped(std::span<const PreparedChoice> choices,
                                                               FunctionId kernel, int cap,
                                                               std::optional<std::size_t> form, Builder& builder,
                                                               const Evaluator& evaluator, const Control& control);

/// Compiles choices, one of which has several forms to save registers with.
///
/// ptxas stops saving registers once it sees no reason to, so the forms are also compiled with a cap at the kernel's
/// next occupancy step, and the best of them at the steps after that, for as long as nothing spills. The cap is dropped
/// again if it does as well without that choice, so that a choice is never given credit for the cap's work. A kernel
/// whose registers the plan limits is left alone.
[[nodiscard]] Result<Build> compileWithCaps(std::vector<PreparedChoice> choices, Builder& builder,
                                            const Evaluator& evaluator, const Control& control);

} // namespace leeway
