// A block alone on an SM takes, between each two barriers, the longer of its longest warp's chain and its busiest pipe.
// More blocks fill each other's gaps until a pipe is full, and the SMs together can go no faster than L2, DRAM and the
// block scheduler. That is the Transit model's min(n / (L + Z), M / Z, R), as a time, with its corners rounded.

#include "core/model/launch_time.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

/// L2 reads, changes and writes one address in two cycles.
constexpr double cyclesPerAtomicTurn = 2;
/// A byte through L2 and the crossbar, against one from DRAM.
constexpr double l2EnergyShare = 0.2;
constexpr double leastClockShare = 0.2;
constexpr int bisections = 10;

double overlapped(std::initializer_list<double> costs, double exponent) {
    const double most = std::max(costs);
    double sum = 0;
    for (const double cost : costs)
        sum += cost > 0 ? std::pow(cost / most, exponent) : 0;
    return most * std::pow(sum, 1 / exponent);
}

double busiestPipeOfBlock(const LaunchDemand& demand) {
    return demand.sm.busiest() / demand.blocks;
}

double aloneCycles(const LaunchDemand& demand, const ModelConstants& constants, double dramSlowdown) {
    double cycles = 0;
    for (const auto& [chain, pipe] : demand.phases) {
        const double together = chain.together + chain.dramTogether * (dramSlowdown - 1);
        const double apart = chain.all + chain.dram * (dramSlowdown - 1) - together;
        // The chain already waits for its own warp's part of the pipe.
        const double own = pipe / demand.warpsOfBlock;
        cycles += together + own + overlapped({std::max(apart - own, 0.0), pipe - own}, constants.smOverlap);
    }
    return cycles;
}

/// Of the busiest SM. The first block's start is part of the launch's overhead.
double smCycles(const Card& card, const LaunchDemand& demand, const ModelConstants& constants, double dramSlowdown) {
    const double blocks = std::ceil(demand.blocks / card.gpu.smCount);
    const double wave = waveCycles(demand, constants, demand.residentBlocks, dramSlowdown);
    const double rest = std::fmod(blocks, demand.residentBlocks);
    double cycles = std::floor(blocks / demand.residentBlocks) * wave +
                    (rest > 0 ? waveCycles(demand, constants, rest, dramSlowdown) : 0);
    cycles = std::max(cycles - constants.turnaroundCycles, blocks * busiestPipeOfBlock(demand));

    // A long block that starts late ends after the others.
    const double alone = aloneCycles(demand, constants, dramSlowdown);
    const double lastStart = std::max(cycles - wave, 0.0);
    const auto stretches = static_cast<double>(demand.blockLengths.size());
    for (double stretch = 0; const double length : demand.blockLengths)
        cycles = std::max(cycles, lastStart * stretch++ / stretches + length * alone);
    return cycles;
}

PowerByPart powerOf(const Card& card, const LaunchDemand& demand, const ModelConstants& constants, double clockMhz,
                    double ms) {
    const auto own = [](double figure, double otherwise) { return figure > 0 ? figure : otherwise; };
    const double share = clockMhz / card.gpu.smClockMhz;
    const double squaredVoltage = std::pow(std::max(share, constants.leastVoltage), 2);
    const double idle = constants.idleWattsPerSm * card.gpu.smCount;
    const double clocked = constants.smWattsPerGhz * card.gpu.smCount * card.gpu.smClockMhz / 1e3;
    const double staticScale = own(card.rates.staticWatts / (idle + clocked), 1);
    const double dramPicojoules = own(card.rates.dramPicojoulesPerByte, constants.dramPicojoulesPerByte);
    const double wattsPerPicojoule = 1e-9 / ms;
    const MemoryBytes& bytes = demand.bytes;
    return {.staticWatts = staticScale * (idle + clocked * share * squaredVoltage),
            .coreWatts = demand.energyUnits * own(card.rates.fmaPicojoules, constants.fmaPicojoules) * squaredVoltage *
                         wattsPerPicojoule,
            .cacheWatts =
                (bytes.l2Read + bytes.l2Written) * l2EnergyShare * dramPicojoules * squaredVoltage * wattsPerPicojoule,
            .dramWatts = (bytes.dramRead + bytes.dramWritten) * dramPicojoules * wattsPerPicojoule};
}

