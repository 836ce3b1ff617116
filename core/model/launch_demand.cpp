#include "core/model/launch_demand.h"

#include "core/sass/listing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leeway {

namespace {

using Space = AccessTrace::Space;

constexpr double warpLanes = 32;
constexpr double schedulersPerSm = 4;
/// A scheduler's registers are in two banks, each of which gives one operand a cycle.
constexpr double registerReadsPerCycle = 2;
constexpr double l2PortBytes = 64;
/// As for L1, this gives the width of the step in a pointer chase's latency.
constexpr double l2Ways = 128;
/// Where L2 has two halves, an SM keeps a copy in its own of what it uses from the other.
constexpr double copiesInSplitL2 = 1.5;
constexpr double edgeFactor = 1.25;

SmCycles cyclesOf(const MachineStep& step, const CardRates& rates, double warps) {
    const InstructionCost& cost = step.cost;
    SmCycles cycles;
    auto& parts = cycles.parts;
    parts[SmCycles::Issue] = cost.issued() / schedulersPerSm;
    parts[SmCycles::RegisterReads] = step.registerReads / registerReadsPerCycle / schedulersPerSm;
    parts[SmCycles::Fp64] = cost.fp64 * warpLanes / rates.fp64Lanes;
    parts[SmCycles::Fp32] = (cost.fp32 + cost.integerMultiply) * warpLanes / rates.fp32Lanes;
    parts[SmCycles::Fp16] = cost.fp16 * 2 * warpLanes / rates.fp16Lanes;
    parts[SmCycles::Integer] = cost.integer * warpLanes / rates.integerLanes;
    parts[SmCycles::IntegerMultiply] = cost.integerMultiply * warpLanes / rates.integerMultiplyLanes;
    parts[SmCycles::Special] = cost.special * warpLanes / rates.specialLanes;
    parts[SmCycles::Conversion] =
        (cost.conversion / rates.specialLanes + cost.conversion64 / rates.conversion64Lanes) * warpLanes;
    parts[SmCycles::Tensor] = cost.tensor / rates.tensorLanes;
    if (const auto& memory = step.memory; memory && memory->space == Space::Constant) {
        parts[SmCycles::Constant] = memory->passes;
    } else if (memory) {
        const double all = pathCycles(*memory, rates);
        const double unhindered =
            pathCycles({.chance = memory->chance, .passes = memory->passes - memory->bankConflicts}, rates);
        parts[memory->isSpill ? SmCycles::Spills : SmCycles::Accesses] = unhindered;
        parts[memory->atomicPasses > 0 ? SmCycles::SharedAtomics : SmCycles::BankConflicts] = all - unhindered;
    }
    for (double& part : parts)
        part *= warps;
    return cycles;
}

/// In a thread's multiply-adds of three float registers. The ratios are estimates, after Kandiah and others,
/// "AccelWattch" (2021), and Horowitz, "Computing's Energy Problem" (2014).
double energyOf(const MachineStep& step, double activeLanes) {
    const InstructionCost& cost = step.cost;
    const double ofLane = 0.15 * step.registerReads + 0.3 * (cost.fp32 + cost.fp16 + cost.integerMultiply) +
                          0.1 * cost.integer + 1.2 * cost.fp64 +
                          0.8 * (cost.special + cost.conversion + cost.conversion64);
    const double passes = step.memory ? step.memory->passes + step.memory->atomicPasses : 0;
    return (0.25 * cost.issued() + 1.5 * passes) * warpLanes + ofLane * activeLanes + 0.05 * cost.tensor;
}

class DemandBuilder {
public:
    DemandBuilder(const Card& card, const LaunchTrace& trace, const KernelCode& kernel)
        : m_card(card), m_trace(trace), m_kernel(kernel), m_l1(l1SetupOf(card, kernel.resources, trace.shape)) {
        m_demand.blocks = static_cast<double>(trace.shape.grid.volume());
        m_demand.warpsOfBlock = std::ceil(static_cast<double>(trace.shape.block.volume()) / warpLanes);
        m_demand.residentBlocks = m_l1.residentBlocks;
        m_demand.blockLengths = trace.blockLengths;
        m_demand.readSass = kernel.sass && std::ranges::any_of(kernel.sass->instructions, &sass::Instruction::ptxLine);
        const int capability = card.gpu.architecture();
        m_code = m_demand.readSass ? readMachineCode(trace, *kernel.sass)
                                   : guessMachineCode(trace, kernel.resources, capability);
        const bool copies = card.rates.l2FarLatencyCycles > 0 && m_demand.blocks > 1;
        m_demand.l1 = m_l1.cache;
        m_demand.l2 = {static_cast<double>(card.gpu.l2Bytes) / (copies ? copiesInSplitL2 : 1), l2Ways};
    }

