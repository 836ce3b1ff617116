#include "core/compile/compiler.h"

#include "core/compile/protocol.h"
#include "core/support/files.h"

namespace leeway {

namespace {

constexpr Seconds compileTimeout{300};

std::filesystem::path workerPath() {
    return programFolder() / "leeway-compiler";
}

/// Changes when the toolkit or the worker does, and with them the toolkit's headers and NVRTC's options.
std::string toolchainStamp() {
    std::string stamp;
    for (const std::filesystem::path& path : {workerPath(), std::filesystem::path(LEEWAY_NVRTC)}) {
        std::error_code ignored;
        stamp += std::filesystem::canonical(path, ignored).string() + ' ' +
                 std::to_string(std::filesystem::last_write_time(path, ignored).time_since_epoch().count()) + '\n';
    }
    return stamp;
}

} // namespace

Compiler::Compiler(const std::optional<std::filesystem::path>& cacheFolder) : m_worker({workerPath()}) {
    if (cacheFolder)
        m_cache.emplace(*cacheFolder);
}

Result<SourceModel> Compiler::parse(const ParseRequest& request, const Control& control) {
    control.report("parsing");
    return decode<Result<SourceModel>>(
        LEEWAY_TRY(m_worker.call(encode(WorkerRequest(request)), control, compileTimeout)));
}

Result<std::vector<Result<Compiled>>> Compiler::compile(std::span<const CompileRequest> requests,
                                                        const Control& control) {
    control.report("compiling");
    const std::string stamp = toolchainStamp();
    CompileReplies results(requests.size());
    std::vector<std::size_t> missed;
    std::vector<CompileRequest> batch;
    for (std::size_t i = 0; i < requests.size(); ++i) {
        if (const auto kept = m_cache ? m_cache->find(stamp + encode(requests[i])) : std::nullopt) {
            results[i] = decode<Compiled>(*kept);
        } else {
            missed.push_back(i);
            batch.push_back(requests[i]);
        }
    }
    if (batch.empty())
        return results;

    auto replies =
        decode<CompileReplies>(LEEWAY_TRY(m_worker.call(encode(WorkerRequest(batch)), control, compileTimeout)));
    for (std::size_t i = 0; i < batch.size(); ++i) {
        if (m_cache && replies[i])
            m_cache->store(stamp + encode(batch[i]), encode(*replies[i]));
        results[missed[i]] = std::move(replies[i]);
    }
    return results;
}

} // namespace leeway
