#include "core/model/time_model.h"

#include "tests/testing.h"

#include <cmath>

namespace leeway {
namespace {

using namespace leeway::testing;

/// Straight code in which each thread runs the given instructions, and has elements of its own in memory.
class Kernel {
public:
    Kernel(std::uint32_t blocks, std::uint32_t threads)
        : m_trace{.shape = {"k", {blocks}, {threads}}, .launches = 1}, m_blocks(blocks),
          m_warps(m_blocks * threads / 32) {}

    Kernel& runs(const char* opcode, double times = 1) {
        const int line = static_cast<int>(m_trace.instructions.size()) + 1;
        m_trace.instructions.push_back({line, opcode, m_warps * times, 32 * m_warps * times, m_blocks * times});
        return *this;
    }
    Kernel& loadsDouble() {
        AccessTrace& access = addDoubles(SharedPattern::Kind::Load);
        access.fetchedSectors = access.sectors;
        access.slowAccesses = access.accesses;
        m_trace.buffers.push_back({"in", access.sectors, access.sectors, {.first = access.sectors}});
        m_trace.l1Misses.compulsory += access.sectors;
        return runs("ld.global.nc.f64");
    }
    Kernel& storesDouble() {
        const double sectors = addDoubles(SharedPattern::Kind::Store).sectors;
        m_trace.buffers.push_back({.name = "out", .l2Writes = {.first = sectors}});
        return runs("st.global.f64");
    }
    [[nodiscard]] Performance performanceOn(const char* name, KernelResources resources = {.registers = 32}) const {
        Card card = must(findCard(name));
        card.rates.powerLimitWatts = m_isLimited ? card.rates.powerLimitWatts : HUGE_VAL;
        return modelPerformance(card, {.launches = {m_trace}}, {}, {{"k", resources}}, nullptr);
    }
    [[nodiscard]] Prediction on(const char* card, KernelResources resources = {.registers = 32}) const {
        return performanceOn(card, resources).prediction;
    }
    Kernel& withPowerLimit() {
        m_isLimited = true;
        return *this;
    }

private:
    AccessTrace& addDoubles(SharedPattern::Kind kind) {
        return m_trace.accesses.emplace_back(
            AccessTrace{.instruction = static_cast<std::uint32_t>(m_trace.instructions.size()),
                        .kind = kind,
                        .sizeBytes = 8,
                        .buffer = static_cast<std::uint32_t>(m_trace.buffers.size()),
                        .accesses = m_warps,
                        .usedBytes = 256 * m_warps,
                        .passes = 2 * m_warps,
                        .sectors = 8 * m_warps});
    }

