#include "core/explore/time_left.h"

#include <gtest/gtest.h>

namespace leeway {
namespace {

TEST(TimeLeft, WaitsForAPaceAndThenExtendsIt) {
    TimeLeft left;
    left.note({"compiling"}, Seconds(0));
    EXPECT_EQ(left.text(), "compiling…");
    left.note({"running", 0.0}, Seconds(5));
    left.note({"running", 0.015625}, Seconds(5.5));
    EXPECT_EQ(left.text(), "running, 1 %…");
    left.note({"running", 0.25}, Seconds(13));
    EXPECT_EQ(left.estimate(), Seconds(24));
    EXPECT_EQ(left.text(), "running, 25 %, about 25 s left");
}

TEST(TimeLeft, FollowsAChangeOfPace) {
    TimeLeft left;
    left.note({"running", 0.0}, Seconds(0));
    for (int second = 1; second <= 21; ++second)
        left.note({"running", 0.5 + (second - 1) * 0.001}, Seconds(second));
    EXPECT_NEAR(left.estimate()->count(), 480, 1e-6);
    EXPECT_EQ(left.text(), "running, 52 %, about 8 min left");
}

TEST(TimeLeft, StartsAfreshWithTheNextRunAndGuessesNothingFromAStandstill) {
    TimeLeft left;
    left.note({"running", 0.1}, Seconds(0));
    left.note({"running", 0.9}, Seconds(8));
    left.note({"running", 0.1}, Seconds(10));
    left.note({"running", 0.1}, Seconds(15));
    EXPECT_EQ(left.estimate(), std::nullopt);
    left.note({"running"}, Seconds(16));
    EXPECT_EQ(left.text(), "running…");
}

} // namespace
} // namespace leeway