    LaunchDemand build() {
        addGlobalTraffic();
        const double localMissChance = addLocalTraffic();
        const std::vector<SmCycles> phases = addSteps(localMissChance);

        // How long a sector is on its way, in bytes that pass meanwhile, depends on the time, and the time on that.
        WarpChain chain = followWarp(m_code, {m_card.rates, outcomesOf(0), localMissChance});
        if (m_demand.bytes.dramRead > 0 && m_demand.blocks > 1) {
            const double inFlight = m_demand.bytes.dramRead / roughCycles(chain) * m_card.rates.dramLatencyCycles;
            chain = followWarp(m_code, {m_card.rates, outcomesOf(inFlight), localMissChance});
        }
        for (std::size_t i = 0; i < phases.size(); ++i) {
            Phase phase{.busiestPipeCycles = phases[i].busiest() / m_demand.blocks};
            phase.chain.add(chain.phases[i], 1 / m_demand.blocks);
            m_demand.phases.push_back(phase);
            m_demand.sm.add(phases[i]);
        }
        for (const auto& [line, cycles] : chain.byPtxLine)
            m_demand.byPtxLine[line].chainCycles = cycles;
        return std::move(m_demand);
    }

private:
    [[nodiscard]] double roughCycles(const WarpChain& chain) const {
        double cycles = 0;
        for (const ChainCycles& phase : chain.phases)
            cycles += phase.all;
        SmCycles all;
        for (const auto& [line, usage] : m_demand.byPtxLine)
            all.add(usage.sm);
        const double sms = std::min<double>(m_card.gpu.smCount, m_demand.blocks);
        return std::max({cycles / sms / m_demand.residentBlocks, all.busiest() / sms,
                         (m_demand.bytes.dramRead + m_demand.bytes.dramWritten) * m_card.gpu.smClockMhz /
                             (m_card.rates.dramGbPerS * 1e3)});
    }

