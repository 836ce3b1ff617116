#include "core/model/card.h"

#include "tests/testing.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::HasSubstr;

TEST(Card, PeakArithmeticIsThatOfTheDataSheets) {
    const auto teraflops = [](const char* name, double CardRates::* lanes) {
        const Card card = must(findCard(name));
        return 2 * card.rates.*lanes * card.gpu.smCount * card.gpu.smClockMhz / 1e6;
    };
    EXPECT_NEAR(teraflops("h100-sxm", &CardRates::fp32Lanes), 66.9, 0.1);
    EXPECT_NEAR(teraflops("h100-sxm", &CardRates::fp64Lanes), 33.5, 0.1);
    EXPECT_NEAR(teraflops("a100-pcie-40gb", &CardRates::fp32Lanes), 19.5, 0.1);
    EXPECT_NEAR(teraflops("a100-pcie-40gb", &CardRates::fp16Lanes), 78, 0.1);
    EXPECT_NEAR(teraflops("t4", &CardRates::fp32Lanes), 8.1, 0.1);
    EXPECT_NEAR(teraflops("rtx4090", &CardRates::fp32Lanes), 82.6, 0.1);
}

TEST(Card, EveryCardIsPlausibleAndFoundByItsNameAndItsDriversName) {
    EXPECT_EQ(knownCards().size(), 14U);
    for (const Card& card : knownCards()) {
        SCOPED_TRACE(card.name);
        EXPECT_EQ(must(findCard(card.name)).gpu.name, card.gpu.name);
        EXPECT_EQ(cardOf(card.gpu).name, card.name);
        EXPECT_LT(card.rates.dramGbPerS, card.gpu.dramPeakGbPerS);
        EXPECT_GT(card.rates.dramGbPerS, 0.8 * card.gpu.dramPeakGbPerS);
        EXPECT_LT(card.rates.l1LatencyCycles, card.rates.l2LatencyCycles);
        EXPECT_LT(card.rates.l2LatencyCycles, card.rates.dramLatencyCycles);
    }
}

TEST(Card, NamesIgnoreCaseAndAnUnknownOneGetsASuggestion) {
    EXPECT_EQ(must(findCard("H100-PCIe")).name, "h100-pcie");
    EXPECT_THAT(errorOf(findCard("h100-smx")), AllOf(HasSubstr("unknown card 'h100-smx'"), HasSubstr("h100-sxm")));
}

TEST(Card, AnUnknownGraphicsCardTakesAGraphicsCardsRatesAndItsOwnBandwidth) {
    GpuDescription gpu = must(findCard("rtx4090")).gpu;
    gpu.name = "NVIDIA GeForce RTX 5090";
    gpu.computeMajor = 12;
    gpu.computeMinor = 0;
    gpu.smCount = 170;
    gpu.dramPeakGbPerS = 1792;
    const Card card = cardOf(gpu);
    EXPECT_EQ(card.name, "nvidia-geforce-rtx-5090");
    EXPECT_EQ(card.gpu.smCount, 170);
    EXPECT_EQ(card.rates.fp64Lanes, 2);
    EXPECT_NEAR(card.rates.dramGbPerS, 0.9 * 1792, 0.1 * 1792);
}

} // namespace
} // namespace leeway
