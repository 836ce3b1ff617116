#pragma once

#include "core/job/backend.h"
#include "gpu-backends/emulator/vector_unit.h"

namespace leeway::emulator {

struct Settings {
    RunOptions run;
    VectorUnit unit = bestVectorUnit();
    bool counts = true;
};

/// Runs a job in this process. The result does not depend on the number of threads or on the vector unit, unless blocks
/// race on plain loads and stores. `control` hears of progress, from any thread; to stop a run, end the process.
[[nodiscard]] Result<JobResult> emulate(const Job& job, const Settings& settings = {}, const Control& control = {});

} // namespace leeway::emulator
