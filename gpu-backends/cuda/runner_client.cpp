#include "gpu-backends/cuda/runner_client.h"

#include "core/job/job_folder.h"

namespace leeway::cuda {

namespace fs = std::filesystem;

namespace {

/// The server times jobs out by itself. These bound the wait for a driver that has stopped answering.
constexpr Seconds startAllowance{60};
constexpr double runsOfASlowJob = 6;

} // namespace

Result<void> RunnerClient::call(const RunnerRequest& request, const Control& control) {
    if (!m_worker)
        m_worker.emplace(Command{m_runner, serveFlag});
    const Seconds limit = startAllowance + (startAllowance + runsOfASlowJob * request.timeout) * request.jobs.size();
    const std::string reply = LEEWAY_TRY(m_worker->call(request.encode(), control, limit));
    if (reply.empty())
        return {};
    m_worker.reset();
    return reply == restartReply ? Result<void>() : failure(ErrorKind::BackendFailure, reply);
}

Result<GpuDescription> RunnerClient::describe(const fs::path& folder) {
    LEEWAY_TRY(call({.resultFolder = folder}, {}));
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
        const Control watch{control.stop, [&](const Progress& progress) { inHand = progress.stage; }};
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
