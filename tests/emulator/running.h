#pragma once

#include "gpu-backends/emulator/emulator.h"
#include "tests/emulator/jobs.h"
#include "tests/testing.h"

namespace leeway::testing {

/// Runs a job with every kernel compiled once `after` blocks have run.
[[nodiscard]] Result<JobResult> runCompiled(const Job& job, const RunOptions& options = {}, bool counts = true,
                                            int after = 0);

/// Of the outputs, the printing and every counter.
void expectSameResults(const JobResult& expected, const JobResult& actual);

/// Runs a job in the interpreter, with other threads and vector instructions, and compiled, and checks that nothing
/// differs.
JobResult runEveryWay(const Job& job);

/// A launch of `k(int* out)`, with `body` between the braces, starting on line 1. `out` has an element for each thread.
inline Job jobOf(const std::string& body, Dim3 grid, Dim3 block, const std::string& before = {},
                 std::vector<const char*> options = {}) {
    Job job{compileCuda(before + "\n#line 1\nextern \"C\" __global__ void k(int* out) { const int t = threadIdx.x; " +
                            body + "}",
                        std::move(options))};
    addLaunch(job, "k", grid, block, {addBuffer(job, "out", ScalarType::I32, grid.volume() * block.volume())});
    return job;
}

inline std::vector<int> outOf(const Job& job) {
    return valuesOf<int>(runEveryWay(job), "out");
}

template <typename Formula>
std::vector<int> tabulate(int count, Formula formula) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i)
        values[i] = formula(i);
    return values;
}

} // namespace leeway::testing
