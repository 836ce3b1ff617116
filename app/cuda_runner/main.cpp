#include "core/job/job_folder.h"
#include "gpu-backends/cuda/cuda_backend.h"
#include "gpu-backends/cuda/runner/server.h"
#include "gpu-backends/cuda/runner_client.h"
#include "gpu-backends/remote/far/slurm_task.h"
#include "gpu-backends/remote/far/ssh_agent.h"

#include <fmt/core.h>

#include <charconv>
#include <unistd.h>

/// The C++ runtime that is linked in refers to this, which alone would make the runner need glibc 2.36.
extern "C" std::uint32_t arc4random() noexcept {
    std::uint32_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0)
        std::abort();
    return bits;
}

namespace leeway {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view usage = R"(usage: leeway-cuda-runner [--timeout SECONDS] [--sample ELEMENTS] JOBS [RESULTS]
       leeway-cuda-runner --describe RESULTS

Runs the jobs of the folder JOBS on this machine's first card, and writes their results to the folder RESULTS, or
beside them. Jobs whose names agree up to the first dot are timed in turn. --sample keeps only so many elements of
each output. --describe only writes the card's figures to RESULTS/gpu.json.
The exit status is 0 if every job has a result, even one that is a fault; 2 for bad input; and 3 if the card failed.
)";

Result<void> describe(cuda::RunnerClient& client, const fs::path& folder) {
    const GpuDescription gpu = LEEWAY_TRY(client.describe(folder));
    fmt::print("{}, compute capability {}.{}, {} SMs, driver for CUDA {}.{}\n", gpu.name, gpu.computeMajor,
               gpu.computeMinor, gpu.smCount, gpu.driverCudaVersion / 1000, gpu.driverCudaVersion % 1000 / 10);
    return {};
}

std::string summaryOf(const Result<JobResult>& result) {
    if (!result)
        return toString(result.error());
    if (!result->time)
        return "done";
    return fmt::format("{:.4g} ms, spread {:.2g} ms in {} repeats", result->time->medianMs, result->time->spreadMs,
                       result->time->repeats);
}

Result<void> runFolder(cuda::RunnerClient& client, cuda::RunnerRequest request) {
    const std::vector<std::string> names = LEEWAY_TRY(listJobs(request.jobFolder));
    if (names.empty())
        return badInput({request.jobFolder}, "the folder has no jobs", "a job is a file NAME.job.json");
    std::map<std::string, std::vector<std::string>> batches;
    for (const std::string& name : names)
        batches[name.substr(0, name.find('.'))].push_back(name);
    LEEWAY_TRY(describe(client, request.resultFolder));
    for (const auto& [prefix, batch] : batches) {
        request.jobs = batch;
        LEEWAY_TRY(client.runBatch(request));
        for (const std::string& name : batch)
            fmt::print("{}: {}\n", name, summaryOf(readResult(request.resultFolder, name)));
        std::fflush(stdout);
    }
    return {};
}

template <typename Number>
Result<Number> positive(std::string_view flag, std::string_view text) {
    Number value = 0;
    if (std::from_chars(text.begin(), text.end(), value).ptr != text.end() || !(value > 0))
        return badInput({}, fmt::format("{} takes a number above 0, not '{}'", flag, text));
    return value;
}

Result<void> runCommand(std::span<const std::string> arguments) {
    if (arguments.size() == 2 && arguments[0] == remote::sshAgentFlag)
        return remote::serveSsh(arguments[1]);
    if (arguments.size() == 2 && arguments[0] == remote::slurmTaskFlag)
        return remote::runSlurmTask(arguments[1], &makeCudaBackend);
    cuda::RunnerClient client(fs::read_symlink("/proc/self/exe"));
    if (arguments.size() == 2 && arguments[0] == "--describe")
        return describe(client, arguments[1]);
    cuda::RunnerRequest request{.timeout = RunOptions().timeout};
    for (; arguments.size() >= 2 && arguments[0].starts_with("--"); arguments = arguments.subspan(2)) {
        if (arguments[0] == "--timeout")
            request.timeout = Seconds(LEEWAY_TRY(positive<double>(arguments[0], arguments[1])));
        else if (arguments[0] == "--sample")
            request.sampleSize = LEEWAY_TRY(positive<std::uint64_t>(arguments[0], arguments[1]));
        else
            return badInput({}, fmt::format("unknown flag '{}'", arguments[0]), "see leeway-cuda-runner --help");
    }
    if (arguments.empty() || arguments.size() > 2 || arguments.back().starts_with("--"))
        return badInput({}, "expected one folder or two, after the flags", "see leeway-cuda-runner --help");
    request.jobFolder = arguments.front();
    request.resultFolder = arguments.back();
    return runFolder(client, request);
}

} // namespace

} // namespace leeway

int main(int argc, char** argv) {
    using namespace leeway;
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments == std::vector<std::string>{cuda::serveFlag})
        return cuda::serveRunnerRequests();
    if (arguments == std::vector<std::string>{"--help"}) {
        fmt::print("{}", usage);
        return 0;
    }
    const Result<void> done = runCommand(arguments);
    if (done)
        return 0;
    fmt::print(stderr, "{}\n", toString(done.error()));
    return done.error().kind == ErrorKind::BadInput ? 2 : 3;
}