    void addGlobalTraffic() {
        MemoryBytes& bytes = m_demand.bytes;
        const auto swing = [](const ReuseHistogram& reuse, const CacheShape& cache) {
            return sectorBytes * (reuse.missesIn({cache.capacityBytes / edgeFactor, cache.ways}) -
                                  reuse.missesIn({cache.capacityBytes * edgeFactor, cache.ways}));
        };
        double firstWrites = 0;
        for (const BufferTrace& buffer : m_trace.buffers) {
            bytes.l2Read += buffer.l2Reads.total() * sectorBytes;
            bytes.l2Written += buffer.l2Writes.total() * sectorBytes;
            bytes.dramRead += buffer.l2Reads.missesIn(m_demand.l2) * sectorBytes;
            bytes.dramWritten += buffer.l2Writes.missesIn(m_demand.l2) * sectorBytes;
            firstWrites += buffer.l2Writes.first * sectorBytes;
            m_demand.bytesAtEdge.dramRead += swing(buffer.l2Reads, m_demand.l2);
            m_demand.bytesAtEdge.dramWritten += swing(buffer.l2Writes, m_demand.l2);
        }
        m_demand.bytesAtEdge.l2Read = swing(m_trace.l1Reuse, m_l1.cache);
        // What is still in L2 when the last launch ends has not been written back.
        if (const double written = bytes.dramWritten; written > 0)
            bytes.dramWritten -=
                std::min(firstWrites, m_demand.l2.capacityBytes * written / (written + bytes.dramRead) /
                                          static_cast<double>(m_trace.launches));

        double turns = 0;
        double turnsLeft = 0;
        for (const AccessTrace& access : m_trace.accesses) {
            if (access.space != Space::Global)
                continue;
            const InstructionTrace& instruction = m_trace.instructions[access.instruction];
            LaunchDemand::Line& line = m_demand.byPtxLine[instruction.ptxLine];
            const BufferTrace& buffer = m_trace.buffers[access.buffer];
            const double read = access.fetchedSectors * sectorBytes;
            const double written = access.kind == SharedPattern::Kind::Load ? 0 : access.sectors * sectorBytes;
            const auto missShare = [&](const ReuseHistogram& reuse) {
                return reuse.missesIn(m_demand.l2) / std::max(reuse.total(), 1e-9);
            };
            line.bytes = {read, written, read * missShare(buffer.l2Reads), written * missShare(buffer.l2Writes)};
            if (access.kind != SharedPattern::Kind::Atomic)
                continue;
            // ptxas sums a warp's integers first if they all go to one address.
            const bool isOneAddress =
                access.accesses + access.serialisations > 0.999 * access.usedBytes / access.sizeBytes;
            const bool isSummed =
                isOneAddress && Opcode(instruction.opcode).has("s32 u32") && !Opcode(instruction.opcode).has("inc dec");
            line.atomicTurns = access.sectors + (isSummed ? 0 : access.serialisations);
            bytes.l2Written += (line.atomicTurns - access.sectors) * sectorBytes;
            turns += access.sectors + access.serialisations;
            turnsLeft += line.atomicTurns;
        }
        m_demand.atomicTurns = turns > 0 ? m_trace.hottestAtomicSector * turnsLeft / turns : 0;
    }

    /// Local memory is written through to L2. Between two uses of a line come the rest of the resident threads' local
    /// memory, and what they bring in from global memory meanwhile.
    double addLocalTraffic() {
        std::array<double, 2> bytes{};
        for (const MachineCode::Block& block : m_code.blocks)
            for (const MachineStep& step : block.steps)
                if (step.memory && step.memory->space == Space::Local)
                    bytes[step.memory->isStore ? 1 : 0] += block.warps * step.memory->passes * lineBytes;
        m_demand.localBytes = bytes[0] + bytes[1];
        if (m_demand.localBytes == 0)
            return 0;
        const double resident =
            m_demand.residentBlocks * m_demand.warpsOfBlock * warpLanes * m_kernel.resources.stackBytes;
        const double between =
            resident * (1 + (m_demand.bytes.l2Read + m_demand.bytes.l2Written) / m_demand.localBytes);
        const CacheShape whole{m_l1.cache.capacityBytes + std::min(resident, m_l1.cache.capacityBytes),
                               m_l1.cache.ways};
        const double missChance = whole.missChance(between);
        const double beyondL2 = m_demand.l2.missChance(between * std::min<double>(m_card.gpu.smCount, m_demand.blocks));
        m_demand.bytes.l2Read += bytes[0] * missChance;
        m_demand.bytes.l2Written += bytes[1];
        m_demand.bytes.dramRead += bytes[0] * missChance * beyondL2;
        m_demand.bytes.dramWritten += bytes[1] * beyondL2;
        return missChance;
    }

