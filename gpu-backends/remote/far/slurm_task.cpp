#include "gpu-backends/remote/far/slurm_task.h"

#include "core/job/job_folder.h"
#include "core/support/files.h"
#include "core/support/stopping.h"
#include "gpu-backends/remote/common.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

/// Long enough for the next batch of a search to be compiled, so that it does not wait in Slurm's queue again.
constexpr Seconds idleLimit{30};
/// Slurm kills a job's processes one by one. If that is what became of the worker, this task goes within this time.
constexpr Seconds killAllowance{1};

std::string variableOr(const char* name, const char* otherwise) {
    const char* value = std::getenv(name);
    return value ? value : otherwise;
}

class SlurmTask {
public:
    SlurmTask(SharedFolder folder, std::shared_ptr<Backend> backend, Control control)
        : m_folder(std::move(folder)), m_backend(std::move(backend)), m_control(std::move(control)) {}

    Result<void> run() {
        LEEWAY_TRY(checkCard());
        std::error_code ignored;
        for (Stopwatch idle; idle.elapsed() < idleLimit && fs::exists(m_folder.queue(), ignored);) {
            if (const std::optional<std::string> parcel = take()) {
                LEEWAY_TRY(runParcel(*parcel));
                idle = {};
            } else {
                LEEWAY_TRY(pauseFor(lookAgainAfter(idle.elapsed()), m_control));
            }
        }
        return {};
    }

private:
    [[nodiscard]] Result<void> checkCard() const {
        const Result<GpuDescription> wanted = readGpu(m_folder.jobs());
        const std::optional<GpuDescription> own = m_backend->gpu();
        if (!wanted || !own || own->name == wanted->name)
            return {};
        return failure(ErrorKind::BackendFailure,
                       fmt::format("this node's card is a {}, and the first node's was a {}", own->name, wanted->name),
                       "ask for one kind, with a Slurm option such as gres=gpu:TYPE:1 or constraint=FEATURE");
    }

    [[nodiscard]] fs::path claimOf(const std::string& parcel) const {
        return m_folder.taken() / (parcel + '@' + m_name);
    }

    [[nodiscard]] std::optional<std::string> take() const {
        for (const std::string& parcel : namesIn(m_folder.queue())) {
            // NFS may report an error for a rename that worked.
            std::error_code ignored;
            fs::rename(m_folder.queue() / parcel, claimOf(parcel), ignored);
            if (fs::exists(claimOf(parcel), ignored))
                return parcel;
        }
        return std::nullopt;
    }

    Result<void> runParcel(const std::string& name) {
        Parcel parcel = Parcel::decode(LEEWAY_TRY(readFile(claimOf(name))));
        parcel.options.threads = parcel.options.threads > 0 ? std::min(parcel.options.threads, m_cores) : m_cores;
        std::vector<Job> jobs;
        jobs.reserve(parcel.jobs.size());
        for (const std::string& job : parcel.jobs)
            jobs.push_back(LEEWAY_TRY(readJob(m_folder.jobs(), job)));
        const std::vector<Result<JobResult>> results = m_backend->run(jobs, parcel.options, m_control);
        const bool hasCrashed = std::ranges::any_of(results, [](const Result<JobResult>& result) {
            return !result && result.error().kind == ErrorKind::BackendFailure;
        });
        LEEWAY_TRY(pauseFor(hasCrashed ? killAllowance : Seconds(0), m_control));

        const fs::path folder = m_folder.results() / name;
        if (const std::optional<GpuDescription> gpu = m_backend->gpu())
            LEEWAY_TRY(writeGpu(folder, *gpu));
        for (std::size_t index = 0; index < jobs.size(); ++index)
            LEEWAY_TRY(writeResult(folder, parcel.jobs[index], results[index]));
        std::error_code ignored;
        fs::rename(claimOf(name), m_folder.done() / name, ignored);
        return {};
    }

    SharedFolder m_folder;
    std::shared_ptr<Backend> m_backend;
    Control m_control;
    std::string m_name = variableOr("SLURM_ARRAY_JOB_ID", "") + '_' + variableOr("SLURM_ARRAY_TASK_ID", "");
    int m_cores =
        std::max(1, static_cast<int>(std::strtol(variableOr("SLURM_CPUS_ON_NODE", "1").c_str(), nullptr, 10)));
};

} // namespace

Result<void> runSlurmTask(const fs::path& folder, const BackendMaker& makeBackend) {
    // Children inherit the blocked signal, so Slurm's SIGTERM is never taken for a crash of theirs.
    const Control control{stopOnSignals({SIGTERM})};
    const Result<void> done = makeBackend(control).and_then(
        [&](const std::shared_ptr<Backend>& backend) { return SlurmTask({folder}, backend, control).run(); });
    return control.stop.stop_requested() ? Result<void>() : done;
}

} // namespace leeway::remote
