#include "core/model/code/block_counts.h"
#include "core/model/code/machine_code.h"

#include <algorithm>

namespace leeway {

namespace {

using Space = AccessTrace::Space;

// Estimates of the latencies of instructions that use a scoreboard.
constexpr double specialCycles = 18;
constexpr double fp64Cycles = 48;
constexpr double otherCycles = 25;
/// The next instructions are fetched only when the branch is taken.
constexpr double takenBranchCycles = 8;

InstructionCost pipeOf(const Opcode& opcode) {
    if (opcode.is("FFMA FMUL FADD FFMA32I FMUL32I FADD32I FSWZADD"))
        return {.fp32 = 1};
    if (opcode.is("IMAD IMUL IDP"))
        return {.integerMultiply = 1};
    if (opcode.is("HFMA2 HMUL2 HADD2 HSET2 HSETP2"))
        return {.fp16 = 1};
    if (opcode.is("DFMA DMUL DADD DSETP DMNMX"))
        return {.fp64 = 1};
    if (opcode.matrixVolume() > 0)
        return productCostOf(opcode);
    if (opcode.is("MUFU FCHK POPC FLO BREV"))
        return {.special = 1};
    if (opcode.is("F2F F2I I2F FRND"))
        return opcode.has("F64 S64 U64") ? InstructionCost{.conversion64 = 1} : InstructionCost{.conversion = 1};
    if (opcode.is(
            "LD ST LDG STG LDS STS LDL STL LDSM STSM MOVM LDGSTS ATOM ATOMG ATOMS RED REDG SHFL TEX TLD TLD4 TXD"))
        return {.loadStore = 1};
    if (opcode.is("IADD3 IADD VIADD LOP3 SHF LEA ISETP FSETP FSET SEL FSEL MOV PRMT IMNMX VIMNMX VIMNMX3 VIADDMNMX "
                  "FMNMX HMNMX2 IABS PLOP3 F2FP I2FP F2IP I2IP I2I SGXT BMSK P2R R2P VABSDIFF VABSDIFF4 CS2R"))
        return {.integer = 1};
    return {.other = 1};
}

std::optional<Space> spaceOf(const Opcode& opcode) {
    if (opcode.is("LDG STG LDGSTS ATOMG RED REDG TEX TLD TLD4 TXD LD ST ATOM"))
        return Space::Global;
    if (opcode.is("LDS STS LDSM STSM ATOMS SHFL MOVM"))
        return Space::Shared;
    if (opcode.is("LDL STL"))
        return Space::Local;
    return opcode.is("LDC") ? std::optional(Space::Constant) : std::nullopt;
}

/// The register file's reads for an instruction, less those that the one before has kept for it.
double registerReadsOf(const sass::Instruction& instruction, const sass::Instruction* before) {
    std::vector<int> read;
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
        const sass::Operand& operand = instruction.operands[i];
        const bool isKept = before && i < before->operands.size() && before->operands[i].isKept &&
                            before->operands[i].reg == operand.reg;
        if (operand.reg && (i > 0 || operand.isAddress) && !isKept && std::ranges::count(read, *operand.reg) == 0)
            read.push_back(*operand.reg);
    }
    return static_cast<double>(read.size());
}

class Reader {
public:
    Reader(const LaunchTrace& trace, const sass::Function& function)
        : m_trace(trace), m_code(function.instructions), m_cfg(function.cfg), m_counts(countBlocks(trace, function)) {
        for (std::size_t block = 0; block < m_counts.size(); ++block)
            for (int i = m_cfg.blocks[block].begin; i < m_cfg.blocks[block].end; ++i)
                if (const auto space = spaceOf(Opcode(m_code[i].opcode)))
                    m_runs[{m_code[i].ptxLine, *space}] += m_counts[block].warps;
                else if (Opcode(m_code[i].opcode).is("BAR"))
                    m_barrierRuns[m_code[i].ptxLine] += m_counts[block].warps;
    }

    MachineCode read() {
        MachineCode code;
        for (std::size_t index = 0; index < m_counts.size(); ++index)
            code.blocks.push_back(readBlock(index));
        for (const ptx::Cfg::Loop& loop : m_cfg.loops) {
            MachineCode::Block& header = code.blocks[loop.header];
            header.loopEnd = std::max(std::ranges::max(loop.latches), loop.header);
            if (const auto before = m_cfg.blocks[loop.header].dominator; before && header.warps > 0)
                header.firstTrips = std::min(1.0, m_counts[*before].warps / header.warps);
        }
        return code;
    }

private:
    MachineCode::Block readBlock(std::size_t index) {
        const ptx::Cfg::Block& block = m_cfg.blocks[index];
        const BlockCount& around = m_counts[block.loop ? m_cfg.loops[*block.loop].header : 0];
        MachineCode::Block read{.warps = m_counts[index].warps, .longestWarp = m_counts[index].longestWarp};
        if (read.warps == 0)
            return read;
        read.chance = std::min(1.0, read.longestWarp / std::max(around.longestWarp, 1e-9));
        double turns = 1;
        for (int i = block.begin; i < block.end; ++i) {
            MachineStep& step = read.steps.emplace_back(stepOf(m_code[i], i > block.begin ? &m_code[i - 1] : nullptr));
            // An atomic that shared memory lacks is a loop, which goes round until every lane has had its turn.
            if (const AccessTrace* access = accessAt(step.ptxLine, Space::Shared);
                access && Opcode(m_code[i].opcode).has("CAST")) {
                turns = 1 + access->serialisations / access->accesses;
                step.memory->atomicPasses = step.memory->passes;
            }
        }
        const sass::Instruction& last = m_code[block.end - 1];
        if (!last.targets.empty()) {
            const bool goesOn = !last.guard.empty() && last.targets.front() >= block.end && index + 1 < m_counts.size();
            read.steps.back().stallCycles +=
                takenBranchCycles * (goesOn ? std::max(0.0, 1 - m_counts[index + 1].warps / read.warps) : 1);
        }
        read.warps *= turns;
        read.longestWarp *= turns;
        return read;
    }

