#pragma once

#include "core/job/backend.h"
#include "core/support/worker.h"
#include "gpu-backends/cuda/runner_request.h"

namespace leeway::cuda {

/// Has job folders run by a child `leeway-cuda-runner`. The child keeps CUDA open from one call to the next, and is
/// replaced after a fault, a hang, a crash or a stop. Each call waits for its turn on the card, and reports that.
class RunnerClient {
public:
    explicit RunnerClient(std::filesystem::path runner) : m_runner(std::move(runner)) {}

    /// Writes the folder's `gpu.json`, and gives what it says.
    [[nodiscard]] Result<GpuDescription> describe(const std::filesystem::path& folder, const Control& control = {});
    /// Writes a new result for each of the jobs, which are timed in turn. A job's own failure is its result, and no
    /// error here.
    [[nodiscard]] Result<void> runBatch(RunnerRequest request, const Control& control = {});

private:
    Result<void> call(const RunnerRequest& request, const Control& control);

    std::filesystem::path m_runner;
    std::optional<Worker> m_worker;
};

} // namespace leeway::cuda