LaunchTime timeAtClock(const Card& card, const LaunchDemand& demand, const ModelConstants& constants, double clockMhz) {
    const MemoryBytes& bytes = demand.bytes;
    const double dramRate = card.rates.dramGbPerS * constants.dramHeadroom * 1e3 / clockMhz;
    const double l2Rate = card.rates.l2Bytes * card.gpu.smCount;
    const double dram = (bytes.dramRead + bytes.dramWritten) / dramRate;
    const double l2 = std::max(bytes.l2Read, bytes.l2Written / constants.l2WriteShare) / l2Rate;
    const double dispatch = demand.blocks * constants.dispatchCycles;
    const double atomics = demand.atomicTurns * cyclesPerAtomicTurn;
    const double queued =
        (constants.readQueueing * bytes.dramRead + constants.writeQueueing * bytes.dramWritten) / dramRate;

    // The queues depend on the time and the time on the queues. Halving the steps keeps them from swinging.
    LaunchTime time{.overheadMs = card.rates.launchUs / 1e3, .clockMhz = clockMhz};
    double cycles = 1;
    for (int round = 0; round < (queued > 0 ? 5 : 1); ++round) {
        if (round > 0)
            time.dramSlowdown = std::lerp(time.dramSlowdown, 1 + queued / cycles, round == 1 ? 1 : 0.5);
        cycles = overlapped({smCycles(card, demand, constants, time.dramSlowdown), dram, l2, dispatch, atomics},
                            constants.cardOverlap);
    }
    const double msPerCycle = 1e-3 / clockMhz;
    time.ms = time.overheadMs + cycles * msPerCycle;
    time.power = powerOf(card, demand, constants, clockMhz, time.ms);

    const double blocksOfSm = std::ceil(demand.blocks / card.gpu.smCount);
    const double waves = std::ceil(blocksOfSm / demand.residentBlocks);
    double latency = (waves - 1) * constants.turnaroundCycles;
    for (const Phase& phase : demand.phases)
        latency += waves * (phase.chain.all + phase.chain.dram * (time.dramSlowdown - 1));
    for (const auto& [bound, pipe] : demand.sm.pipes())
        time.resourceMs.emplace_back(bound, pipe / demand.blocks * blocksOfSm * msPerCycle);
    for (const auto& [bound, alone] : {std::pair{Bound::DramBandwidth, dram},
                                       {Bound::L2Bandwidth, l2},
                                       {Bound::BlockDispatch, dispatch},
                                       {Bound::Atomics, atomics},
                                       {Bound::Latency, latency}})
        time.resourceMs.emplace_back(bound, alone * msPerCycle);
    time.resourceMs.emplace_back(Bound::LaunchOverhead, time.overheadMs);
    return time;
}

} // namespace

double waveCycles(const LaunchDemand& demand, const ModelConstants& constants, double blocks, double dramSlowdown) {
    const double pipe = busiestPipeOfBlock(demand);
    const double gaps = constants.turnaroundCycles + std::max(aloneCycles(demand, constants, dramSlowdown) - pipe, 0.0);
    return pipe + overlapped({gaps, (blocks - 1) * pipe}, constants.smOverlap);
}

LaunchTime timeOf(const Card& card, const LaunchDemand& demand, const ModelConstants& constants,
                  std::optional<double> clockMhz) {
    const double limit = card.rates.powerLimitWatts;
    double high = clockMhz.value_or(card.gpu.smClockMhz);
    LaunchTime unlimited = timeAtClock(card, demand, constants, high);
    if (unlimited.watts() <= limit)
        return unlimited;
    double low = std::min(high, leastClockShare * card.gpu.smClockMhz);
    for (int step = 0; step < bisections; ++step)
        (timeAtClock(card, demand, constants, (low + high) / 2).watts() > limit ? high : low) = (low + high) / 2;
    return timeAtClock(card, demand, constants, low);
}

LaunchTime timeOfTransfers(const Card& card, double bytes, const ModelConstants& constants) {
    LaunchTime time{.ms = bytes / card.rates.dramGbPerS / 1e6};
    if (bytes > 0)
        time.power = powerOf(card, {.bytes = {.l2Written = bytes, .dramWritten = bytes}}, constants,
                             card.gpu.smClockMhz, time.ms);
    return time;
}

} // namespace leeway
