#include "core/model/card_file.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway {

namespace {

constexpr int kib = 1 << 10;
constexpr int mib = 1 << 20;

template <auto Field, int Unit = 1>
constexpr CardFigure driver(std::string_view name, std::string_view meaning, double least, double most) {
    using Type = std::remove_reference_t<decltype(GpuDescription{}.*Field)>;
    return {name,
            meaning,
            least,
            most,
            std::is_integral_v<Type> && Unit == 1,
            true,
            [](const Card& card) { return static_cast<double>(card.gpu.*Field) / Unit; },
            [](Card& card, double value) { card.gpu.*Field = static_cast<Type>(value * Unit); }};
}

template <auto Field, int Unit = 1>
constexpr CardFigure rate(std::string_view name, std::string_view meaning, double least, double most) {
    return {name,
            meaning,
            least,
            most,
            false,
            false,
            [](const Card& card) { return card.rates.*Field / Unit; },
            [](Card& card, double value) { card.rates.*Field = value * Unit; }};
}

using Gpu = GpuDescription;
using Rates = CardRates;

// clang-format off
constexpr std::array figures{
    driver<&Gpu::computeMajor>("compute_major", "The compute capability, before the point", 7, 99),
    driver<&Gpu::computeMinor>("compute_minor", "The compute capability, after the point", 0, 9),
    driver<&Gpu::smCount>("sm_count", "SMs", 1, 1024),
    driver<&Gpu::smClockMhz>("sm_clock_mhz", "The SMs' clock when power does not limit it", 100, 10000),
    driver<&Gpu::dramPeakGbPerS>("dram_peak_gb_s", "DRAM's bandwidth on paper", 1, 1e5),
    driver<&Gpu::l2Bytes, mib>("l2_mib", "L2's size", 0.125, 4096),
    driver<&Gpu::registersPerSm>("regs_per_sm", "Registers", 16384, 1 << 20),
    driver<&Gpu::maxThreadsPerSm>("max_threads_per_sm", "Resident threads", 1024, 8192),
    driver<&Gpu::maxBlocksPerSm>("max_blocks_per_sm", "Resident blocks", 1, 128),
    driver<&Gpu::sharedBytesPerSm, kib>("shared_per_sm_kib", "Shared memory", 16, 4096),
    driver<&Gpu::sharedBytesPerBlockOptIn, kib>("shared_per_block_optin_kib", "The most that a block can have", 16, 4096),
    driver<&Gpu::sharedBytesReservedPerBlock>("shared_reserved_per_block_b", "What the driver adds to each block's", 0, 8192),
    rate<&Rates::dramGbPerS>("dram_measured_gb_s", "What a streaming kernel reaches", 1, 1e5),
    rate<&Rates::l1AndSharedCapacityBytes, kib>("l1_plus_shared_kib", "L1 and shared memory together", 16, 8192),
    rate<&Rates::sharedLatencyCycles>("shared_latency_cyc", "A dependent load from shared memory", 1, 1e4),
    rate<&Rates::l1LatencyCycles>("l1_latency_cyc", "A dependent load that hits L1", 1, 1e4),
    rate<&Rates::l2LatencyCycles>("l2_latency_cyc", "One that hits L2", 1, 1e4),
    rate<&Rates::l2FarLatencyCycles>("l2_far_latency_cyc", "One whose data fills over half of L2; 0 if L2 is in one piece", 0, 1e4),
    rate<&Rates::dramLatencyCycles>("dram_latency_cyc", "One that goes to DRAM", 1, 1e4),
    rate<&Rates::fp64Lanes>("fp64_fma_per_sm_clk", "Multiply-adds of doubles", 0.1, 4096),
    rate<&Rates::fp32Lanes>("fp32_fma_per_sm_clk", "Multiply-adds of floats", 1, 4096),
    rate<&Rates::fp16Lanes>("fp16_fma_per_sm_clk", "Multiply-adds of halves, two to an instruction", 1, 4096),
    rate<&Rates::integerMultiplyLanes>("int32_mad_per_sm_clk", "Multiply-adds of integers", 1, 4096),
    rate<&Rates::integerLanes>("int32_add_per_sm_clk", "Additions, logic and comparisons of integers", 1, 4096),
    rate<&Rates::specialLanes>("sfu_per_sm_clk", "Special functions", 1, 4096),
    rate<&Rates::conversion64Lanes>("cvt_64bit_per_sm_clk", "Conversions to and from 64 bits", 0.1, 4096),
    rate<&Rates::tensorLanes>("tensor_fp16_fma_per_sm_clk", "The tensor cores' multiply-adds of halves", 1, 1e5),
    rate<&Rates::sharedBytes>("shared_bytes_per_sm_clk", "Shared memory's bandwidth", 1, 4096),
    rate<&Rates::l1Bytes>("l1_bytes_per_sm_clk", "L1's bandwidth for global loads", 1, 4096),
    rate<&Rates::l2Bytes>("l2_bytes_per_sm_clk", "L2's bandwidth for reads, when all SMs read", 1, 4096),
    rate<&Rates::launchUs>("launch_us", "An empty launch, among others in a queue", 0, 1000),
    rate<&Rates::powerLimitWatts>("tdp_w", "The power at which the clock is lowered", 5, 1e4),
    rate<&Rates::staticWatts>("static_w", "Power at full clock with nothing to do; 0 for the model's guess", 0, 1e4),
    rate<&Rates::fmaPicojoules>("fma_pj", "One thread's multiply-add of three float registers; 0 for the model's guess", 0, 1e3),
    rate<&Rates::dramPicojoulesPerByte>("dram_pj_per_byte", "A byte from DRAM to L2; 0 for the model's guess", 0, 1e4),
};
// clang-format on

} // namespace

std::span<const CardFigure> cardFigures() {
    return figures;
}

CardEntry cardEntry(std::string_view figure, double value, std::string basis) {
    return {std::string(figure), fmt::format("{:.7g}", value), std::move(basis)};
}

std::vector<CardEntry> driverEntries(const GpuDescription& gpu) {
    const Card card{.gpu = gpu};
    std::vector<CardEntry> entries{{"driver_name", gpu.name, "driver"}};
    for (const CardFigure& figure : figures)
        if (figure.isDrivers && figure.get(card) >= figure.least)
            entries.push_back(cardEntry(figure.name, figure.get(card), "driver"));
    return entries;
}

} // namespace leeway
