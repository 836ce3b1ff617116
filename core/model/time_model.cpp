// Each launch is a number of waves of resident blocks. A wave takes as long as the slowest of three things that
// overlap: one warp's own chain of waits, the busiest pipe of an SM, and the busiest level of memory. That is the
// Transit model's min(n / (L + Z), M / Z, R), as a time. docs/model.md gives the origin of the constants.

#include "core/model/time_model.h"

#include "core/model/launch_demand.h"
#include "core/model/occupancy.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr double warpLanes = 32;
constexpr double sectorBytes = 32;
constexpr double lineBytes = 128;
constexpr double schedulersPerSm = 4;
/// A lone warp issues every 4 cycles along a chain, and code typically offers two chains.
constexpr double cyclesPerOwnInstruction = 2;
constexpr double cyclesPerOwnSlowInstruction = 10;
/// From the end of a block until the next one runs in its place.
constexpr double blockTurnaroundCycles = 380;
/// The whole card starts one block in this time.
constexpr double blockDispatchCycles = 1.2;

struct Cost {
    double cycles = 0;
    std::string_view bound;
};

Cost largest(std::initializer_list<Cost> costs) {
    return std::ranges::max(costs, {}, &Cost::cycles);
}

/// Queues form before a resource is quite full, so costs that are close add up in part.
Cost overlapped(std::initializer_list<Cost> costs) {
    double cubes = 0;
    for (const Cost& cost : costs)
        cubes += cost.cycles * cost.cycles * cost.cycles;
    return {std::cbrt(cubes), largest(costs).bound};
}

/// The share of a working set that a cache misses on each pass. Misses begin when it is half full.
double missRate(double bytes, double capacityBytes) {
    return std::clamp(2 * bytes / std::max(capacityBytes, 1.0) - 1, 0.0, 1.0);
}

/// For all the work on one SM.
Cost busiestPipe(const CardRates& rates, const LaunchDemand& demand) {
    const InstructionCost& count = demand.instructions;
    return largest({{count.issued() / schedulersPerSm, "instruction issue"},
                    {count.fp64 * warpLanes / rates.fp64Lanes, "fp64 arithmetic"},
                    {count.fp32 * warpLanes / rates.fp32Lanes, "fp32 arithmetic"},
                    {count.fp16 * 2 * warpLanes / rates.fp16Lanes, "fp16 arithmetic"},
                    {count.integer * warpLanes / rates.integerLanes, "integer arithmetic"},
                    {count.integerMultiply * warpLanes / rates.integerMultiplyLanes, "integer arithmetic"},
                    {count.special * warpLanes / rates.specialLanes, "special functions"},
                    {count.conversion64 * warpLanes / rates.conversion64Lanes, "fp64 conversions"},
                    {demand.l1Passes * lineBytes / rates.l1Bytes,
                     2 * demand.spillAccesses > demand.l1Passes ? "spills" : "L1 and shared memory bandwidth"}});
}

struct Traffic {
    double l2ReadBytes = 0;
    double l2Bytes = 0;
    double dramReadBytes = 0;
    double dramBytes = 0;
};

/// L2 starts cold, so the first launch takes all its data from DRAM.
Traffic trafficOf(const Card& card, const LaunchProfile& profile, const KernelResources& resources,
                  const LaunchDemand& demand, double residentBlocks) {
    const auto launches = static_cast<double>(profile.launches);
    const auto distinctBytes = static_cast<double>(profile.distinctReadBytes + profile.distinctWrittenBytes);
    const double laterMisses = missRate(distinctBytes / launches, static_cast<double>(card.gpu.l2Bytes));
    const double fromDram = (1 + (launches - 1) * laterMisses) / launches;

    const double sharedBytes = residentBlocks * (resources.staticSharedBytes + profile.shape.dynamicSharedBytes);
    const double stackBytes = residentBlocks * static_cast<double>(profile.shape.block.volume()) * resources.stackBytes;
    const double spillBytes =
        demand.spillAccesses * lineBytes * missRate(stackBytes, card.rates.l1AndSharedCapacityBytes - sharedBytes);
    const double readBytes = static_cast<double>(profile.blockDistinctReadSectors) * sectorBytes;
    const double storeBytes =
        static_cast<double>(profile.counters.value_or(Counters{}).globalStoreSectors) * sectorBytes;
    return {.l2ReadBytes = readBytes,
            .l2Bytes = readBytes + storeBytes + spillBytes,
            .dramReadBytes = static_cast<double>(profile.distinctReadBytes) * fromDram,
            .dramBytes = distinctBytes * fromDram};
}

