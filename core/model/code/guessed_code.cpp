#include "core/model/code/machine_code.h"

#include <algorithm>

namespace leeway {

namespace {

using Space = AccessTrace::Space;

/// A lone warp issues every 4 cycles along a chain, and code typically offers two chains.
constexpr double cyclesPerInstruction = 2;
constexpr double cyclesPerSlowInstruction = 10;
constexpr double readsPerInstruction = 2;
/// An atomic reads its banks and then writes them.
constexpr double passesPerAtomicTurn = 2;
constexpr int globalScoreboard = 0;
constexpr int nearScoreboard = 1;

/// The compiler leaves `a * b - c` as two PTX instructions with no rounding modifier, and ptxas makes them one.
/// Subtractions that come straight after multiplications are taken to be such pairs.
class FusionFinder {
public:
    /// Takes each instruction in order, and says whether it joins an earlier one.
    bool fuses(const Opcode& opcode) {
        const bool isPlainFloat = opcode.has("f32 f64") && !opcode.has("rn rz rm rp");
        const bool fused = isPlainFloat && opcode.is("sub") && m_products > 0;
        if (fused)
            --m_products;
        else
            m_products = isPlainFloat && opcode.is("mul") ? m_products + 1 : 0;
        return fused;
    }

private:
    int m_products = 0;
};

/// ptxas starts the loads of straight code together, as far as there are registers to take them. So each group of
/// loads is waited for after its last.
class Guesser {
public:
    Guesser(const KernelResources& resources, int capability)
        // About half of a thread's registers hold addresses, indices and sums.
        : m_registers(std::max(resources.registers / 2.0, 4.0)), m_capability(capability) {}

    void add(const InstructionTrace& instruction, std::span<const AccessTrace> accesses) {
        const Opcode opcode(instruction.opcode);
        if (opcode.is("bra brx call ret exit bar barrier membar fence"))
            awaitLoads();
        if (instruction.warps == 0)
            return;
        MachineStep step{.cost = m_fusion.fuses(opcode) ? InstructionCost{} : costOf(opcode, m_capability),
                         .ptxLine = instruction.ptxLine,
                         .isBarrier = opcode.is("bar barrier") && !opcode.has("warp")};
        step.registerReads = readsPerInstruction * (step.cost.issued() - step.cost.other);
        step.stallCycles =
            step.cost.issued() * cyclesPerInstruction +
            (step.cost.special + step.cost.conversion + step.cost.conversion64) * cyclesPerSlowInstruction;
        if (opcode.is("shfl movmatrix"))
            step.memory.emplace();
        // A constant at an address that is the same for all lanes mostly becomes an operand.
        if (!accesses.empty() && !opcode.has("param") &&
            (accesses.front().space != Space::Constant || accesses.front().passes > accesses.front().accesses)) {
            step.memory = meanOf(accesses.front());
            step.memory->passes *= accesses.front().accesses / instruction.warps;
        }
        if (step.memory && !step.memory->isStore && !opcode.is("red")) {
            // Only a load of read-only data can pass a store that might be to the same place.
            if (m_hasStored && step.memory->space == Space::Global && !opcode.has("nc"))
                awaitLoads();
            load(step, accesses.empty() ? 1 : std::max(accesses.front().sizeBytes / 4.0, 1.0));
        }
        if (step.memory && step.memory->space == Space::Global)
            m_hasStored = !opcode.is("ld ldu") && !opcode.has("load");
        append(step, instruction.warps, instruction.longestWarp);
    }

