#pragma once

#include "tests/cuda/test_kernels.h"

namespace leeway::testing {

/// Jobs of the kernels in tests/cuda/kernels.cu.
struct RemoteJobs {
    JobCode code = compileKernels(sourcePath("tests/cuda/kernels.cu"), {"axpy", "store", "spin", "bounded"});

    /// y = 1 + a x, where x is 1, 2, 3.
    [[nodiscard]] Job axpy(double a, JobGoal goal = JobGoal::Outputs) const {
        using enum ScalarType;
        return {
            code,
            {{"y", F32, {3}, arrayOf(F32, {1}, {1}), "", true}, {"x", F32, {3}, arrayOf(F32, {3}, {1, 2, 3})}},
            {at(3, launchOf("axpy", 1, 4, {pointer(0), pointer(1), scalar(F32, number(a)), scalar(I32, number(3))}))},
            0,
            goal};
    }

    [[nodiscard]] Job timedNothing() const { return {code, {}, {at(1, launchOf("bounded", 1, 1))}, 0, JobGoal::Time}; }

    [[nodiscard]] Job spin() const {
        return {code, {{"count", ScalarType::U64, {1}}}, {at(9, launchOf("spin", 1, 1, {pointer(0)}))}};
    }

    [[nodiscard]] Job storeToNull() const {
        return {code, {}, {at(5, launchOf("store", 1, 1, {scalar(ScalarType::U64, number(0))}))}};
    }
};

inline void expectAxpyOf(double a, const Result<JobResult>& result) {
    EXPECT_THAT(valuesOf(must(result).outputs.at("y")), ::testing::ElementsAre(1 + a, 1 + 2 * a, 1 + 3 * a));
}

/// What a shell, or Slurm's file patterns, would make something else of. A shell would leave the file `ran`.
inline const std::string awkwardName = R"(-a b'c"d $(touch ran) `touch ran`;%j%A\n*)";

inline bool holdsFileNamed(const std::filesystem::path& folder, const std::string& name) {
    return std::ranges::any_of(std::filesystem::recursive_directory_iterator(folder),
                               [&](const auto& entry) { return entry.path().filename() == name; });
}

} // namespace leeway::testing