/// For all the warps, one after another. A wait lasts as long as its slowest line.
double waitingCycles(const CardRates& rates, const LaunchDemand& demand, const Traffic& traffic) {
    const double beyondL1 = std::min(demand.globalWaits, traffic.l2ReadBytes / lineBytes);
    const double beyondL2 = std::min(beyondL1, traffic.dramReadBytes / lineBytes);
    const InstructionCost& count = demand.instructions;
    return count.issued() * cyclesPerOwnInstruction +
           (count.special + count.conversion64) * cyclesPerOwnSlowInstruction +
           demand.sharedWaits * rates.sharedLatencyCycles + (demand.globalWaits - beyondL1) * rates.l1LatencyCycles +
           (beyondL1 - beyondL2) * rates.l2LatencyCycles + beyondL2 * rates.dramLatencyCycles;
}

double dramBytesPerCycle(const Card& card) {
    return card.rates.dramGbPerS * 1e3 / card.gpu.smClockMhz;
}

/// For all the launches of a profile, without their overhead.
Cost kernelCost(const Card& card, const LaunchProfile& profile, const KernelResources& resources) {
    const auto threads = static_cast<int>(profile.shape.block.volume());
    const auto launches = static_cast<double>(profile.launches);
    const auto blocks = static_cast<double>(profile.shape.grid.volume());
    const double sms = card.gpu.smCount;
    const Occupancy occupancy =
        computeOccupancy(card, resources, threads, static_cast<int>(profile.shape.dynamicSharedBytes));
    const double blocksOnBusiestSm = std::ceil(blocks / sms);
    const double resident = std::clamp<double>(occupancy.blocksPerSm, 1, blocksOnBusiestSm);
    const double waves = std::ceil(blocksOnBusiestSm / resident);
    const double busiestShare = blocksOnBusiestSm / blocks;

    const LaunchDemand demand = demandOf(profile, resources, card.gpu);
    const Traffic traffic = trafficOf(card, profile, resources, demand, resident);
    Cost pipe = busiestPipe(card.rates, demand);
    pipe.cycles *= busiestShare;
    const double warps = blocks * std::ceil(threads / warpLanes);
    const Cost latency{waves * waitingCycles(card.rates, demand, traffic) / warps +
                           launches * (waves - 1) * blockTurnaroundCycles,
                       "latency"};
    const Cost supply = largest({{traffic.l2Bytes / (card.rates.l2Bytes * sms), "L2 bandwidth"},
                                 {traffic.dramBytes / dramBytesPerCycle(card), "DRAM bandwidth"},
                                 {launches * blocks * blockDispatchCycles, "block dispatch"}});
    return overlapped({latency, pipe, supply});
}

} // namespace

ModelledTime modelTime(const Card& card, const JobResult& emulated,
                       const std::map<std::string, KernelResources>& resources) {
    std::map<std::string_view, double> cyclesByBound;
    for (const LaunchProfile& profile : emulated.launches) {
        if (profile.launches == 0)
            continue;
        const auto found = resources.find(profile.shape.kernel);
        const Cost cost = kernelCost(card, profile, found == resources.end() ? KernelResources{} : found->second);
        cyclesByBound[cost.bound] += cost.cycles;
        cyclesByBound["launch overhead"] +=
            static_cast<double>(profile.launches) * card.rates.launchUs * card.gpu.smClockMhz;
    }
    cyclesByBound["DRAM bandwidth"] +=
        static_cast<double>(2 * emulated.copiedBytes + emulated.filledBytes) / dramBytesPerCycle(card);

    double cycles = 0;
    Cost most;
    for (const auto& [bound, part] : cyclesByBound) {
        cycles += part;
        most = largest({most, {part, bound}});
    }
    return {.ms = cycles / card.gpu.smClockMhz / 1e3, .bound = std::string(most.bound)};
}

} // namespace leeway
