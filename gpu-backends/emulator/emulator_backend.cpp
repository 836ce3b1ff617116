#include "gpu-backends/emulator/emulator_backend.h"

#include "core/job/job_folder.h"
#include "core/model/trace.h"
#include "core/support/files.h"
#include "core/support/worker.h"
#include "gpu-backends/emulator/request.h"

namespace leeway {
namespace {

using emulator::Request;

/// The emulator reports a time-out itself, with its place. This is how much longer it may take before it is killed.
constexpr Seconds grace{10};
/// Inputs are kept from one job to the next, up to this size.
constexpr std::uintmax_t maxKeptBytes = 256 << 20;

std::uintmax_t bytesIn(const std::filesystem::path& folder) {
    std::error_code error;
    std::uintmax_t total = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, error))
        total += entry.is_regular_file(error) ? entry.file_size(error) : 0;
    return total;
}

class EmulatorBackend final : public Backend, Tracer {
public:
    // If the worker cannot start, the first job tries again and reports why.
    EmulatorBackend() { std::ignore = m_worker.start(); }

    [[nodiscard]] std::string name() const override { return "emulator"; }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return {}; }

    std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                       const Control& control) override {
        std::vector<Result<JobResult>> results;
        const Control forEachJob{
            control.stop, [&](const Progress& progress) {
                const auto ofAll = [&](double part) {
                    return (static_cast<double>(results.size()) + part) / static_cast<double>(jobs.size());
                };
                control.report(progress.stage,
                               progress.fraction ? std::optional(ofAll(*progress.fraction)) : std::nullopt);
            }};
        for (const Job& job : jobs)
            results.push_back(runOne(job, options, forEachJob));
        return results;
    }

    [[nodiscard]] Tracer* tracer() override { return this; }

private:
    Result<JobTrace> trace(const Job& job, const TraceRequest& request, const RunOptions& options,
                           const Control& control) override {
        return decodeTrace(LEEWAY_TRY(call(job, {.options = options, .trace = encode(request)}, control)));
    }

    Result<JobResult> runOne(const Job& job, const RunOptions& options, const Control& control) {
        const Stopwatch clock;
        if (const std::string problem = LEEWAY_TRY(call(job, {options}, control)); !problem.empty())
            return failure(ErrorKind::BackendFailure, problem);
        const std::filesystem::path folder = Request{.folder = m_folder->path()}.resultFolder();
        Result<JobResult> result = readResult(folder, Request::jobName);
        std::error_code ignored;
        std::filesystem::remove_all(folder, ignored);
        if (result)
            result->wallMs = clock.elapsedMs();
        return result;
    }

    Result<std::string> call(Job job, Request request, const Control& control) {
        if (!m_folder)
            m_folder = LEEWAY_TRY(ScratchFolder::create());
        request.folder = m_folder->path();
        job.code.cubin = {};
        Result<std::string> reply = writeJob(request.jobFolder(), Request::jobName, job).and_then([&] {
            return m_worker.call(request.encode(), control, request.options.timeout + grace);
        });
        // A stop kills the worker. The next one starts while the next job is being compiled.
        if (!reply && reply.error().kind == ErrorKind::Cancelled)
            std::ignore = m_worker.start();
        if (std::error_code ignored; bytesIn(request.jobFolder()) > maxKeptBytes)
            std::filesystem::remove_all(request.jobFolder(), ignored);
        return reply;
    }

    std::optional<ScratchFolder> m_folder;
    Worker m_worker{{programFolder() / "leeway-emulator"}};
};

} // namespace

std::shared_ptr<Backend> makeEmulatorBackend() {
    return std::make_shared<EmulatorBackend>();
}

} // namespace leeway
