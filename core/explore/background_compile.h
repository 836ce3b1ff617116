#pragma once

#include "core/compile/compiler.h"

#include <future>
#include <thread>

namespace leeway {

/// The first of some requests that compiles, or the last one's error.
[[nodiscard]] Result<Compiled> compileFirstOf(std::span<const CompileRequest> requests, Compiler& compiler,
                                              const Control& control);

/// Runs `compileFirstOf` on a thread of its own, after a delay. Destroying it stops the compiler.
class BackgroundCompile {
public:
    BackgroundCompile(std::vector<CompileRequest> requests, std::optional<std::filesystem::path> cacheFolder,
                      Seconds delay);

    /// Nothing while it has not ended.
    [[nodiscard]] std::optional<Result<Compiled>> result() const;

private:
    std::shared_future<Result<Compiled>> m_result;
    std::jthread m_thread;
};

} // namespace leeway
