#include "gpu-backends/cuda/cuda_backend.h"

#include "core/job/job_folder.h"
#include "core/support/files.h"
#include "gpu-backends/cuda/runner_client.h"

namespace leeway {

namespace {

class CudaBackend : public Backend {
public:
    Result<void> open(const Control& control) {
        const ScratchFolder folder = LEEWAY_TRY(ScratchFolder::create());
        m_gpu = LEEWAY_TRY(m_client.describe(folder.path(), control));
        return {};
    }

    [[nodiscard]] std::string name() const override { return "cuda"; }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return m_gpu; }

    [[nodiscard]] std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                                     const Control& control) override {
        control.report("running");
        auto results = runInFolder(jobs, options, control);
        return results ? std::move(*results) : std::vector<Result<JobResult>>(jobs.size(), Failure(results.error()));
    }

private:
    Result<std::vector<Result<JobResult>>> runInFolder(std::span<const Job> jobs, const RunOptions& options,
                                                       const Control& control) {
        const ScratchFolder folder = LEEWAY_TRY(ScratchFolder::create());
        std::vector<std::string> names;
        for (const Job& job : jobs)
            LEEWAY_TRY(writeJob(folder.path(), names.emplace_back(std::to_string(names.size())), job));
        LEEWAY_TRY(m_client.runBatch(
            {.jobFolder = folder.path(), .resultFolder = folder.path(), .timeout = options.timeout, .jobs = names},
            control));
        std::vector<Result<JobResult>> results;
        results.reserve(names.size());
        for (const std::string& name : names)
            results.push_back(readResult(folder.path(), name));
        return results;
    }

    cuda::RunnerClient m_client{programFolder() / "leeway-cuda-runner"};
    GpuDescription m_gpu;
};

} // namespace

Result<std::shared_ptr<Backend>> makeCudaBackend(const Control& control) {
    auto backend = std::make_shared<CudaBackend>();
    LEEWAY_TRY(backend->open(control));
    return backend;
}

} // namespace leeway
