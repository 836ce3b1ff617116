#pragma once

#include "core/job/step_walker.h"
#include "gpu-backends/cuda/runner/gpu.h"

namespace leeway::cuda {

/// A job's code on the card.
class Module {
public:
    explicit Module(Gpu& gpu) : m_gpu(gpu) {}
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

    /// Takes the cubin, or has the driver compile the PTX if there is no cubin for this card.
    Result<void> load(const JobCode& code);
    [[nodiscard]] std::optional<DeviceRange> variable(const std::string& loweredName) const;
    /// The `__device__` variables that the PTX declares.
    [[nodiscard]] std::vector<DeviceRange> globalVariables(std::string_view ptx) const;

    /// Finds the kernel, checks that it can take this launch, and allows it the shared memory.
    Result<CUfunction> prepare(const Launch& launch);
    [[nodiscard]] Result<DriverFigures> figuresOf(CUfunction function, const LaunchShape& shape) const;

private:
    [[nodiscard]] Result<int> attribute(CUfunction function, CUfunction_attribute which) const;
    [[nodiscard]] Result<void> checkArguments(CUfunction function, const Launch& launch) const;

    Gpu& m_gpu;
    CUmodule m_module = nullptr;
};

} // namespace leeway::cuda
