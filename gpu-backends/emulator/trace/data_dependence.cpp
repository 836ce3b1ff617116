#include "gpu-backends/emulator/trace/data_dependence.h"

#include <algorithm>
#include <utility>

namespace leeway::emulator {
namespace {

void forEachRegister(const ptx::Operand& operand, const auto& visit) {
    if (operand.kind == ptx::Operand::Kind::Register)
        visit(operand.index);
    for (const ptx::Operand& element : operand.elements)
        forEachRegister(element, visit);
}

bool readsMemory(const ptx::Instruction& instruction, const ptx::Module& module, const ptx::Function& function) {
    if (instruction.mnemonic() == "call")
        return true;
    const auto address = std::ranges::find(instruction.operands, ptx::Operand::Kind::Address, &ptx::Operand::kind);
    if (address == instruction.operands.end() || address == instruction.operands.begin())
        return false;
    const auto isOwnParameter = [&](const ptx::Operand& base) {
        return base.kind == ptx::Operand::Kind::Variable && module.variables[base.index].space == ptx::Space::Param &&
               std::ranges::count(function.parameters, base.index, &ptx::Operand::index) != 0;
    };
    return !function.isKernel || address->elements.empty() || !isOwnParameter(address->elements.front());
}

/// Follows values from loads through the registers, in any order of the instructions.
bool steersByData(const ptx::Function& function, const ptx::Module& module) {
    std::vector<std::vector<std::uint32_t>> flowsTo(function.registers.size());
    std::vector<bool> decides(function.registers.size());
    std::vector<std::uint32_t> reached;
    for (const ptx::Instruction& instruction : function.instructions) {
        const auto markDeciding = [&](std::uint32_t index) { decides[index] = true; };
        if (instruction.guard)
            forEachRegister(*instruction.guard, markDeciding);
        for (const ptx::Operand& operand : instruction.operands)
            if (operand.kind == ptx::Operand::Kind::Address || instruction.mnemonic() == "brx" ||
                instruction.mnemonic() == "call")
                forEachRegister(operand, markDeciding);
        if (instruction.operands.empty() || instruction.operands.front().kind == ptx::Operand::Kind::Address)
            continue;
        forEachRegister(instruction.operands.front(), [&](std::uint32_t result) {
            if (readsMemory(instruction, module, function))
                reached.push_back(result);
            for (const ptx::Operand& source : std::span(instruction.operands).subspan(1))
                forEachRegister(source, [&](std::uint32_t index) { flowsTo[index].push_back(result); });
        });
    }
    while (!reached.empty()) {
        const std::uint32_t index = reached.back();
        reached.pop_back();
        if (decides[index])
            return true;
        std::ranges::copy(std::exchange(flowsTo[index], {}), std::back_inserter(reached));
    }
    return false;
}

} // namespace

bool dependsOnData(const ptx::Module& module) {
    return std::ranges::any_of(module.functions,
                               [&](const ptx::Function& function) { return steersByData(function, module); });
}

} // namespace leeway::emulator
