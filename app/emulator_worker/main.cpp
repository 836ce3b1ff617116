// leeway-emulator: the process in which the emulator backend's kernels run.

#include "core/job/job_folder.h"
#include "core/support/worker.h"
#include "gpu-backends/emulator/emulator.h"
#include "gpu-backends/emulator/jit/llvm/generator.h"
#include "gpu-backends/emulator/request.h"
#include "gpu-backends/emulator/trace/tracer.h"

int main() {
    using namespace leeway;
    using emulator::Request;
    emulator::jit::CodeCache code(&emulator::jit::generateWithLlvm);
    const char* chosen = std::getenv("LEEWAY_JIT");
    const std::string_view jit = chosen ? chosen : "";
    return serveRequests([&](std::string_view bytes, const Control& control) {
        const Request request = Request::decode(bytes);
        const Result<Job> read = readJob(request.jobFolder(), Request::jobName);
        if (!request.trace.empty())
            return encode(read.and_then([&](const Job& job) {
                return emulator::trace(job, decodeTraceRequest(request.trace), {.run = request.options}, control);
            }));
        const emulator::Settings settings{.run = request.options,
                                          .jit = jit == "off" ? nullptr : &code,
                                          .compilesAfter = jit == "always" ? std::optional(0) : std::nullopt};
        const Result<JobResult> result =
            read.and_then([&](const Job& job) { return emulator::emulate(job, settings, control); });
        const Result<void> written = writeResult(request.resultFolder(), Request::jobName, result);
        return written ? std::string() : toString(written.error());
    });
}
