#pragma once

#include "core/compile/cache.h"
#include "core/compile/toolkit.h"
#include "core/source/parse.h"
#include "core/support/files.h"
#include "core/support/worker.h"

namespace leeway {

/// Clang, NVRTC, nvcc and ptxas, each in a child process, behind the cache. One thread at a time may use it.
class Compiler {
public:
    explicit Compiler(const std::optional<std::filesystem::path>& cacheFolder, Seconds timeLimit = limits::compileTime);

    [[nodiscard]] Result<SourceModel> parse(const ParseRequest& request, const Control& control);
    /// One result for each request, in order. They are all for one tool, and are compiled side by side.
    [[nodiscard]] Result<std::vector<Result<Compiled>>> compile(std::span<const CompileRequest> requests,
                                                                const Control& control);
    [[nodiscard]] std::optional<Compiled> findInCache(const CompileRequest& request) const;

private:
    [[nodiscard]] Result<std::vector<Result<Compiled>>> run(const std::vector<CompileRequest>& batch,
                                                            const Control& control);
    [[nodiscard]] Error explained(Error error, const std::string& file) const;

    Result<ScratchFolder> m_scratch = ScratchFolder::create(); ///< The worker's, which can do without one.
    Worker m_worker;
    std::optional<Cache> m_cache;
    Seconds m_timeLimit;
};

} // namespace leeway
