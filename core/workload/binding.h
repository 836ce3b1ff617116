#pragma once

#include "core/workload/document.h"

// The stages that turn a document into a job.
namespace leeway {

struct BufferRequest {
    const Workload& workload;
    Size size = Size::Quality;
    std::span<const KernelSignature> kernels;
    std::span<const Parameter> symbols;
};

/// Makes only the data that gives a shape, so that steps past a limit can be refused before the rest costs anything.
[[nodiscard]] Result<std::vector<JobBuffer>> shapeBuffers(const BufferRequest& request);
[[nodiscard]] Result<void> initialiseBuffers(const BufferRequest& request, std::span<JobBuffer> buffers);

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
