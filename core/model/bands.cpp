#include "core/model/bands.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

// Logarithms of ratios.
constexpr double sharedResourceSpread = 0.08;
constexpr double smSpread = 0.2;
constexpr double guessedCodeSpread = 0.25;
constexpr double estimatedFigureSpread = 0.1;
constexpr double sampleSpread = 0.03;
constexpr double doubtfulSampleSpread = 0.1;
constexpr double powerSpread = 0.3;
constexpr double measuredPowerSpread = 0.1;
constexpr double leastSpeedupSpread = 0.3;
constexpr double speedupSpreadGrowth = 2;

std::vector<std::string_view> figuresBehind(Bound bound) {
    switch (bound) {
    case Bound::Latency: return {"l2_latency_cyc", "dram_latency_cyc", "sm_clock_mhz"};
    case Bound::DramBandwidth: return {"dram_measured_gb_s"};
    case Bound::L2Bandwidth: return {"l2_bytes_per_sm_clk"};
    case Bound::LaunchOverhead: return {"launch_us"};
    case Bound::Conversions: return {"cvt_64bit_per_sm_clk", "sm_clock_mhz"};
    case Bound::Tensor: return {"tensor_fp16_fma_per_sm_clk", "sm_clock_mhz"};
    case Bound::L1Bandwidth:
    case Bound::BankConflicts:
    case Bound::Spills: return {"l1_bytes_per_sm_clk", "sm_clock_mhz"};
    default: return {"fp32_fma_per_sm_clk", "sm_clock_mhz"};
    }
}

/// Half of the way between the times with smaller and with larger caches.
double edgeSpread(const Card& card, const LaunchDemand& asItIs, const LaunchTime& time) {
    LaunchDemand demand = asItIs;
    const MemoryBytes& edge = demand.bytesAtEdge;
    MemoryBytes& bytes = demand.bytes;
    if (edge.l2Read + edge.dramRead + edge.dramWritten < 0.01 * (bytes.l2Read + bytes.l2Written))
        return 0;
    const CardRates& rates = card.rates;
    const double sectors = std::max(bytes.l2Read + edge.l2Read, 1.0);
    const double slower = edge.l2Read / sectors * (rates.l2LatencyCycles - rates.l1LatencyCycles) / 2 +
                          edge.dramRead / sectors * (rates.dramLatencyCycles - rates.l2LatencyCycles) / 2;
    for (Phase& phase : demand.phases)
        phase.chain.all += phase.chain.global * slower / rates.l2LatencyCycles;
    bytes.l2Read += edge.l2Read / 2;
    bytes.dramRead += edge.dramRead / 2;
    bytes.dramWritten += edge.dramWritten / 2;
    return std::abs(std::log(timeOf(card, demand, {}, time.clockMhz).ms / timeOf(card, asItIs, {}, time.clockMhz).ms));
}

} // namespace

Bound boundOf(const LaunchTime& time) {
    return std::ranges::max(time.resourceMs, {}, &std::pair<Bound, double>::second).first;
}

double timeBandOf(const Card& card, const LaunchDemand& demand, const LaunchTime& time, bool isSampled,
                  bool isDoubtful) {
    // What the SMs do is known less well than what they share, and counts as far as it decides the time.
    double smMs = 0;
    for (const auto& [bound, ms] : time.resourceMs)
        if (bound < Bound::L2Bandwidth)
            smMs = std::max(smMs, ms);
    const double smShare = std::min(smMs / time.ms, 1.0);
    const bool isEstimated = std::ranges::any_of(
        figuresBehind(boundOf(time)), [&](std::string_view figure) { return card.estimated.contains(figure); });
    double squares = 0;
    for (const double spread :
         {sharedResourceSpread, smShare * smSpread, demand.readSass ? 0 : smShare * guessedCodeSpread,
          isEstimated ? estimatedFigureSpread : 0, isSampled ? sampleSpread : 0, isDoubtful ? doubtfulSampleSpread : 0,
          edgeSpread(card, demand, time)})
        squares += spread * spread;
    return std::exp(std::sqrt(squares));
}

double energyBandOf(const Card& card, double timeBand) {
    const bool isMeasured = card.rates.staticWatts > 0 && card.rates.fmaPicojoules > 0;
    // Time counts only through the static part of the power, which is about half.
    return std::exp(std::hypot(std::log(timeBand) / 2, isMeasured ? measuredPowerSpread : powerSpread));
}

double speedupBandOf(const Prediction& baseline, const Prediction& variant) {
    if (baseline.ms == variant.ms && baseline.joules == variant.joules)
        return 1;
    const double unshared =
        std::min(1.0, leastSpeedupSpread + speedupSpreadGrowth * std::abs(std::log(baseline.ms / variant.ms)));
    return std::exp(unshared * std::max(std::log(baseline.timeBand), std::log(variant.timeBand)));
}

} // namespace leeway