    /// ptxas gives the size of the spill code, but not its place. Registers run out where the work is, so a reload is
    /// taken to run as often as the typical executed instruction. Many spilled values are stored once, before a loop,
    /// so a store is taken to run as often as the typical instruction of the text.
    void addSpills(const LaunchTrace& trace, const KernelResources& resources) {
        double executed = 0;
        double squares = 0;
        double longest = 0;
        for (const InstructionTrace& instruction : trace.instructions) {
            executed += instruction.warps;
            squares += instruction.warps * instruction.warps;
            longest += instruction.longestWarp;
        }
        if (executed == 0)
            return;
        const int line = std::ranges::max_element(trace.instructions, {}, &InstructionTrace::warps)->ptxLine;
        for (const bool isStore : {false, true}) {
            const double warps =
                isStore ? executed / static_cast<double>(trace.instructions.size()) : squares / executed;
            for (int bytes = isStore ? resources.spillStoreBytes : resources.spillLoadBytes; bytes > 0; bytes -= 4) {
                MachineStep step{.cost = {.loadStore = 1},
                                 .ptxLine = line,
                                 .stallCycles = cyclesPerInstruction,
                                 .memory = StepMemory{Space::Local, isStore, true}};
                if (!isStore)
                    load(step, 1);
                append(step, warps, warps * longest / executed);
            }
            awaitLoads();
        }
    }

    MachineCode finish() {
        awaitLoads();
        return std::move(m_code);
    }

private:
    void load(MachineStep& step, double registers) {
        const int scoreboard = step.memory->space == Space::Global ? globalScoreboard : nearScoreboard;
        if (m_inFlight[scoreboard] + registers > m_registers)
            awaitLoads();
        m_inFlight[scoreboard] += registers;
        step.writeScoreboard = scoreboard;
    }

    void append(const MachineStep& step, double warps, double longestWarp) {
        if (m_code.blocks.empty() || m_code.blocks.back().warps != warps)
            m_code.blocks.push_back({.warps = warps, .longestWarp = longestWarp});
        m_code.blocks.back().steps.push_back(step);
        if (step.writeScoreboard)
            m_lastLoad = {m_code.blocks.size() - 1, m_code.blocks.back().steps.size()};
    }

    void awaitLoads() {
        if (m_inFlight == std::array<double, 2>{})
            return;
        std::vector<MachineStep>& steps = m_code.blocks[m_lastLoad.first].steps;
        steps.insert(steps.begin() + static_cast<std::ptrdiff_t>(m_lastLoad.second),
                     {.ptxLine = steps[m_lastLoad.second - 1].ptxLine, .waitMask = 3});
        m_inFlight = {};
    }

    double m_registers;
    int m_capability;
    MachineCode m_code;
    FusionFinder m_fusion;
    std::array<double, 2> m_inFlight{};
    std::pair<std::size_t, std::size_t> m_lastLoad; ///< The block, and the place after it.
    bool m_hasStored = false;
};

} // namespace

StepMemory meanOf(const AccessTrace& access) {
    const bool isSharedAtomic = access.space == Space::Shared && access.kind == SharedPattern::Kind::Atomic;
    const double turns = access.passes + access.serialisations;
    return {.space = access.space,
            .isStore = access.kind == SharedPattern::Kind::Store,
            .buffer = access.buffer,
            .passes = access.passes / access.accesses,
            .bankConflicts = access.bankConflicts / access.accesses,
            .atomicPasses = isSharedAtomic ? (passesPerAtomicTurn * turns - access.passes) / access.accesses : 0,
            .slowChance = access.slowAccesses / access.accesses,
            .fetchedLines = access.slowAccesses > 0 ? access.fetchedSectors / 4 / access.slowAccesses : 0};
}

MachineCode guessMachineCode(const LaunchTrace& trace, const KernelResources& resources, int capability) {
    Guesser guesser(resources, capability);
    for (std::uint32_t index = 0; const InstructionTrace& instruction : trace.instructions) {
        const auto accesses = std::ranges::equal_range(trace.accesses, index++, {}, &AccessTrace::instruction);
        guesser.add(instruction, {accesses.begin(), accesses.end()});
    }
    guesser.addSpills(trace, resources);
    return guesser.finish();
}

} // namespace leeway
