#pragma once

#include "gpu-backends/emulator/emulator.h"
#include "tests/emulator/jobs.h"
#include "tests/testing.h"

namespace leeway::testing {

/// Runs a job twice, with other threads and vector instructions, and checks that nothing differs.
inline JobResult runBothWays(const Job& job) {
    const JobResult plain =
        must(emulator::emulate(job, {.run = {.threads = 1}, .unit = emulator::VectorUnit::Portable}));
    JobResult fast = must(emulator::emulate(job, {.run = {.threads = 4}}));
    EXPECT_TRUE(plain.outputs == fast.outputs);
    EXPECT_EQ(plain.printed, fast.printed);
    for (std::size_t i = 0; i < plain.launches.size(); ++i) {
        EXPECT_EQ(plain.launches[i].counters, fast.launches.at(i).counters);
        EXPECT_EQ(plain.launches[i].distinctReadBytes, fast.launches.at(i).distinctReadBytes);
    }
    return fast;
}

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
    return valuesOf<int>(runBothWays(job), "out");
}

template <typename Formula>
std::vector<int> tabulate(int count, Formula formula) {
    std::vector<int> values(count);
    for (int i = 0; i < count; ++i)
        values[i] = formula(i);
    return values;
}

} // namespace leeway::testing
