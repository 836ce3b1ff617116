#include "core/ptx/analysis.h"

#include "core/ptx/graph_analysis.h"
#include "core/ptx/liveness.h"
#include "core/ptx/parser.h"

#include <algorithm>

namespace leeway {
namespace {

using RegisterKind = KernelAnalysis::Register::Kind;

/// The type that an instruction says its result has, or else its sources. Conversions name the two in that order.
std::optional<ptx::Type> statedType(const ptx::Instruction& instruction, bool ofResult) {
    std::optional<ptx::Type> stated;
    for (const std::string_view modifier : instruction.modifiers())
        if (const auto type = ptx::typeNamed(modifier); type && !(stated && ofResult))
            stated = type;
    return stated;
}

/// Newer compilers, and all of them for halves, keep floats in untyped registers, so the uses have to tell.
RegisterKind kindOf(ptx::Type declared, const KernelAnalysis::Register& uses, const ptx::Function& function) {
    if (declared == ptx::Type::Pred)
        return RegisterKind::Predicate;
    const auto isFloatAt = [&](bool ofResult) {
        return [&function, ofResult](int index) {
            const ptx::Instruction& instruction = function.instructions[index];
            const auto type = statedType(instruction, ofResult);
            const bool mayBeAddress = !ofResult && std::ranges::count(instruction.operands, ptx::Operand::Kind::Address,
                                                                      &ptx::Operand::kind) > 0;
            return type && ptx::isFloat(*type) && !mayBeAddress;
        };
    };
    const bool isFloat = ptx::isFloat(declared) || std::ranges::any_of(uses.writes, isFloatAt(true)) ||
                         std::ranges::any_of(uses.reads, isFloatAt(false));
    return isFloat ? RegisterKind::Float : RegisterKind::Integer;
}

std::vector<KernelAnalysis::Register> describeRegisters(const ptx::Function& function, const ptx::Liveness& liveness) {
    std::vector<KernelAnalysis::Register> registers(function.registers.size());
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        const ptx::RegisterUse use = ptx::registersUsed(function.instructions[i]);
        for (const std::uint32_t index : use.reads)
            registers[index].reads.push_back(i);
        for (const std::uint32_t index : use.writes)
            registers[index].writes.push_back(i);
    }
    for (std::size_t i = 0; i < registers.size(); ++i) {
        registers[i].name = function.registers[i].name;
        registers[i].bits = ptx::bitsOf(function.registers[i].type);
        registers[i].kind = kindOf(function.registers[i].type, registers[i], function);
        for (const auto& range : liveness.ranges[i])
            registers[i].live.push_back({range.begin, range.end});
    }
    std::erase_if(registers, [](const auto& entry) { return entry.live.empty(); });
    std::ranges::sort(registers, {}, [](const auto& entry) {
        return std::pair(entry.writes.empty() ? -1 : entry.writes[0], std::string_view(entry.name));
    });
    return registers;
}

/// The branch back to the top carries the line of the loop statement.
Location sourceOfLoop(const ptx::Cfg::Loop& loop, const ptx::Cfg& cfg, const KernelAnalysis& analysis) {
    const ptx::Cfg::Block& latch = cfg.blocks[loop.latches.back()];
    const ptx::Cfg::Block& header = cfg.blocks[loop.header];
    for (const ptx::Cfg::Block* block : {&latch, &header})
        for (int i = block->end - 1; i >= block->begin; --i)
            if (!analysis.instructions[i].source.empty())
                return analysis.instructions[i].source.front();
    return {};
}

KernelAnalysis analyse(const ptx::Module& module, const ptx::Function& function, const JobCode& code) {
    const ptx::Cfg cfg = ptx::buildCfg(function);
    const ptx::Liveness liveness = ptx::computeLiveness(function, cfg);
    KernelAnalysis analysis{.registers = describeRegisters(function, liveness)};
    for (std::size_t i = 0; i < function.instructions.size(); ++i) {
        const ptx::Instruction& instruction = function.instructions[i];
        analysis.instructions.push_back(
            {instruction.line, instruction.text, module.sourceOf(instruction, code.sourceFiles), liveness.pressure[i]});
    }
    ptx::describeGraph(cfg, analysis);
    return analysis;
}

} // namespace

void ptx::describeGraph(const Cfg& cfg, KernelAnalysis& analysis) {
    for (const Cfg::Block& block : cfg.blocks)
        analysis.blocks.push_back({block.label, block.begin, block.end, block.successors, block.loop});
    for (const Cfg::Loop& loop : cfg.loops)
        analysis.loops.push_back({loop.header, loop.blocks, loop.depth, sourceOfLoop(loop, cfg, analysis)});
}

Result<std::vector<KernelAnalysis>> analyseKernels(const JobCode& code, std::span<const std::string> kernels) {
    const ptx::Module module = LEEWAY_TRY(ptx::parse(code.ptx.text(), code.ptxName));
    std::vector<KernelAnalysis> analyses;
    for (const std::string& name : kernels) {
        const auto lowered = code.loweredNames.find(name);
        const ptx::Function* function =
            lowered == code.loweredNames.end() ? nullptr : module.findKernel(lowered->second);
        if (!function)
            return badInput({code.ptxName}, "there is no kernel '" + name + "' in the PTX");
        analyses.push_back(analyse(module, *function, code));
        analyses.back().name = name;
    }
    return analyses;
}

} // namespace leeway
