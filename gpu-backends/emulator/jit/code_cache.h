#pragma once

#include "gpu-backends/emulator/jit/kernel.h"

#include <future>
#include <list>
#include <mutex>

namespace leeway::emulator::jit {

/// Compiles kernels in the background, and keeps the most recent. Destroying it waits for those that are under way.
class CodeCache {
public:
    struct Compilation {
        Lessons lessons;
        std::shared_future<std::shared_ptr<const Kernel>> kernel; ///< Null in the end if it cannot be compiled.
    };

    explicit CodeCache(CodeGenerator generator) : m_generator(generator) {}

    /// The last that was asked for.
    [[nodiscard]] std::optional<Compilation> find(const Program& program, const Specialisation& specialisation);
    [[nodiscard]] Compilation compile(const Program& program, const Specialisation& specialisation,
                                      const Lessons& lessons);
    /// How many kernels it has set out to compile.
    [[nodiscard]] std::size_t compilations() const { return m_compilations; }

private:
    CodeGenerator m_generator;
    std::mutex m_mutex;
    std::list<std::pair<std::string, Compilation>> m_recent; ///< The latest first.
    std::atomic<std::size_t> m_compilations = 0;
};

} // namespace leeway::emulator::jit
