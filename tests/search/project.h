#pragma once

#include "core/explore/search/search.h"
#include "tests/trial.h"

namespace leeway::testing {

/// The mean of each row. Its time is that of reading them, so skipping one term in two about halves it.
inline constexpr const char* meanSource = R"(__global__ void mean(float* out, const float* in, int rows, int terms) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int k = 0; k < terms; ++k)
        sum += in[k * rows + row];
    out[row] = sum / terms;
}
)";

inline constexpr const char* meanWorkload = R"(format = 1
source = "k.cu"
params = { rows = 256, terms = 64, threads = 128 }
timing = { rows = 262144 }
buffers.in = { type = "f32", shape = ["terms", "rows"], uniform = [1, 2] }
buffers.out = { type = "f32", shape = ["rows"], output = true }
steps = [{ kernel = "mean", grid = ["rows / threads"], block = ["threads"], args = ["out", "in", "rows", "terms"] }]
)";

/// `k.cu` and `k.toml` in a scratch folder.
struct Project {
    explicit Project(const std::string& source = meanSource, const std::string& workload = meanWorkload) {
        must(writeFile(folder / "k.cu", source));
        must(writeFile(folder / "k.toml", workload));
    }

    [[nodiscard]] Explorer open(Environment environment = emulatorEnvironment()) const {
        return must(Explorer::open(folder / "k.toml", {}, std::move(environment)));
    }

    [[nodiscard]] search::Findings find(search::Goal goal, Environment environment = emulatorEnvironment()) const {
        Explorer explorer = open(std::move(environment));
        goal.resumes = false;
        search::Search search(explorer, std::move(goal));
        must(search.finish());
        return search.findings();
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path folder = std::filesystem::canonical(scratch.path());
};

inline Plan planIn(const std::vector<std::string>& choices) {
    return must(parsePlan(choices));
}

inline std::string replacedIn(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

} // namespace leeway::testing