    LaunchTrace m_trace;
    double m_blocks;
    double m_warps;
    bool m_isLimited = false;
};

Kernel arithmetic(const char* opcode, double times = 10000) {
    return Kernel(132 * 80, 256).runs(opcode, times);
}

Kernel triad(std::uint32_t threads) {
    return Kernel((1U << 28) / threads, threads)
        .runs("mad.lo.s32")
        .loadsDouble()
        .loadsDouble()
        .loadsDouble()
        .runs("fma.rn.f64")
        .storesDouble();
}

TEST(TimeModel, ArithmeticRunsAtTheDataSheetsPeak) {
    const double gigaflop = 2 * 10000.0 * 132 * 80 * 256 / 1e9;
    EXPECT_NEAR(gigaflop / arithmetic("fma.rn.f32").on("h100-sxm").ms, 66.9, 1);
    EXPECT_NEAR(gigaflop / arithmetic("fma.rn.f64").on("h100-sxm").ms, 33.5, 1);
    EXPECT_NEAR(2 * gigaflop / arithmetic("fma.rn.f16x2").on("h100-sxm").ms, 133.8, 2);
    EXPECT_NEAR(gigaflop / arithmetic("fma.rn.f64").on("rtx4090").ms, 1.29, 0.05);
    EXPECT_EQ(arithmetic("fma.rn.f64").on("rtx4090").bound, Bound::Fp64);
    EXPECT_EQ(arithmetic("ex2.approx.ftz.f32").on("h100-sxm").bound, Bound::SpecialFunctions);
}

// The times in the next two tests were measured on a GH200 by RRZE-HPC/gpu-benches (gpu-stream, gpu-small-kernels).
TEST(TimeModel, ATriadGoesFromLatencyToBandwidthAsWarpsAreAdded) {
    const KernelResources twoBlocks{.registers = 32, .staticSharedBytes = 100 * 1024};
    // The model takes three loads in flight to return as soon as one would, which is a quarter too hopeful here.
    EXPECT_NEAR(triad(96).on("gh200", twoBlocks).ms / 7.8304, 1, 0.3);
    EXPECT_NEAR(triad(384).on("gh200", twoBlocks).ms / 2.8719, 1, 0.2);
    EXPECT_NEAR(triad(960).on("gh200", twoBlocks).ms / 2.2767, 1, 0.15);
    EXPECT_EQ(triad(96).on("gh200", twoBlocks).bound, Bound::Latency);
    EXPECT_EQ(triad(960).on("gh200", twoBlocks).bound, Bound::DramBandwidth);
}

TEST(TimeModel, SmallLaunchesAndSmallBlocksCostTheirOverhead) {
    const Prediction few = Kernel(129, 32).loadsDouble().storesDouble().on("gh200");
    EXPECT_NEAR(few.ms / 2.52e-3, 1, 0.2);
    EXPECT_EQ(few.bound, Bound::LaunchOverhead);
    const Prediction many = Kernel(562902, 32).loadsDouble().storesDouble().on("gh200");
    EXPECT_NEAR(many.ms / 0.34148, 1, 0.15);
    EXPECT_EQ(many.bound, Bound::BlockDispatch);
}

TEST(TimeModel, TimeFollowsTheInstructionsThatSurvivePtxas) {
    const double plain = arithmetic("fma.rn.f32").on("h100-sxm").ms;
    const auto with = [&](const char* opcode) {
        return arithmetic("fma.rn.f32").runs(opcode, 10000).on("h100-sxm").ms / plain;
    };
    EXPECT_NEAR(arithmetic("fma.rn.f32", 5000).on("h100-sxm").ms / plain, 0.5, 0.01);
    for (const char* folded : {"mov.b32", "cvta.to.global.u64", "ld.param.u64", "neg.f32", "or.pred"})
        EXPECT_EQ(with(folded), 1) << folded;
    for (const char* conversion : {"cvt.rn.f16.f32", "cvt.f32.f16", "cvt.rn.bf16x2.f32"})
        EXPECT_NEAR(with(conversion), 2, 0.05) << conversion;
    EXPECT_NEAR(with("cvt.rn.bf16.f32"), 128.0 / 16, 0.1); // It is F2F, on the special-function pipe.
    EXPECT_GT(with("div.rn.f32"), with("div.approx.ftz.f32"));
}

// Measured on an H200: SM cycles for one warp's step, with 64 warps on each SM and eight chains in each thread.
TEST(TimeModel, InstructionsCostWhatTheyDoOnACard) {
    const std::vector<std::pair<std::vector<const char*>, double>> steps{
        {{"fma.rn.f32"}, 0.286},
        {{"fma.rn.f32", "cvt.rn.f16.f32", "cvt.f32.f16"}, 0.807},
        {{"fma.rn.f32", "cvt.rn.bf16.f32", "cvt.f32.bf16"}, 2.101},
        {{"div.rn.f32", "add.f32"}, 4.507},
        {{"sqrt.rn.f32", "add.f32"}, 3.163},
        {{"rsqrt.approx.f32", "add.f32"}, 2.029},
        {{"xor.b32", "cvt.rn.f32.s32"}, 0.964},
        {{"cvt.rzi.s32.f32", "or.b32"}, 2.082},
        {{"cvt.f64.f32", "fma.rn.f64", "cvt.rn.f32.f64"}, 4.275},
        {{"cvt.f32.f16", "cvt.f32.f16", "fma.rn.f32", "fma.rn.f32", "cvt.rn.f16x2.f32"}, 1.456}};
    constexpr double repeats = 16000;
    for (const auto& [opcodes, measuredCycles] : steps) {
        Kernel kernel(132 * 8, 256);
        for (const char* opcode : opcodes)
            kernel.runs(opcode, repeats);
        const double cycles = kernel.on("h200").ms * 1980e3 / (64 * repeats);
        EXPECT_NEAR(cycles / measuredCycles, 1, 0.15) << ::testing::PrintToString(opcodes);
    }
}

TEST(TimeModel, AMultiplyAndASubtractionAreOneInstructionUnlessTheyMustRound) {
    const auto ms = [](const char* first, const char* second) {
        return arithmetic(first).runs(second, 10000).on("h100-sxm").ms;
    };
    EXPECT_EQ(ms("mul.f32", "sub.f32"), arithmetic("fma.rn.f32").on("h100-sxm").ms);
    EXPECT_EQ(
        arithmetic("mul.f32").runs("mul.f32", 10000).runs("sub.f32", 10000).runs("sub.f32", 10000).on("h100-sxm").ms,
        ms("fma.rn.f32", "fma.rn.f32"));
    EXPECT_EQ(ms("mul.rn.f32", "sub.f32"), ms("fma.rn.f32", "fma.rn.f32"));
}

TEST(TimeModel, SpillsCostTime) {
    const Kernel kernel = arithmetic("fma.rn.f32");
    const Prediction spilling = kernel.on("h100-sxm", {.registers = 32, .spillLoadBytes = 4, .stackBytes = 4});
    // L1 takes one warp's load in a cycle, in which four multiply-adds could have been issued.
    // Waiting for the loads adds a little.
    EXPECT_NEAR(spilling.ms / kernel.on("h100-sxm").ms, 4.3, 0.3);
    EXPECT_EQ(spilling.bound, Bound::Spills);
}

TEST(TimeModel, FewerRegistersHelpOnlyAKernelThatWaits) {
    const auto gain = [](const Kernel& kernel) {
        return kernel.on("h100-sxm", {.registers = 128}).ms / kernel.on("h100-sxm", {.registers = 64}).ms;
    };
    EXPECT_GT(gain(Kernel(100000, 256).loadsDouble()), 1.7);
    EXPECT_LT(gain(arithmetic("fma.rn.f64")), 1.02);
}

TEST(TimeModel, OneBlockMoreThanTheCardHasSmsDoublesTheTime) {
    const auto time = [](std::uint32_t blocks) {
        return Kernel(blocks, 1024).runs("fma.rn.f32", 1000000).on("h100-sxm").ms;
    };
    EXPECT_NEAR(time(1) / time(132), 1, 0.01);
    EXPECT_NEAR(time(133) / time(132), 2, 0.05);
}

TEST(TimeModel, CopiesMoveTheirBytesTwice) {
    const Prediction time =
        modelPerformance(must(findCard("h100-sxm")), {.copiedBytes = 1'000'000'000, .filledBytes = 970'000'000}, {}, {},
                         nullptr)
            .prediction;
    EXPECT_NEAR(time.ms, 1, 1e-9);
    EXPECT_EQ(time.bound, Bound::DramBandwidth);
}

} // namespace
} // namespace leeway
