#include "gpu-backends/emulator/emulator_backend.h"

#include "tests/emulator/running.h"

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

TEST(Backend, AFaultCostsOneResultOfABatch) {
    const std::vector jobs{jobOf("out[t + 1] = 1;", {}, {32}), jobOf("out[t] = t;", {}, {32})};
    const auto results = makeEmulatorBackend()->run(jobs, {}, {});
    EXPECT_THAT(errorOf(results.at(0)), HasSubstr("out-of-bounds write of element 32"));
    EXPECT_EQ(valuesOf<int>(must(results.at(1)), "out"), tabulate(32, [](int t) { return t; }));
    EXPECT_EQ(results[1]->launches.at(0).counters->globalStoreSectors, 4);
}

TEST(Backend, StopsAndThenRunsAgain) {
    const auto backend = makeEmulatorBackend();
    std::stop_source stop;
    const Control stopAtFirstProgress{stop.get_token(), [&](const Progress&) { stop.request_stop(); }};
    Job slow = jobOf("for (int i = 0; i < 1000; i++) ((volatile int*)out)[t] = i;", {}, {32});
    std::get<LaunchStep>(slow.steps[0].action).grid[0] = Expression::constant(1e9);
    EXPECT_EQ(backend->run({&slow, 1}, {}, stopAtFirstProgress).at(0).error().kind, ErrorKind::Cancelled);

    const Job quick = jobOf("out[t] = 3;", {}, {1});
    EXPECT_EQ(valuesOf<int>(must(backend->run({&quick, 1}, {}, {}).at(0)), "out"), std::vector{3});
}

} // namespace
} // namespace leeway::testing
