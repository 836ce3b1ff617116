#include "core/job/job_folder.h"
#include "gpu-backends/cuda/runner/server.h"
#include "gpu-backends/cuda/runner_client.h"
#include "gpu-backends/cuda/runner_request.h"

#include <fmt/core.h>

#include <cstdlib>

namespace leeway {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view usage = R"(usage: leeway-cuda-runner [--timeout SECONDS] FOLDER
       leeway-cuda-runner --describe FOLDER

Runs the jobs of a job folder on this machine's first card, and writes their results beside them. Jobs whose names
agree up to the first dot are timed in turn. --describe only writes the card's figures to FOLDER/gpu.json.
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

Result<void> runFolder(cuda::RunnerClient& client, const fs::path& folder, Seconds timeout) {
    const std::vector<std::string> names = LEEWAY_TRY(listJobs(folder));
    if (names.empty())
        return badInput({folder}, "the folder has no jobs", "a job is a file NAME.job.json");
    std::map<std::string, std::vector<std::string>> batches;
    for (const std::string& name : names)
        batches[name.substr(0, name.find('.'))].push_back(name);
    LEEWAY_TRY(describe(client, folder));
    for (const auto& [prefix, batch] : batches) {
        LEEWAY_TRY(client.runBatch(folder, batch, timeout));
        for (const std::string& name : batch)
            fmt::print("{}: {}\n", name, summaryOf(readResult(folder, name)));
        std::fflush(stdout);
    }
    return {};
}

Result<void> runCommand(std::span<const std::string> arguments) {
    cuda::RunnerClient client(fs::read_symlink("/proc/self/exe"));
    if (arguments.size() == 2 && arguments[0] == "--describe")
        return describe(client, arguments[1]);
    Seconds timeout = RunOptions().timeout;
    if (arguments.size() == 3 && arguments[0] == "--timeout") {
        char* end = nullptr;
        timeout = Seconds(std::strtod(arguments[1].c_str(), &end));
        if (*end != '\0' || !(timeout.count() > 0))
            return badInput({}, fmt::format("--timeout takes a number of seconds above 0, not '{}'", arguments[1]));
        arguments = arguments.subspan(2);
    }
    if (arguments.size() != 1 || arguments[0].starts_with("--"))
        return badInput({}, "expected a job folder", "see leeway-cuda-runner --help");
    return runFolder(client, arguments[0], timeout);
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