    std::vector<SmCycles> addSteps(double localMissChance) {
        double warps = 0;
        double threads = 0;
        for (const InstructionTrace& instruction : m_trace.instructions) {
            warps += instruction.warps;
            threads += instruction.threads;
        }
        std::vector<SmCycles> phases(1);
        for (const MachineCode::Block& block : m_code.blocks) {
            for (const MachineStep& step : block.steps) {
                SmCycles cycles = cyclesOf(step, m_card.rates, block.warps);
                LaunchDemand::Line& line = m_demand.byPtxLine[step.ptxLine];
                if (const auto& memory = step.memory; memory && memory->space == Space::Local)
                    (memory->isStore ? line.bytes.l2Written : line.bytes.l2Read) +=
                        block.warps * memory->passes * lineBytes * (memory->isStore ? 1 : localMissChance);
                // The line's bytes go to the first of its steps.
                if (step.memory)
                    cycles.parts[SmCycles::L2Port] = std::max(line.bytes.l2Read, line.bytes.l2Written) / l2PortBytes -
                                                     line.sm.parts[SmCycles::L2Port];
                line.sm.add(cycles);
                phases.back().add(cycles);
                m_demand.instructions += step.cost.issued() * block.warps;
                m_demand.energyUnits += energyOf(step, threads / std::max(warps, 1e-9)) * block.warps;
                if (step.isBarrier)
                    phases.emplace_back();
            }
        }
        return phases;
    }

    /// A read that follows another closely shares its fate.
    std::vector<L2Outcome> outcomesOf(double bytesInFlight) {
        const bool hasFarPart = m_card.rates.l2FarLatencyCycles > 0 && m_demand.blocks == 1;
        std::vector<L2Outcome> outcomes;
        m_demand.l2PendingSectors = 0;
        for (const BufferTrace& buffer : m_trace.buffers) {
            const ReuseHistogram& reads = buffer.l2Reads;
            const double leaders = reads.first + reads.beyond(bytesInFlight);
            const double misses = reads.missesIn(m_demand.l2);
            const double dram = leaders > 0 ? std::min(1.0, misses / leaders) : 0;
            const double nearMisses = hasFarPart ? reads.missesIn({m_demand.l2.capacityBytes / 2, l2Ways}) : misses;
            outcomes.push_back({leaders > 0 ? (nearMisses - misses) / leaders : 0, dram});
            m_demand.l2PendingSectors += dram * (reads.total() - leaders);
        }
        return outcomes;
    }

    const Card& m_card;
    const LaunchTrace& m_trace;
    const KernelCode& m_kernel;
    L1Setup m_l1;
    MachineCode m_code;
    LaunchDemand m_demand;
};

} // namespace

void SmCycles::add(const SmCycles& other) {
    std::ranges::transform(parts, other.parts, parts.begin(), std::plus{});
}

std::array<std::pair<Bound, double>, 12> SmCycles::pipes() const {
    constexpr std::array pathBounds{Bound::L1Bandwidth, Bound::BankConflicts, Bound::Atomics, Bound::Spills};
    const auto path = std::span(parts).subspan(Accesses, pathBounds.size());
    // Of pipes that tie, the first is named.
    return {{{Bound::Fp64, parts[Fp64]},
             {Bound::Integer, parts[IntegerMultiply]},
             {Bound::Fp32, parts[Fp32]},
             {Bound::Fp16, parts[Fp16]},
             {Bound::Integer, parts[Integer]},
             {parts[Conversion] > parts[Special] ? Bound::Conversions : Bound::SpecialFunctions,
              parts[Special] + parts[Conversion]},
             {Bound::Tensor, parts[Tensor]},
             {pathBounds[std::ranges::max_element(path) - path.begin()], std::reduce(path.begin(), path.end())},
             {Bound::L1Bandwidth, parts[Constant]},
             {Bound::L2Bandwidth, parts[L2Port]},
             {Bound::Issue, parts[Issue]},
             {Bound::Issue, parts[RegisterReads]}}};
}

double SmCycles::busiest() const {
    return std::ranges::max(pipes(), {}, &std::pair<Bound, double>::second).second;
}

LaunchDemand demandOf(const Card& card, const LaunchTrace& trace, const KernelCode& kernel) {
    return DemandBuilder(card, trace, kernel).build();
}

} // namespace leeway
