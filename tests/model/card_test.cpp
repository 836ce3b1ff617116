#include "core/model/card_file.h"

#include "core/support/files.h"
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
    EXPECT_EQ(knownCards().size(), 17U);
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

class CardFile : public ::testing::Test {
protected:
    Result<Card> read(std::string_view text) {
        must(writeFile(file, text));
        return findCard(file.string());
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::filesystem::path file = scratch.path() / "leeway/cards/My Card.csv";
};

TEST_F(CardFile, WhatIsLeftOutComesFromTheNamedCardAndIsAGuess) {
    const Card card = must(read("figure,value,basis\nlike,A40\nsm_count,42\nl2_latency_cyc,199.5,measured\n"));
    EXPECT_EQ(card.name, "my-card");
    EXPECT_EQ(card.gpu.smCount, 42);
    EXPECT_EQ(card.rates.l2LatencyCycles, 199.5);
    EXPECT_EQ(card.rates.fp32Lanes, 128);
    EXPECT_EQ(card.rates.powerLimitWatts, 150);
    EXPECT_FALSE(card.estimated.contains("l2_latency_cyc"));
    EXPECT_TRUE(card.estimated.contains("dram_latency_cyc"));
}

TEST_F(CardFile, WithoutANamedCardTheNearestServes) {
    EXPECT_EQ(must(read("compute_major,7\ncompute_minor,5\n")).gpu.maxThreadsPerSm, 1024);
    EXPECT_EQ(must(read("compute_major,8\ncompute_minor,0\n")).rates.fp64Lanes, 32);
}

TEST_F(CardFile, ASpreadsheetsFileReadsTheSame) {
    const Card card = must(read("\xEF\xBB\xBF"
                                "Figure,Value,Basis\r\n,,\r\n# mine\r\n\"like\", t4 ,\r\nL2_MiB,\"5.5\","));
    EXPECT_EQ(card.gpu.l2Bytes, 5632U << 10);
    for (const std::string text : {"figure;value;basis\nlike;t4;\nl2_mib;5,5;data sheet, page 3\n",
                                   "sep=;\nlike;t4\nl2_mib;5.5", "like,t4\nl2_mib,\"5,5\",one; two"})
        EXPECT_EQ(must(read(text)).gpu.l2Bytes, 5632U << 10) << text;
    EXPECT_EQ(must(read("like\tt4\r\nl2_mib\t5.5\r\n")).gpu.l2Bytes, 5632U << 10);
    for (const std::string value : {"1,008", "1.008"})
        EXPECT_THAT(errorOf(read("like;t4\ndram_peak_gb_s;" + value)), HasSubstr("may mark decimals or thousands"));
}

TEST_F(CardFile, MistakesAreNamedWithTheirLine) {
    const auto errorIn = [&](const std::string& row) { return errorOf(read("like,t4\n" + row)); };
    EXPECT_THAT(errorIn("sm_cuont,4"), AllOf(HasSubstr("Card.csv:2"), HasSubstr("did you mean 'sm_count'")));
    EXPECT_THAT(errorIn("sm_count,4.5"), HasSubstr("must be a whole number from 1 to 1024"));
    EXPECT_THAT(errorIn("launch_us,nan"), HasSubstr("must be a number from 0"));
    EXPECT_THAT(errorIn("tdp_w,70 W"), HasSubstr("'70 W', which is not a number"));
    EXPECT_THAT(errorIn("launch_us,2,5"), HasSubstr("has a comma in its value"));
    EXPECT_THAT(errorIn("launch_us;2,5;measured"), HasSubstr("separate the columns with commas"));
    EXPECT_THAT(errorIn("like,a40"), HasSubstr("'like' is given twice"));
    EXPECT_THAT(errorOf(read("like,t5")), HasSubstr("unknown card 't5'"));
    EXPECT_THAT(errorOf(read("sm_count,4")), HasSubstr("does not say what kind of card"));
}

TEST_F(CardFile, OneInTheUsersFolderIsFoundByItsNameAndForItsGpu) {
    GpuDescription gpu = must(findCard("l40")).gpu;
    gpu.name = "Odd, \"quoted\" GPU";
    std::vector<CardEntry> entries = driverEntries(gpu);
    entries.push_back(cardEntry("dram_measured_gb_s", 777.25, "measured"));
    must(writeCardFile(file, entries));
    setenv("XDG_CONFIG_HOME", scratch.path().c_str(), 1);
    EXPECT_EQ(must(findCard("MY-CARD")).gpu.name, gpu.name);
    EXPECT_EQ(cardOf(gpu).rates.dramGbPerS, 777.25);
    EXPECT_THAT(errorOf(findCard("my-crad")), HasSubstr("did you mean 'my-card'"));
    unsetenv("XDG_CONFIG_HOME");
}

} // namespace
} // namespace leeway
