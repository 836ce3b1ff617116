#pragma once

#include "core/workload/document.h"

// The stages that turn a document's steps into a job's.
namespace leeway {

/// What steps are bound to.
struct Binding {
    const ParamValues& params;
    std::span<const JobBuffer> buffers;
    std::span<const KernelSignature> kernels;
};

/// Folds the params into the steps and checks all that is then constant.
[[nodiscard]] Result<std::vector<Step>> bindSteps(std::span<const StepSpec> steps, const Binding& binding);

/// Gives each argument of a launch the type and the layout of its parameter.
[[nodiscard]] Result<std::vector<Argument>> bindArguments(const LaunchSpec& launch, const KernelSignature& kernel,
                                                          const Binding& binding);

/// Checks that each variable can hold what its buffer does, by the rule for pointers.
[[nodiscard]] Result<void> checkSymbols(std::span<const JobBuffer> buffers, std::span<const Parameter> symbols);

} // namespace leeway
