#include "gpu-backends/cuda/runner_client.h"

#include "core/job/job_folder.h"

#include <utility>

namespace leeway::cuda {

namespace fs = std::filesystem;

Result<void> RunnerClient::call(const RunnerRequest& request, const Control& control) {
    if (!m_worker)
        m_worker.emplace(Command{m_runner, serveFlag});
    // The server keeps the time, since only it knows when its turn on the card begins.
    const std::string reply = LEEWAY_TRY(m_worker->call(request.encode(), control, Seconds::max()));
    if (reply.empty())
        return {};
    m_worker.reset();
    return reply == restartReply ? Result<void>() : failure(ErrorKind::BackendFailure, reply);
}

Result<GpuDescription> RunnerClient::describe(const fs::path& folder, const Control& control) {
    LEEWAY_TRY(call({.resultFolder = folder}, control));
    return readGpu(folder);
}

Result<void> RunnerClient::runBatch(RunnerRequest request, const Control& control) {
    const fs::path& folder = request.resultFolder;
    std::vector<std::string>& jobs = request.jobs;
    std::error_code ignored;
    for (const std::string& job : jobs)
        if (const fs::path old = resultPath(folder, job); !fs::remove(old, ignored) && fs::exists(old, ignored))
            return badInput({old}, "cannot replace this result");
    // A round that ends early has given one job its failure, so the rounds are at most as many as the jobs.
    while (!jobs.empty()) {
        std::optional<std::string> inHand;
        const Control watch{control.stop, [&](const Progress& progress) {
                                if (progress.stage == waitingStage)
                                    control.report(progress.stage);
                                else if (!std::exchange(inHand, progress.stage))
                                    control.report("running");
                            }};
        if (Result<void> done = call(request, watch); !done) {
            if (!inHand || done.error().kind == ErrorKind::Cancelled)
                return done;
            LEEWAY_TRY(writeResult(folder, *inHand, Failure(done.error())));
        }
        LEEWAY_TRY(readGpu(folder));
        if (std::erase_if(jobs, [&](const std::string& job) { return fs::exists(resultPath(folder, job), ignored); }) ==
            0)
            return failure(ErrorKind::BackendFailure, "leeway-cuda-runner wrote no result");
    }
    return {};
}

} // namespace leeway::cuda
