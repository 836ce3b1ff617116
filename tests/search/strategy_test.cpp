// The strategy on made-up spaces, whose best plan is found by trying all.

#include "core/explore/search/strategy/strategy.h"
#include "core/explore/search/strategy/surrogate.h"
#include "tests/testing.h"

#include <set>

namespace leeway::search {
namespace {

/// Five loops that take parts of the time, each perforated by 2, 3 or 4 or not at all: 1,024 plans.
struct Loops {
    Loops() {
        for (std::size_t loop = 0; loop < shares.size(); ++loop) {
            std::vector<Move> moves;
            for (const int k : {2, 3, 4})
                moves.push_back(
                    {{{"skip", {std::to_string(loop)}, {{"k", std::to_string(k)}}}}, 0, {std::log(k), 0.05}});
            space.addKnob(std::to_string(loop), std::move(moves));
        }
    }

    [[nodiscard]] Observation truthOf(const Point& point) const {
        double time = 1;
        double error = 0;
        for (const MoveId move : point) {
            time -= shares[move / 3] * (1 - 1.0 / (2 + move % 3));
            error = std::hypot(error, sensitivities[move / 3] * (1 + move % 3));
        }
        return {point, 1 / time, error};
    }

    [[nodiscard]] std::vector<Observation> searched(double budget, const std::function<bool(const Point&)>& isAllowed,
                                                    std::size_t width = narrowestRound) const {
        std::vector<Observation> tried;
        for (std::size_t before = 1; before != tried.size();) {
            before = tried.size();
            for (const Proposal& next : propose(space, tried, {{&budget, 1}, 40, 40 - before, width, 0, isAllowed}))
                tried.push_back(truthOf(next.point));
        }
        return tried;
    }

    std::array<double, 5> shares{0.35, 0.25, 0.2, 0.15, 0};
    std::array<double, 5> sensitivities{0.2, 0.012, 0.001, 0.02, 0.001};
    Space space;
};

const Observation& bestAmong(const std::vector<Observation>& all, double budget) {
    return *std::ranges::max_element(all, {}, [&](const Observation& one) {
        return one.isWithin(budget) ? scoreOf(*one.gain, one.point.size()) : -9;
    });
}

TEST(Strategy, FindsTheBestOfAThousandPlansInFortyAndLeavesOutWhatGainsNothing) {
    const Loops loops;
    std::vector<Observation> all{loops.truthOf({})};
    for (const Knob& knob : loops.space.knobs)
        for (const Observation& shorter : std::vector(all))
            for (const MoveId move : knob.moves)
                all.push_back(loops.truthOf(loops.space.with(shorter.point, move)));
    ASSERT_EQ(all.size(), 1024);
    for (const double budget : {0.01, 0.05}) {
        const std::vector<Observation> tried = loops.searched(budget, [](const Point&) { return true; });
        EXPECT_LE(tried.size(), 40);
        EXPECT_GT(*bestAmong(tried, budget).gain, 0.97 * *bestAmong(all, budget).gain);
        EXPECT_THAT(bestAmong(tried, budget).point, ::testing::Each(::testing::Lt(12)));
    }
}

TEST(Strategy, ProposesNoPlanTwiceAndNoneThatConflicts) {
    const auto isAllowed = [](const Point& point) { return point.size() < 3; };
    std::set<Point> seen;
    for (const Observation& tried : Loops().searched(0.05, isAllowed, 16)) {
        EXPECT_TRUE(seen.insert(tried.point).second);
        EXPECT_TRUE(isAllowed(tried.point));
    }
    EXPECT_GT(seen.size(), 6);
}

TEST(Strategy, AddsTheSitesErrorsAsSquares) {
    const Loops loops;
    const std::vector<Observation> seen{{{}, 1, 0}, {{0}, 1.2, 0.03}, {{3}, 1.1, 0.04}};
    EXPECT_NEAR(std::exp(Surrogate(loops.space, seen, 1e-6).errorOf({0, 3}).mean), 0.05, 1e-3);
}

TEST(Strategy, RegressionConditionsAsTheFormulaSays) {
    // Two data of variance 2 and covariance 1, each with a covariance of 1 with the unknown: the weights are a third.
    Regression regression;
    regression.add({}, 2, 3);
    regression.add({1}, 2, 6);
    const Normal unknown = regression.predict({1, 1}, 2);
    EXPECT_NEAR(unknown.mean, 3, 1e-12);
    EXPECT_NEAR(unknown.spread, std::sqrt(2 - 2.0 / 3), 1e-12);
}

} // namespace
} // namespace leeway::search
