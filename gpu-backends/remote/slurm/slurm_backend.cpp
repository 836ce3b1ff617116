#include "gpu-backends/remote/slurm/slurm_backend.h"

#include "core/job/job_check.h"
#include "core/job/job_folder.h"
#include "core/support/files.h"
#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/slurm/dispatcher.h"
#include "gpu-backends/remote/slurm/lease.h"

#include <algorithm>
#include <utility>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

/// Code and inputs are kept from one batch to the next, up to this size.
constexpr std::uintmax_t keptBlobBytes = 1U << 30;

using Arrived = std::vector<std::optional<Result<JobResult>>>;

struct WrittenJob {
    std::size_t index = 0; ///< In its batch.
    std::string name;
    bool isTimed = false;
    std::string hash; ///< Of a timed job's file, which names its code and data by theirs.
};
using JobGroup = std::vector<WrittenJob>;

/// The jobs of each parcel, by the rule in slurm_backend.h.
std::vector<JobGroup> groupsOf(const std::vector<WrittenJob>& jobs) {
    JobGroup timed;
    std::ranges::copy_if(jobs, std::back_inserter(timed), &WrittenJob::isTimed);
    std::vector<JobGroup> groups;
    JobGroup open;
    for (const WrittenJob& job : timed) {
        open.push_back(job);
        if (job.hash == timed.back().hash && open.size() > 1)
            groups.push_back(std::exchange(open, {}));
    }
    if (!open.empty())
        (groups.empty() ? groups.emplace_back() : groups.back()).push_back(open.front());
    for (const WrittenJob& job : jobs)
        if (!job.isTimed)
            groups.push_back({job});
    return groups;
}

Result<fs::path> parentFolderOf(const SlurmOptions& options) {
    if (!options.folder.empty())
        return options.folder;
    // Not XDG_CACHE_HOME, which clusters often point at a disk of the login node.
    if (const char* home = std::getenv("HOME"); home && *home)
        return fs::path(home) / ".cache" / "leeway-slurm";
    return badInput({}, "there is no home folder to keep Slurm's files in", "name a folder that the nodes share");
}

void tidyJobFolder(const fs::path& folder) {
    std::error_code ignored;
    std::uintmax_t bytes = 0;
    for (const std::string& hash : namesIn(folder / "blobs"))
        bytes += fs::file_size(folder / "blobs" / hash, ignored);
    for (const std::string& name : namesIn(folder))
        if (name == "blobs" ? bytes > keptBlobBytes : name != "gpu.json")
            fs::remove_all(folder / name, ignored);
}

class SlurmBackend final : public Backend {
public:
    SlurmBackend(const SlurmOptions& options, std::vector<std::string> flags, fs::path parent)
        : m_onGpus(options.wantsGpus()), m_parent(std::move(parent)),
          m_order{m_onGpus ? "leeway-cuda-runner" : "leeway-slurm", std::move(flags),
                  static_cast<std::size_t>(options.tasks)} {}

    Result<void> open(const Control& control) {
        control.report("asking Slurm");
        LEEWAY_TRY(beginLease());
        ArrayOrder trial = m_order;
        trial.tasks = 1;
        trial.isTrial = true;
        LEEWAY_TRY(submitArray(m_lease->folder(), trial, control));
        if (!m_onGpus)
            return {};
        Result<GpuDescription> card;
        const auto collect = [&](std::size_t, const fs::path& results) {
            card = readGpu(results);
            return card.map([](const GpuDescription&) {});
        };
        LEEWAY_TRY(m_dispatcher->run(std::array{Parcel{}},
                                     {collect, [&](std::size_t, const Error& why) { card = Failure(why); }}, control));
        m_gpu = LEEWAY_TRY(card);
        return writeGpu(m_lease->folder().jobs(), *m_gpu);
    }

