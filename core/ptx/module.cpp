#include "core/ptx/module.h"

#include <algorithm>

namespace leeway::ptx {

bool Instruction::is(std::initializer_list<std::string_view> mnemonics) const {
    return std::ranges::count(mnemonics, mnemonic()) > 0;
}

std::vector<std::string_view> Instruction::modifiers() const {
    std::vector<std::string_view> result;
    for (std::size_t dot = opcode.find('.'); dot != std::string::npos;) {
        const std::size_t next = opcode.find('.', dot + 1);
        result.push_back(std::string_view(opcode).substr(dot + 1, next - dot - 1));
        dot = next;
    }
    return result;
}

bool Instruction::has(std::string_view modifier) const {
    return std::ranges::count(modifiers(), modifier) > 0;
}

std::vector<Type> Instruction::types() const {
    std::vector<Type> named;
    for (const std::string_view modifier : modifiers())
        if (const auto type = typeNamed(modifier))
            named.push_back(*type);
    return named;
}

bool Instruction::addressesBy(std::uint32_t reg) const {
    return std::ranges::any_of(operands, [&](const Operand& operand) {
        return operand.kind == Operand::Kind::Address && !operand.elements.empty() &&
               operand.elements[0].kind == Operand::Kind::Register && operand.elements[0].index == reg;
    });
}

const Function* Module::findKernel(std::string_view name) const {
    const auto found = std::ranges::find(functions, name, &Function::name);
    return found != functions.end() && found->isKernel && found->isDefined ? &*found : nullptr;
}

std::vector<Location> Module::sourceOf(const Instruction& instruction, std::span<const std::string> sourceFiles) const {
    std::vector<Location> chain;
    for (auto at = instruction.origin; at; at = origins[*at].inlinedAt) {
        const Origin& origin = origins[*at];
        const auto file = files.find(origin.file);
        if (origin.line > 0 && file != files.end() && std::ranges::count(sourceFiles, file->second) > 0)
            chain.push_back({file->second, origin.line, origin.column});
    }
    return chain;
}

} // namespace leeway::ptx
