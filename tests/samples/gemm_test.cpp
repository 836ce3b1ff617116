#include "tests/samples/sample.h"

#include "core/advice/advice.h"

namespace leeway {
namespace {

TEST(Samples, GemmOfASizeThatBlocksDoNotDivide) {
    constexpr int n = 37;
    const Sample sample("gemm", {"n=37"});
    const Values a = sample.input("a");
    const Values b = sample.input("b");
    Values c(a.size());
    for (int i = 0; i < n * n; ++i)
        for (int k = 0; k < n; ++k)
            c[i] += a[i / n * n + k] * b[k * n + i % n];
    sample.expectOutput("c", c);
}

TEST(Samples, GemmIsAdvisedToUseTheTensorCores) {
    Explorer explorer = explorerOf("gemm");
    const Variant baseline = must(explorer.profile({}));
    EXPECT_THAT(adviseOn(baseline, baseline.performance->launches.at(0), explorer.inventory()).sentence,
                ::testing::HasSubstr("; tensor-core on gemm"));
}

} // namespace
} // namespace leeway
