#include "core/model/time_model.h"

#include "core/model/bands.h"
#include "core/model/monitor.h"
#include "core/sass/listing.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace leeway {

namespace {

using Space = AccessTrace::Space;
using Kind = SharedPattern::Kind;

/// The time of a line is its part of each resource, and the fuller a resource is the more it counts.
constexpr double blameExponent = 3;

double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

std::vector<Load> loadsOf(const LaunchDemand& demand, const LaunchTime& time) {
    std::vector<Load> loads;
    const auto add = [&](Bound bound, double share) {
        if (const auto known = std::ranges::find(loads, bound, &Load::resource); known != loads.end())
            known->share = std::max(known->share, share);
        else if (share > 0)
            loads.push_back({bound, share});
    };
    for (const auto& [bound, ms] : time.resourceMs)
        add(bound, std::min(ms / time.ms, 1.0));
    // The lesser users of a pipe get their own part of it.
    const double sharePerCycle =
        ratio(time.resourceMs[SmCycles::issuePipe].second / time.ms, demand.sm.parts[SmCycles::Issue]);
    for (const auto& [bound, part] : {std::pair{Bound::L1Bandwidth, SmCycles::Accesses},
                                      {Bound::BankConflicts, SmCycles::BankConflicts},
                                      {Bound::Atomics, SmCycles::SharedAtomics},
                                      {Bound::Spills, SmCycles::Spills},
                                      {Bound::Conversions, SmCycles::Conversion},
                                      {Bound::SpecialFunctions, SmCycles::Special}})
        add(bound, std::min(demand.sm.parts[part] * sharePerCycle, 1.0));
    std::ranges::stable_sort(loads, std::greater{}, &Load::share);
    return loads;
}

Transit transitOf(const Card& card, const LaunchTrace& trace, const LaunchDemand& demand, const LaunchTime& time) {
    double requests = 0;
    for (const AccessTrace& access : trace.accesses)
        requests += access.space == Space::Global ? access.accesses : 0;
    const double warps = demand.blocks * demand.warpsOfBlock;
    requests = std::max(requests, warps);
    ChainCycles chain;
    for (const Phase& phase : demand.phases)
        chain.add(phase.chain, 1);
    double pipeMs = 0;
    double memoryMs = 0;
    for (const auto& [bound, ms] : time.resourceMs) {
        if (bound == Bound::L2Bandwidth || bound == Bound::DramBandwidth || bound == Bound::Atomics)
            memoryMs = std::max(memoryMs, ms);
        else if (bound != Bound::Latency && bound != Bound::LaunchOverhead)
            pipeMs = std::max(pipeMs, ms);
    }
    const double requestsOfSm = requests / demand.blocks * std::ceil(demand.blocks / card.gpu.smCount);
    // No SM makes more than one request a cycle.
    const auto rateIn = [&](double ms) { return requestsOfSm / std::max(ms * time.clockMhz * 1e3, requestsOfSm); };
    const double turnaround =
        demand.blocks > demand.residentBlocks * card.gpu.smCount ? ModelConstants{}.turnaroundCycles : 0;
    return {.warps = demand.residentBlocks * demand.warpsOfBlock,
            .latencyCycles = std::max((chain.global + chain.dram * (time.dramSlowdown - 1)) * warps / requests, 1.0),
            .workCycles = (chain.all - chain.global + turnaround) * warps / requests,
            .peakSupply = rateIn(memoryMs),
            .peakDemand = rateIn(pipeMs)};
}

Roofline rooflineOf(const Card& card, const LaunchTrace& trace) {
    using Precision = Roofline::Precision;
    std::map<Precision, double> operations;
    double products = 0;
    double productCycles = 0;
    for (const InstructionTrace& instruction : trace.instructions) {
        const Opcode opcode(instruction.opcode);
        if (const double volume = opcode.matrixVolume() * instruction.warps; volume > 0) {
            const InstructionCost cost = productCostOf(opcode);
            operations[opcode.has("f64") ? Precision::F64 : Precision::F16] += 2 * volume;
            products += volume;
            productCycles +=
                instruction.warps * (cost.tensor / card.rates.tensorLanes + cost.fp64 * 32 / card.rates.fp64Lanes);
        }
        if (!opcode.is("add sub mul fma mad div sqrt rsqrt rcp ex2 lg2 sin cos tanh min max"))
            continue;
        const Precision precision = opcode.has("f64")                     ? Precision::F64
                                    : opcode.has("f32")                   ? Precision::F32
                                    : opcode.has("f16 f16x2 bf16 bf16x2") ? Precision::F16
                                                                          : Precision::Integer;
        operations[precision] +=
            instruction.threads * (opcode.is("fma mad") ? 2 : 1) * (opcode.has("f16x2 bf16x2") ? 2 : 1);
    }
    // Every kernel works out indices, so integers count only where there is no other arithmetic.
    Roofline roofline{.precision = Precision::Integer, .operations = operations[Precision::Integer]};
    operations.erase(Precision::Integer);
    double floats = 0;
    for (double most = 0; const auto& [precision, count] : operations) {
        floats += count;
        if (count > std::exchange(most, std::max(most, count)))
            roofline.precision = precision;
    }
    const CardRates& rates = card.rates;
    const std::array lanes{rates.fp16Lanes, rates.fp32Lanes, rates.fp64Lanes, rates.integerMultiplyLanes};
    const double smCyclesPerS = 1e6 * card.gpu.smCount * card.gpu.smClockMhz;
    roofline.operations = floats > 0 ? floats : roofline.operations;
    // The roof is the tensor cores' where they do most of the work.
    const bool isTensor = 2 * products > floats / 2;
    roofline.peakOperationsPerS =
        2 * (isTensor ? products / productCycles : lanes[static_cast<std::size_t>(roofline.precision)]) * smCyclesPerS;
    roofline.dramPeakBytesPerS = rates.dramGbPerS * ModelConstants{}.dramHeadroom * 1e9;
    roofline.l2PeakBytesPerS = rates.l2Bytes * smCyclesPerS;
    return roofline;
}

std::vector<double> octavesOf(const ReuseHistogram& reuse) {
    std::vector<double> octaves;
    for (const auto& [bin, sectors] : reuse.bins) {
        const double lines = ReuseHistogram::distanceOf(bin) / lineBytes;
        const auto octave = static_cast<std::size_t>(lines < 1 ? 0 : 1 + std::ceil(std::log2(lines) - 1e-9));
        octaves.resize(std::max(octaves.size(), octave + 1));
        octaves[octave] += sectors;
    }
    return octaves;
}

CacheTraffic trafficOf(double readSectors, const L1Misses& misses, const ReuseHistogram& reuse,
                       const CacheShape& cache) {
    const double factor = ratio(1, readSectors);
    return {.readBytes = readSectors * sectorBytes,
            .hitRate = readSectors > 0 ? std::max(0.0, 1 - (misses.fetched() + misses.latency) * factor) : 0,
            .misses = {misses.compulsory * factor, misses.capacity * factor, misses.associativity * factor,
                       misses.latency * factor, misses.outstanding * factor},
            .capacityBytes = cache.capacityBytes,
            .reuse = octavesOf(reuse)};
}

MemoryTraffic memoryOf(const LaunchTrace& trace, const LaunchDemand& demand) {
    ReuseHistogram l2Reuse;
    double l1Sectors = 0;
    for (const BufferTrace& buffer : trace.buffers) {
        l2Reuse.add(buffer.l2Reads, 1);
        l1Sectors += buffer.l1ReadSectors;
    }
    const double lost = demand.bytes.dramRead / sectorBytes - l2Reuse.first;
    const double beyondCapacity = std::min(lost, l2Reuse.beyond(demand.l2.capacityBytes));
    const L1Misses l2Misses{l2Reuse.first, beyondCapacity, lost - beyondCapacity, demand.l2PendingSectors};
    MemoryTraffic memory{.localBytes = demand.localBytes,
                         .l1 = trafficOf(l1Sectors, trace.l1Misses, trace.l1Reuse, demand.l1),
                         .l2 = trafficOf(demand.bytes.l2Read / sectorBytes, l2Misses, l2Reuse, demand.l2),
                         .dramReadBytes = demand.bytes.dramRead,
                         .dramWrittenBytes = demand.bytes.dramWritten};
    memory.l2.writtenBytes = demand.bytes.l2Written;
    for (const AccessTrace& access : trace.accesses) {
        if (access.space == Space::Global) {
            memory.usedBytes += access.usedBytes;
            memory.l1.writtenBytes += access.kind == Kind::Load ? 0 : access.sectors * sectorBytes;
        } else if (access.space == Space::Shared) {
            memory.sharedBytes += access.usedBytes;
            memory.sharedPasses += access.passes;
            memory.bankConflicts += access.bankConflicts;
        }
        memory.atomicRequests += access.kind == Kind::Atomic ? access.accesses : 0;
        memory.atomicSerialisations += access.serialisations;
    }
    return memory;
}

/// What a line has of each resource, in the order of LaunchTime::resourceMs.
std::vector<double> usesOf(const LaunchDemand::Line& line) {
    std::vector<double> uses;
    for (const auto& [bound, cycles] : line.sm.pipes())
        uses.push_back(cycles);
    uses.insert(uses.end(), {line.bytes.dramRead + line.bytes.dramWritten, line.bytes.l2Read + line.bytes.l2Written, 0,
                             line.atomicTurns, line.chainCycles});
    return uses;
}

std::vector<InstructionLoad> instructionsOf(const LaunchTrace& trace, const LaunchDemand& demand,
                                            const LaunchTime& time) {
    std::vector<InstructionLoad> loads;
    loads.reserve(trace.instructions.size());
    for (const InstructionTrace& instruction : trace.instructions)
        loads.push_back({instruction.ptxLine, instruction.warps});
    for (const AccessTrace& access : trace.accesses) {
        loads[access.instruction].sectors += access.sectors;
        loads[access.instruction].bankConflicts += access.bankConflicts;
    }
    std::vector<double> totals = usesOf({});
    for (const auto& [line, usage] : demand.byPtxLine)
        std::ranges::transform(totals, usesOf(usage), totals.begin(), std::plus{});
    double sum = 0;
    for (const auto& [line, usage] : demand.byPtxLine) {
        // Machine code that belongs to no instruction, such as a kernel's prologue, counts against the next.
        auto load = std::ranges::lower_bound(loads, line, {}, &InstructionLoad::ptxLine);
        load = std::min(load, loads.end() - 1);
        for (std::size_t i = 0; const double use : usesOf(usage)) {
            const double blame = ratio(use, totals[i]) * std::pow(time.resourceMs[i].second / time.ms, blameExponent);
            load->timeShare += blame;
            sum += blame;
            ++i;
        }
    }
    for (InstructionLoad& load : loads)
        load.timeShare = ratio(load.timeShare, sum);
    return loads;
}

LaunchPerformance performanceOf(const Card& card, const LaunchTrace& trace, const LaunchDemand& demand,
                                const LaunchTime& time) {
    const Counters counters = countersOf({.launches = {trace}});
    LaunchPerformance launch{.shape = trace.shape,
                             .launches = trace.launches,
                             .ms = time.ms,
                             .joules = time.joules(),
                             .power = time.power,
                             .waves = demand.blocks / demand.residentBlocks / card.gpu.smCount,
                             .activeLanes = ratio(static_cast<double>(counters.threadInstructions),
                                                  static_cast<double>(counters.warpInstructions)),
                             .loads = loadsOf(demand, time),
                             .transit = transitOf(card, trace, demand, time),
                             .roofline = rooflineOf(card, trace),
                             .memory = memoryOf(trace, demand),
                             .instructions = trace.instructions.empty() ? std::vector<InstructionLoad>{}
                                                                        : instructionsOf(trace, demand, time),
                             .sharedVariables = trace.sharedVariables};
    for (const BufferTrace& buffer : trace.buffers)
        if (buffer.l1ReadSectors + buffer.l2Writes.total() > 0)
            launch.buffers.push_back({buffer.name, buffer.l1ReadSectors * sectorBytes,
                                      ratio(buffer.l1ReadSectors - buffer.l1MissedSectors, buffer.l1ReadSectors),
                                      buffer.l2Writes.total() * sectorBytes});
    addMonitor(launch, card, trace, demand, time);
    return launch;
}

} // namespace

