#pragma once

#include "core/job/backend.h"
#include "gpu-backends/emulator/vector_unit.h"

namespace leeway::emulator {

namespace jit {
class CodeCache;
}

struct Settings {
    RunOptions run;
    VectorUnit unit = bestVectorUnit();
    bool counts = true;
    jit::CodeCache* jit = nullptr; ///< Without one, the interpreter does it all.
    /// If set, a kernel waits to be compiled once about so many blocks have run, whether or not that pays.
    std::optional<int> compilesAfter;
};

/// Runs a job in this process. The result does not depend on the number of threads, the vector unit or the JIT, unless
/// blocks race on plain loads and stores. `control` hears of progress, from any thread; to stop a run, end the process.
[[nodiscard]] Result<JobResult> emulate(const Job& job, const Settings& settings = {}, const Control& control = {});

} // namespace leeway::emulator