    [[nodiscard]] std::string name() const override { return "slurm"; }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return m_gpu; }
    [[nodiscard]] std::size_t width() const override { return m_order.tasks; }

    [[nodiscard]] std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                                     const Control& control) override {
        Arrived arrived(jobs.size());
        const Result<void> outcome =
            control.stop.stop_requested() ? cancelled() : spread(jobs, options, arrived, control);
        if (outcome)
            tidyJobFolder(m_lease->folder().jobs());
        else
            m_lease.reset();
        return completed(std::move(arrived), outcome);
    }

private:
    Result<void> beginLease() {
        std::vector programs{m_order.program};
        if (!m_onGpus)
            programs.emplace_back("leeway-emulator");
        m_lease = LEEWAY_TRY(Lease::begin(m_parent, programs));
        m_dispatcher.emplace(m_lease->folder(), m_order);
        return m_gpu ? writeGpu(m_lease->folder().jobs(), *m_gpu) : Result<void>();
    }

    Result<WrittenJob> write(Job job, std::size_t index) {
        if (!m_onGpus)
            job.code.cubin = {};
        // No name is used twice, since a node may remember what a file held.
        WrittenJob written{index, std::to_string(m_jobsNamed++), m_onGpus && isTimed(job)};
        LEEWAY_TRY(writeJob(m_lease->folder().jobs(), written.name, job));
        if (written.isTimed)
            written.hash = contentHash(LEEWAY_TRY(readFile(m_lease->folder().jobs() / (written.name + ".job.json"))));
        return written;
    }

    Result<void> spread(std::span<const Job> jobs, const RunOptions& options, Arrived& arrived,
                        const Control& control) {
        if (!m_lease)
            LEEWAY_TRY(beginLease());
        std::vector<WrittenJob> written;
        for (std::size_t index = 0; index < jobs.size(); ++index) {
            // So a job that a task cannot read is the file system's fault, and worth another try.
            if (const Result<void> checked = checkJob(jobs[index]); !checked)
                arrived[index] = Failure(checked.error());
            else
                written.push_back(LEEWAY_TRY(write(jobs[index], index)));
        }
        const std::vector<JobGroup> groups = groupsOf(written);
        std::vector<Parcel> parcels(groups.size(), {options});
        for (std::size_t parcel = 0; parcel < groups.size(); ++parcel)
            std::ranges::transform(groups[parcel], std::back_inserter(parcels[parcel].jobs), &WrittenJob::name);
        const auto collect = [&](std::size_t parcel, const fs::path& folder) -> Result<void> {
            std::vector<Result<JobResult>> results;
            for (const std::string& job : parcels[parcel].jobs) {
                const Result<JobResult>& result = results.emplace_back(readResult(folder, job));
                // An error about the result's file is not the job's.
                if (!result && result.error().where.file == resultPath(folder, job))
                    return failure(ErrorKind::BackendFailure, toString(result.error()));
            }
            for (std::size_t place = 0; place < results.size(); ++place)
                arrived[groups[parcel][place].index] = std::move(results[place]);
            return {};
        };
        const auto giveUp = [&](std::size_t parcel, const Error& why) {
            for (const WrittenJob& job : groups[parcel])
                arrived[job.index] = Failure(why);
        };
        return m_dispatcher->run(parcels, {collect, giveUp}, control);
    }

    bool m_onGpus;
    fs::path m_parent;
    ArrayOrder m_order;
    std::optional<GpuDescription> m_gpu;
    std::uint64_t m_jobsNamed = 0;
    std::unique_ptr<Lease> m_lease; ///< Ended by a stop or a failure, and begun again when it is needed.
    std::optional<Dispatcher> m_dispatcher;
};

} // namespace

} // namespace leeway::remote

namespace leeway {

Result<std::shared_ptr<Backend>> makeSlurmBackend(const SlurmOptions& options, const Control& control) {
    std::vector<std::string> flags = LEEWAY_TRY(options.sbatchFlags());
    auto backend =
        std::make_shared<remote::SlurmBackend>(options, std::move(flags), LEEWAY_TRY(remote::parentFolderOf(options)));
    LEEWAY_TRY(backend->open(control));
    return backend;
}

} // namespace leeway