Performance modelPerformance(const Card& card, const JobTrace& trace, const JobCode& code,
                             const ResourcesByKernel& resources, const sass::Listing* listing) {
    const LaunchTime transfers = timeOfTransfers(card, static_cast<double>(2 * trace.copiedBytes + trace.filledBytes));
    Performance performance{{.ms = transfers.ms, .joules = transfers.joules(), .readSass = listing != nullptr}};
    Prediction& prediction = performance.prediction;
    std::map<Bound, double> msByBound{{Bound::DramBandwidth, transfers.ms}};
    double spreadMs = transfers.ms * std::log(transferBand);
    for (const LaunchTrace& launch : trace.launches) {
        const std::string& name = launch.shape.kernel;
        const auto lowered = code.loweredNames.find(name);
        const auto found = resources.find(name);
        const KernelCode kernel{found == resources.end() ? KernelResources{} : found->second,
                                listing ? listing->find(lowered == code.loweredNames.end() ? name : lowered->second)
                                        : nullptr};
        const LaunchDemand demand = demandOf(card, launch, kernel);
        const LaunchTime time = timeOf(card, demand);
        performance.launches.push_back(performanceOf(card, launch, demand, time));

        const auto launches = static_cast<double>(launch.launches);
        prediction.ms += launches * time.ms;
        prediction.joules += launches * time.joules();
        prediction.readSass &= demand.readSass;
        msByBound[performance.launches.back().loads.front().resource] += launches * time.ms;
        spreadMs += launches * time.ms * std::log(timeBandOf(card, demand, time, trace.sampled, trace.dependsOnData));
    }
    prediction.bound = std::ranges::max_element(msByBound, {}, &std::pair<const Bound, double>::second)->first;
    prediction.timeBand = std::exp(ratio(spreadMs, prediction.ms));
    prediction.energyBand = energyBandOf(card, prediction.timeBand);
    return performance;
}

} // namespace leeway
