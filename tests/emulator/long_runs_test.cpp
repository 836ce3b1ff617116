// Progress, and runs that could never finish.

#include "tests/emulator/running.h"
#include "tests/job/jobs.h"

#include <algorithm>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;

/// The first few that a long job reports, after which an exception ends it.
std::vector<double> fractionsOf(const Job& job) {
    std::vector<double> fractions;
    const auto note = [&](const Progress& progress) {
        fractions.push_back(progress.fraction.value());
        if (fractions.size() == 3)
            throw std::out_of_range("enough");
    };
    EXPECT_THROW(std::ignore = emulator::emulate(job, {.run = {.threads = 1}}, {.onProgress = note}),
                 std::out_of_range);
    return fractions;
}

void expectMoving(const std::vector<double>& fractions) {
    ASSERT_EQ(fractions.size(), 3U);
    EXPECT_TRUE(std::ranges::adjacent_find(fractions, std::greater_equal()) == fractions.end());
    EXPECT_GT(fractions.front(), 0);
    EXPECT_LT(fractions.back(), 1);
}

Job busyJob() {
    return jobOf("for (int i = 0; i < 1000; i++) ((volatile int*)out)[t] = i;", {}, {32});
}

TEST(LongRuns, ProgressMovesWithinOneLaunch) {
    Job job = busyJob();
    std::get<LaunchStep>(job.steps[0].action).grid[0] = number(1e7);
    expectMoving(fractionsOf(job));
}

TEST(LongRuns, ProgressMovesOverRepeatsThatReadValues) {
    Job job = busyJob();
    std::get<LaunchStep>(job.steps[0].action).grid[0] = number(20);
    job.variableCount = 1;
    job.steps = {at(2, RepeatStep{number(400'000), {}, {job.steps[0], at(3, ReadStep{0, 0, number(0)})}})};
    expectMoving(fractionsOf(job));
}

TEST(LongRuns, TooManyWarpsAreRefusedBeforeAnyRuns) {
    const emulator::Settings oneThread{.run = {.threads = 1}};
    Job job = jobOf("__trap();", {}, {1024});
    auto& launch = std::get<LaunchStep>(job.steps[0].action);
    launch.grid = {number(2e9), number(1000), number(1)};
    EXPECT_THAT(errorOf(emulator::emulate(job, oneThread)),
                HasSubstr("w.toml:1: the emulator cannot run 6.4e+13 warps within the limit of 60 s"));

    launch.grid = {number(1e6), number(1), number(1)};
    job.steps = {at(2, RepeatStep{number(1e5), {}, job.steps})};
    EXPECT_THAT(errorOf(emulator::emulate(job, oneThread)), HasSubstr("cannot run 3.2e+12 warps"));
}

} // namespace
} // namespace leeway::testing
