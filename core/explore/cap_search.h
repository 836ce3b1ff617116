#pragma once

#include "core/explore/evaluator.h"

namespace leeway {

/// The nearest step with more occupancy, if fewer registers reach one.
[[nodiscard]] std::optional<OccupancyStep> nextStepOf(const KernelFigures& kernel);

/// The choices with a register limit on one kernel, which goes with the first choice that has several forms, or else
/// the first. Given `form`, each keeps only that one of its forms.
[[nodiscard]] std::vector<PreparedChoice> withCap(std::span<const PreparedChoice> choices, FunctionId kernel,
                                                  int registers, std::optional<std::size_t> form = {});

/// Compiles choices, one of which has several forms to save registers with.
///
/// ptxas stops saving registers once it sees no reason to, so the forms are also compiled with a cap at the kernel's
/// next occupancy step, and the best of them at the steps after that, for as long as nothing spills. The cap is dropped
/// again if it does as well without that choice, so that a choice is never given credit for the cap's work. A kernel
/// whose registers the plan limits is left alone.
[[nodiscard]] Result<Build> compileWithCaps(std::vector<PreparedChoice> choices, Builder& builder,
                                            const Evaluator& evaluator, const Control& control);

} // namespace leeway
