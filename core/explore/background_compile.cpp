#include "core/explore/background_compile.h"

#include "core/support/stopping.h"

namespace leeway {

Result<Compiled> compileFirstOf(std::span<const CompileRequest> requests, Compiler& compiler, const Control& control) {
    for (const CompileRequest& request : requests)
        if (std::optional<Compiled> kept = compiler.findInCache(request))
            return std::move(*kept);
    Result<Compiled> compiled = cancelled();
    for (auto request = requests.begin(); request != requests.end() && !compiled; ++request)
        compiled = LEEWAY_TRY(compiler.compile({request, 1}, control)).front();
    return compiled;
}

BackgroundCompile::BackgroundCompile(std::vector<CompileRequest> requests,
                                     std::optional<std::filesystem::path> cacheFolder, Seconds delay) {
    std::packaged_task task([requests = std::move(requests), cacheFolder = std::move(cacheFolder),
                             delay](const std::stop_token& stop) -> Result<Compiled> {
        LEEWAY_TRY(pauseFor(delay, {stop}));
        Compiler compiler(cacheFolder);
        return compileFirstOf(requests, compiler, {.stop = stop});
    });
    m_result = task.get_future();
    m_thread = std::jthread(std::move(task));
}

std::optional<Result<Compiled>> BackgroundCompile::result() const {
    if (m_result.wait_for(Seconds(0)) != std::future_status::ready)
        return std::nullopt;
    return m_result.get();
}

} // namespace leeway
