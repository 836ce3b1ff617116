#include "core/compile/compiler.h"

#include "core/compile/protocol.h"
#include "core/compile/surveyor.h"
#include "core/install/cuda_toolkit.h"
#include "core/support/files.h"

#include <fmt/core.h>

#include <future>

namespace leeway {

namespace {

std::filesystem::path workerPath() {
    return programFolder() / "leeway-compiler";
}

/// It starts with what changes when the toolkit or the worker does, and with them the tools' fixed options.
std::string keyOf(const CompileRequest& request) {
    const std::filesystem::path nvrtc = findCudaToolkit().value_or(CudaToolkit{}).nvrtc;
    std::string stamp;
    for (const std::filesystem::path& path : {workerPath(), nvrtc, nvccPath()}) {
        std::error_code ignored;
        stamp += std::filesystem::canonical(path, ignored).string() + ' ' +
                 std::to_string(std::filesystem::last_write_time(path, ignored).time_since_epoch().count()) + '\n';
    }
    return stamp + encode(request);
}

} // namespace

Result<Survey> surveyInWorker(const SurveyRequest& request, const Control& control) {
    LEEWAY_TRY(findCudaToolkit());
    control.report("parsing");
    Worker worker({workerPath()});
    return decode<Result<Survey>>(
        LEEWAY_TRY(worker.call(encode(WorkerRequest(request)), control, limits::compileTime)));
}

Compiler::Compiler(const std::optional<std::filesystem::path>& cacheFolder, Seconds timeLimit)
    : m_worker({workerPath(), m_scratch ? m_scratch->path() : ""}), m_timeLimit(timeLimit) {
    if (cacheFolder)
        m_cache.emplace(*cacheFolder);
}

Error Compiler::explained(Error error, const std::string& file) const {
    if (error.kind != ErrorKind::Timeout)
        return error;
    return {ErrorKind::Timeout,
            {file},
            fmt::format("compiling it takes longer than the limit of {:g} s", m_timeLimit.count()),
            "run fewer kernels in the workload, or unroll less"};
}

Result<SourceModel> Compiler::parse(const ParseRequest& request, const Control& control) {
    LEEWAY_TRY(findCudaToolkit());
    control.report("parsing");
    const Result<std::string> reply = m_worker.call(encode(WorkerRequest(request)), control, m_timeLimit);
    if (!reply)
        return Failure(explained(reply.error(), request.files.front().name));
    return decode<Result<SourceModel>>(*reply);
}

std::optional<Compiled> Compiler::findInCache(const CompileRequest& request) const {
    const auto kept = m_cache ? m_cache->find(keyOf(request)) : std::nullopt;
    return kept ? std::optional(decode<Compiled>(*kept)) : std::nullopt;
}

Result<CompileReplies> Compiler::run(const std::vector<CompileRequest>& batch, const Control& control) {
    if (batch.front().tool != Tool::Nvcc)
        return decode<CompileReplies>(LEEWAY_TRY(m_worker.call(encode(WorkerRequest(batch)), control, m_timeLimit)));

    // nvcc is this program's own child: the worker's would outlive a stop.
    control.report("compiling with nvcc");
    std::vector<std::future<Result<Compiled>>> running;
    running.reserve(batch.size());
    for (const CompileRequest& request : batch)
        running.push_back(std::async(std::launch::async, [&] {
            return compileWithNvcc(request, HostPass::Skip, {.stop = control.stop}, m_timeLimit);
        }));
    CompileReplies replies;
    for (auto& one : running)
        if (const auto& reply = replies.emplace_back(one.get()); !reply && reply.error().kind != ErrorKind::BadInput)
            return Failure(reply.error());
    return replies;
}

Result<CompileReplies> Compiler::compile(std::span<const CompileRequest> requests, const Control& control) {
    LEEWAY_TRY(findCudaToolkit());
    control.report("compiling");
    CompileReplies results(requests.size());
    std::vector<std::size_t> missed;
    std::vector<CompileRequest> batch;
    for (std::size_t i = 0; i < requests.size(); ++i) {
        if (std::optional<Compiled> kept = findInCache(requests[i])) {
            results[i] = std::move(*kept);
        } else {
            missed.push_back(i);
            batch.push_back(requests[i]);
        }
    }
    if (batch.empty())
        return results;

    Result<CompileReplies> replies = run(batch, control);
    if (!replies)
        return Failure(explained(replies.error(), batch.front().name));
    for (std::size_t i = 0; i < batch.size(); ++i) {
        Result<Compiled>& reply = (*replies)[i];
        if (m_cache && reply)
            m_cache->store(keyOf(batch[i]), encode(*reply));
        results[missed[i]] = std::move(reply);
    }
    return results;
}

} // namespace leeway
