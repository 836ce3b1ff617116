#pragma once

#include "core/workload/document.h"

// The stages that turn a document into a job, each in a file of its own.
namespace leeway {

/// Shapes the buffers, and reads or generates their data.
[[nodiscard]] Result<std::vector<JobBuffer>> makeBuffers(const Workload& workload, Size size);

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

} // namespace leeway
