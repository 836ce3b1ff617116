// leeway-emulator: the process in which the emulator backend's kernels run.

#include "core/job/job_folder.h"
#include "core/support/worker.h"
#include "gpu-backends/emulator/emulator.h"
#include "gpu-backends/emulator/request.h"
#include "gpu-backends/emulator/trace/tracer.h"

int main() {
    using namespace leeway;
    using emulator::Request;
    return serveRequests([](std::string_view bytes, const Control& control) {
        const Request request = Request::decode(bytes);
        const Result<Job> read = readJob(request.jobFolder(), Request::jobName);
        if (!request.trace.empty())
            return encode(read.and_then([&](const Job& job) {
                return emulator::trace(job, decodeTraceRequest(request.trace), {.run = request.options}, control);
            }));
        const Result<JobResult> result =
            read.and_then([&](const Job& job) { return emulator::emulate(job, {.run = request.options}, control); });
        const Result<void> written = writeResult(request.resultFolder(), Request::jobName, result);
        return written ? std::string() : toString(written.error());
    });
}
