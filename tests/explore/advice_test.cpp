#include "core/advice/advice.h"

#include "core/advice/costs.h"
#include "core/advice/transit.h"
#include "core/advice/units.h"
#include "core/explore/bands.h"
#include "core/explore/figures_json.h"
#include "tests/explore/made_up.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <random>

namespace leeway::testing {
namespace {

using ::testing::EndsWith;

const std::vector<std::string> everything{"register-cap",   "precision", "swizzle",
                                          "perforate-loop", "storage",   "bypass-cache"};

std::string sentenceFor(const LaunchPerformance& launch, const std::vector<std::string>& offered = everything) {
    return adviseOn(madeUpVariant({launch}), launch, madeUpInventory(offered)).sentence;
}

TEST(Advice, NamesTheLimitItsFigureAndTheSitesBehindIt) {
    EXPECT_EQ(sentenceFor(madeUpLaunch(Bound::DramBandwidth)),
              "k is limited by DRAM bandwidth (300 MB at 3 TB/s); storage on in, or perforate-loop on loop@3 or loop@4 "
              "could help.");
    EXPECT_EQ(sentenceFor(madeUpLaunch(Bound::BankConflicts), {"swizzle"}),
              "k is limited by bank conflicts (6 M of 8 M shared-memory passes); swizzle on k.tile could help.");
}

TEST(Advice, SuggestsOnlyWhatIsOnOfferAndNotYetChosen) {
    const LaunchPerformance launch = madeUpLaunch(Bound::Fp64);
    EXPECT_THAT(sentenceFor(launch, {"precision", "swizzle"}), EndsWith("; precision on k could help."));
    EXPECT_THAT(sentenceFor(launch, {"swizzle"}), EndsWith("; no technique on offer eases that."));
    EXPECT_TRUE(adviseOn(madeUpVariant({launch}, "k"), launch, madeUpInventory({"precision"})).suggestions.empty());
}

TEST(Advice, SuggestsBypassingOnlyWhereL1Thrashes) {
    LaunchPerformance launch = madeUpLaunch(Bound::L2Bandwidth);
    EXPECT_THAT(sentenceFor(launch, {"bypass-cache"}), EndsWith("eases that."));
    launch.memory.l1.misses = {.compulsory = 0.1, .capacity = 0.4};
    EXPECT_THAT(sentenceFor(launch, {"bypass-cache"}), EndsWith("; bypass-cache on in could help."));
}

TEST(Advice, SuggestsApproximateLoadsOnlyWhereBandwidthIsTheLimit) {
    Inventory inventory = madeUpInventory({});
    for (auto& [site, offers] : inventory.sites)
        if (site.kind == SiteKind::Buffer)
            offers.push_back({.technique = "approximate-load"});
    for (const Bound bound : {Bound::DramBandwidth, Bound::Latency}) {
        const LaunchPerformance launch = madeUpLaunch(bound);
        EXPECT_EQ(adviseOn(madeUpVariant({launch}), launch, inventory).suggestions.empty(), bound == Bound::Latency);
    }
}

TEST(Advice, SuggestsMoreOccupancyOnlyWhereTransitAndTheGridAllowIt) {
    LaunchPerformance launch = madeUpLaunch(Bound::Latency);
    EXPECT_EQ(sentenceFor(launch, {"register-cap"}),
              "k is limited by latency (16 warps on an SM, where hiding it takes 40); register-cap on k could help.");
    launch.waves = 0.5;
    EXPECT_THAT(sentenceFor(launch, {"register-cap"}), EndsWith("; a grid that fills the card could help."));
    launch.waves = 4;
    launch.transit.warps = 40;
    EXPECT_THAT(sentenceFor(launch, {"register-cap"}), EndsWith("eases that."));
}

TEST(Advice, NamesNoLoneVariableToMerge) {
    const LaunchPerformance launch = madeUpLaunch(Bound::Latency);
    Inventory inventory;
    const auto sentenceWith = [&](const std::string& id, SiteKind kind) {
        inventory.sites.push_back({{.id = id, .kind = kind, .where = {"k.cu", 5}, .lastLine = 5}, {{"merge"}}});
        return adviseOn(madeUpVariant({launch}), launch, inventory).sentence;
    };
    EXPECT_THAT(sentenceWith("k.pixel", SiteKind::Variable), EndsWith("; merge could help."));
    EXPECT_THAT(sentenceWith("k.w", SiteKind::Array), EndsWith("; merge on k.w could help."));
}

TEST(Transit, TheOperatingPointLiesOnBothCurves) {
    std::mt19937 random(1);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    for (int round = 0; round < 200; ++round) {
        const Transit t{between(1, 64), between(30, 800), between(4, 400), between(0.01, 0.3), between(0.01, 0.3)};
        const OperatingPoint point = operatingPointOf(t).value();
        EXPECT_NEAR(point.requestsPerCycle, std::min(point.waitingWarps / t.latencyCycles, t.peakSupply), 1e-12);
        EXPECT_NEAR(point.requestsPerCycle, std::min((t.warps - point.waitingWarps) / t.workCycles, t.peakDemand),
                    1e-12);
    }
    EXPECT_FALSE(operatingPointOf({.warps = 8}));
}

TEST(CodeCosts, ACallIncludesWhatItCalls) {
    const Variant variant = madeUpVariant({madeUpLaunch(Bound::Latency)});
    const CodeCosts costs(variant, variant.performance->launches[0]);
    std::string lines;
    for (const auto& [where, cost] : costs.byLine())
        lines += where.file + ':' + std::to_string(where.line) + ' ' + shareText(cost.timeShare) + ", ";
    EXPECT_EQ(lines, "k.cu:5 80 %, twice.h:9 30 %, k.cu:1 10 %, k.cu:3 10 %, ");
    EXPECT_DOUBLE_EQ(costs.of([](const Location&) { return true; }).timeShare, 1);
}

TEST(CodeCosts, AreNotLaidOverOtherCode) {
    LaunchPerformance launch = madeUpLaunch(Bound::Fp64);
    launch.instructions.push_back({90, 1, 0});
    EXPECT_TRUE(CodeCosts(madeUpVariant({launch}), launch).fitCode());
    launch.instructions.push_back({11, 1, 0});
    EXPECT_TRUE(CodeCosts(madeUpVariant({launch}), launch).byLine().empty());
    EXPECT_THAT(sentenceFor(launch, {"precision"}), EndsWith("; precision on k could help."));
}

TEST(Units, RoundAtTheEdgesOfAPrefix) {
    EXPECT_EQ(quantityText(999.7e3, "B"), "1 MB");
    EXPECT_EQ(quantityText(0.0123, "J"), "12.3 mJ");
    EXPECT_EQ(quantityText(0.5), "0.5");
    EXPECT_EQ(quantityText(0, "J"), "0 J");
    EXPECT_EQ(capacityText(50 << 20), "50 MiB");
    EXPECT_EQ(shareText(0.001) + shareText(0.999) + shareText(1) + shareText(-1e-17), "<1 %>99 %100 %0 %");
    EXPECT_EQ(bandText(1.1) + bandText(1.101) + bandText(1), "±10 %±11 %±0 %");
}

TEST(Bands, NoWinnerIsDeclaredInsideThem) {
    const auto at = [](double speedup) { return madeUpVariant({madeUpLaunch(Bound::Latency)}, "x", speedup).figures; };
    EXPECT_EQ(verdictOf(at(1.11)), Verdict::Faster);
    EXPECT_EQ(verdictOf(at(1.09)), Verdict::Unclear);
    EXPECT_EQ(verdictOf(at(0.92)), Verdict::Unclear);
    EXPECT_EQ(verdictOf(at(0.9)), Verdict::Slower);
    EXPECT_FALSE(isSurelyNoSlower(at(2.1), at(2)));
    EXPECT_TRUE(isSurelyNoSlower(at(2.3), at(2)));

    Figures measured = at(1.05);
    measured.time = {.ms = 1, .basis = TimeBasis::Measured, .spreadMs = 0.01};
    EXPECT_EQ(verdictOf(measured), Verdict::Faster);
    measured.time.spreadMs = 0.2;
    EXPECT_EQ(verdictOf(measured), Verdict::Unclear);
}

TEST(Bands, SurviveBeingSavedBesideAMeasurement) {
    Figures figures = madeUpVariant({madeUpLaunch(Bound::Atomics)}, "x", 2).figures;
    figures.measuredJoules = 0.2;
    const Figures read = figuresFromJson(nlohmann::ordered_json::parse(toText(toJson(figures))));
    const Prediction& model = read.model.value();
    EXPECT_EQ(std::tie(model.ms, model.timeBand, model.joules, model.energyBand, model.bound),
              std::tuple(0.5, 1.2, 0.15, 1.25, Bound::Atomics));
    EXPECT_EQ(std::tie(read.modelledSpeedup, read.speedupBand, read.measuredJoules), std::tuple(2.0, 1.1, 0.2));
}

} // namespace
} // namespace leeway::testing