    [[nodiscard]] MachineStep stepOf(const sass::Instruction& instruction, const sass::Instruction* before) const {
        const Opcode opcode(instruction.opcode);
        const sass::Schedule& schedule = instruction.schedule;
        const InstructionCost cost = pipeOf(opcode);
        return {.cost = cost,
                .ptxLine = instruction.ptxLine,
                .registerReads = registerReadsOf(instruction, before),
                .stallCycles = static_cast<double>(std::max(schedule.stallCycles, 1)),
                .resultCycles = cost.special + cost.conversion > 0  ? specialCycles
                                : cost.fp64 + cost.conversion64 > 0 ? fp64Cycles
                                                                    : otherCycles,
                .writeScoreboard = schedule.writeScoreboard,
                .readScoreboard = schedule.readScoreboard,
                .waitMask = schedule.waitMask,
                .isBarrier = opcode.is("BAR"),
                .memory = memoryOf(instruction),
                .barrierChance = opcode.is("BAR") ? barrierChanceOf(instruction) : 1};
    }

    [[nodiscard]] double barrierChanceOf(const sass::Instruction& barrier) const {
        const InstructionTrace* source = instructionAt(m_trace, barrier.ptxLine);
        return source && !barrier.guard.empty() ? std::min(1.0, source->warps / m_barrierRuns.at(barrier.ptxLine)) : 1;
    }

    [[nodiscard]] const AccessTrace* accessAt(int ptxLine, std::optional<Space> space) const {
        const InstructionTrace* source = instructionAt(m_trace, ptxLine);
        if (!source)
            return nullptr;
        const auto index = static_cast<std::uint32_t>(source - m_trace.instructions.data());
        for (const AccessTrace& access :
             std::ranges::equal_range(m_trace.accesses, index, {}, &AccessTrace::instruction))
            if (access.space == space.value_or(access.space))
                return &access;
        return nullptr;
    }

    [[nodiscard]] std::optional<StepMemory> memoryOf(const sass::Instruction& instruction) const {
        const Opcode opcode(instruction.opcode);
        const std::optional<Space> space = spaceOf(opcode);
        if (!space)
            return {};
        if (opcode.is("MOVM"))
            return StepMemory{.space = *space};
        const AccessTrace* access = accessAt(instruction.ptxLine, opcode.is("LD ST ATOM") ? std::nullopt : space);
        const InstructionTrace* source = instructionAt(m_trace, instruction.ptxLine);
        const double words = opcode.has("128") ? 4 : opcode.has("64") ? 2 : 1;
        StepMemory memory{.space = *space, .isStore = opcode.is("ST STG STS STL STSM")};
        if (access) {
            const bool isStore = memory.isStore;
            memory = meanOf(*access);
            memory.isStore = isStore;
            // ptxas joins neighbouring accesses. The wide one has the banks that each of them had, but no conflict in
            // the passes that its width needs. Even for one address it takes a pass for each 8 bytes.
            if (words * 4 > access->sizeBytes && words > 1) {
                memory.passes = std::max(memory.passes, words / 2);
                memory.bankConflicts = std::max(0.0, memory.passes - words);
            }
            // An increment counts the lanes at each address at once.
            if (opcode.has("POPC") || opcode.is("LDS"))
                memory.atomicPasses = opcode.is("LDS") ? 0 : memory.passes;
        } else if (*space != Space::Constant && !opcode.is("SHFL")) {
            memory.passes = words;
            memory.isSpill = *space != Space::Global && !(source && Opcode(source->opcode).has("shared local"));
        }
        if (!instruction.guard.empty() && source && !memory.isSpill) {
            const double runs = m_runs.at({instruction.ptxLine, *space});
            memory.chance = std::min(1.0, (access ? access->accesses : source->warps) / runs);
            for (double* figure : {&memory.passes, &memory.bankConflicts, &memory.atomicPasses})
                *figure *= memory.chance;
        }
        return memory;
    }

    const LaunchTrace& m_trace;
    const std::vector<sass::Instruction>& m_code;
    const ptx::Cfg& m_cfg;
    std::vector<BlockCount> m_counts;
    std::map<std::pair<int, Space>, double> m_runs; ///< Of the accesses that a PTX line has become.
    std::map<int, double> m_barrierRuns;
};

} // namespace

MachineCode readMachineCode(const LaunchTrace& trace, const sass::Function& function) {
    return Reader(trace, function).read();
}

} // namespace leeway
