#pragma once

#include "core/compile/cache.h"
#include "core/compile/compiled.h"
#include "core/source/parse.h"
#include "core/support/worker.h"

namespace leeway {

/// Clang, NVRTC and ptxas, each in a child process, behind the cache. One thread at a time may use it.
class Compiler {
public:
    explicit Compiler(const std::optional<std::filesystem::path>& cacheFolder);

    [[nodiscard]] Result<SourceModel> parse(const ParseRequest& request, const Control& control);
    /// One result for each request, in order. They are compiled side by side.
    [[nodiscard]] Result<std::vector<Result<Compiled>>> compile(std::span<const CompileRequest> requests,
                                                                const Control& control);

private:
    Worker m_worker;
    std::optional<Cache> m_cache;
};

} // namespace leeway
