#include "core/ptx/liveness.h"

#include <algorithm>
#include <utility>

namespace leeway::ptx {
namespace {

/// The destination comes first, unless the instruction has none.
bool writesFirstOperand(const Instruction& instruction) {
    if (instruction.operands.empty() || instruction.operands[0].kind == Operand::Kind::Address)
        return false;
    const std::string_view mnemonic = instruction.mnemonic();
    if (mnemonic == "bar" || mnemonic == "barrier")
        return instruction.has("red");
    if (mnemonic == "call")
        return instruction.operands[0].kind == Operand::Kind::List;
    return mnemonic != "brx" && mnemonic != "nanosleep" && mnemonic != "stackrestore";
}

void collect(const Operand& operand, std::vector<std::uint32_t>& registers) {
    if (operand.kind == Operand::Kind::Register && std::ranges::count(registers, operand.index) == 0)
        registers.push_back(operand.index);
    for (const Operand& element : operand.elements)
        collect(element, registers);
}

/// Walks back from each read of one register until it meets a write, so the work grows with the ranges' length.
class RangeFinder {
public:
    RangeFinder(const Function& function, const Cfg& cfg)
        : m_function(function), m_cfg(cfg), m_liveBefore(function.instructions.size(), none), m_liveAfter(m_liveBefore),
          m_overwrites(m_liveBefore) {}

    void add(std::uint32_t index, const std::vector<int>& reads, const std::vector<int>& writes, Liveness& result) {
        const Type type = m_function.registers[index].type;
        const int weight = type == Type::Pred ? 0 : (bitsOf(type) + 31) / 32;
        for (const int write : writes)
            if (!m_function.instructions[write].guard)
                m_overwrites[write] = index;

        std::vector<int> covered = writes;
        std::vector<int> pending = reads;
        const auto markAfter = [&](int instruction) {
            if (std::exchange(m_liveAfter[instruction], index) == index)
                return;
            result.pressure[instruction] += weight;
            if (m_overwrites[instruction] != index)
                pending.push_back(instruction);
        };
        while (!pending.empty()) {
            const int instruction = pending.back();
            pending.pop_back();
            if (std::exchange(m_liveBefore[instruction], index) == index)
                continue;
            covered.push_back(instruction);
            const Cfg::Block& block = m_cfg.blocks[m_cfg.blockAt(instruction)];
            if (instruction > block.begin)
                markAfter(instruction - 1);
            else
                for (const int from : block.predecessors)
                    markAfter(m_cfg.blocks[from].end - 1);
        }
        if (!covered.empty() && m_liveBefore[0] == index)
            result.liveAtEntry.push_back(index);
        result.ranges.push_back(join(std::move(covered)));
    }

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    static std::vector<Liveness::Range> join(std::vector<int> instructions) {
        std::ranges::sort(instructions);
        std::vector<Liveness::Range> ranges;
        for (const int instruction : instructions) {
            if (ranges.empty() || ranges.back().end + 1 < instruction)
                ranges.push_back({instruction, instruction});
            ranges.back().end = instruction;
        }
        return ranges;
    }

    const Function& m_function;
    const Cfg& m_cfg;
    // For each instruction, the latest register that each was true of.
    std::vector<std::uint32_t> m_liveBefore;
    std::vector<std::uint32_t> m_liveAfter;
    std::vector<std::uint32_t> m_overwrites;
};

} // namespace

RegisterUse registersUsed(const Instruction& instruction) {
    RegisterUse use;
    if (instruction.guard)
        collect(*instruction.guard, use.reads);
    const bool hasDestination = writesFirstOperand(instruction);
    for (std::size_t i = 0; i < instruction.operands.size(); ++i)
        collect(instruction.operands[i], i == 0 && hasDestination ? use.writes : use.reads);
    return use;
}

Liveness computeLiveness(const Function& function, const Cfg& cfg) {
    std::vector<std::vector<int>> reads(function.registers.size());
    std::vector<std::vector<int>> writes(function.registers.size());
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        const RegisterUse use = registersUsed(function.instructions[i]);
        for (const std::uint32_t index : use.reads)
            reads[index].push_back(i);
        for (const std::uint32_t index : use.writes)
            writes[index].push_back(i);
    }
    Liveness result{.pressure = std::vector<int>(function.instructions.size())};
    RangeFinder finder(function, cfg);
    for (std::uint32_t index = 0; index < function.registers.size(); ++index)
        finder.add(index, reads[index], writes[index], result);
    return result;
}

} // namespace leeway::ptx
