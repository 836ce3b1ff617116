#include "gpu-backends/emulator/faults/probed_kernel.h"

#include "core/ptx/liveness.h"
#include "gpu-backends/emulator/decode/decoder.h"
#include "gpu-backends/emulator/decode/layout.h"
#include "gpu-backends/emulator/faults/watcher.h"

namespace leeway::emulator::faults {
namespace {

bool isLoad(const ptx::Instruction& instruction) {
    return instruction.is({"ld", "ldu", "ldmatrix", "tex", "tld4"}) || instruction.has("load");
}

bool computesFloat(const ptx::Instruction& instruction) {
    if (isLoad(instruction) || instruction.is({"mov", "selp", "slct", "set", "setp", "testp", "atom"}))
        return false;
    const std::vector<ptx::Type> types = instruction.types();
    return !types.empty() && ptx::isFloat(types.front());
}

bool isOfGroup(const ptx::Instruction& instruction, FaultGroup group) {
    if (group == FaultGroup::Load)
        return isLoad(instruction) && !instruction.has("param");
    return group == FaultGroup::All || computesFloat(instruction);
}

/// `printf` follows its strings, and a copy that is given a length may read a part of its source.
bool readsUnseen(const ptx::Instruction& instruction, const ptx::Module& module) {
    if (instruction.mnemonic() == "cp")
        return instruction.operands.size() > 3;
    return instruction.mnemonic() == "call" && std::ranges::any_of(instruction.operands, [&](const ptx::Operand& one) {
               return one.kind == ptx::Operand::Kind::Function && !module.functions[one.index].isDefined;
           });
}

InstructionId idOf(const ptx::Instruction& instruction, const ptx::Module& module) {
    InstructionId id;
    for (const ptx::Function& function : module.functions) {
        const ptx::Instruction* first = function.instructions.data();
        if (std::less_equal()(first, &instruction) && std::less()(&instruction, first + function.instructions.size()))
            return {id.function, static_cast<std::uint32_t>(&instruction - first)};
        ++id.function;
    }
    return id;
}

void runProbe(const Op& op, std::byte* registers, Machine& machine) {
    static_cast<Watcher*>(machine.observer)->passProbe(op.immediate, registers, machine.active);
}

std::vector<Probe::Target> targetsOf(const ptx::Instruction& instruction, const FunctionLayout& layout) {
    std::vector<Probe::Target> targets;
    for (const std::uint32_t reg : ptx::registersUsed(instruction).writes) {
        const ptx::Type type = layout.function->registers[reg].type;
        const auto bits = static_cast<std::uint32_t>(type == ptx::Type::Pred ? 1 : std::min(ptx::bitsOf(type), 64));
        targets.push_back({layout.registers[reg], reg, 0, bits});
        if (const auto upper = layout.upperHalves.find(reg); upper != layout.upperHalves.end())
            targets.push_back({upper->second, reg, bits, bits});
    }
    return targets;
}

Program withoutProbes(const Program& armed) {
    Program plain = armed;
    plain.ops.clear();
    for (Segment& segment : plain.segments) {
        const auto ops = std::span(armed.ops).subspan(segment.firstOp, segment.endOp - segment.firstOp);
        segment.firstOp = static_cast<std::uint32_t>(plain.ops.size());
        std::ranges::copy_if(ops, std::back_inserter(plain.ops), [](const Op& op) { return op.run != &runProbe; });
        segment.endOp = static_cast<std::uint32_t>(plain.ops.size());
    }
    return plain;
}

Result<ProbedKernel> decodeWithProbes(const Task& task, const ptx::Function& function, const DeviceMemory& memory) {
    ProbedKernel kernel;
    const auto addProbe = [&](const ptx::Instruction& instruction, const FunctionLayout& layout, Builder& builder) {
        std::vector<Probe::Target> targets = targetsOf(instruction, layout);
        if (targets.empty() || !isOfGroup(instruction, task.job.faults->group))
            return;
        builder.emit(&runProbe).immediate = kernel.probes.size();
        for (const Probe::Target& target : targets)
            builder.forgetFootprint(target.slot);
        kernel.probes.push_back({idOf(instruction, task.module),
                                 static_cast<std::uint32_t>(builder.program().segments.size()), std::move(targets)});
    };
    kernel.armed = LEEWAY_TRY(decodeKernel(task.module, function, memory, task.settings.unit, addProbe));
    kernel.plain = withoutProbes(kernel.armed);
    kernel.segments.resize(kernel.plain.segments.size());
    for (const Probe& probe : kernel.probes)
        ++kernel.segments[probe.segment].probes;
    for (const auto& [source, segment] : kernel.plain.instructions) {
        ProbedKernel::SegmentFacts& facts = kernel.segments[segment];
        ++facts.instructions;
        facts.readsUnseen |= readsUnseen(*source, task.module);
        facts.fetches |= source->is({"tex", "tld4"});
        kernel.ids.push_back(idOf(*source, task.module));
    }
    return kernel;
}

} // namespace

Result<const ProbedKernel*> ProbedKernels::of(const Launch& launch, const DeviceMemory& memory) {
    const std::scoped_lock lock(m_mutex);
    auto known = m_kernels.find(launch.loweredName);
    if (known == m_kernels.end()) {
        const ptx::Function* function = m_task.module.findKernel(launch.loweredName);
        if (!function)
            return badInput(launch.where, "there is no kernel '" + launch.shape.kernel + "' in the PTX");
        known = m_kernels.emplace(launch.loweredName, LEEWAY_TRY(decodeWithProbes(m_task, *function, memory))).first;
    }
    LEEWAY_TRY(checkLaunch(known->second.plain, launch));
    return &known->second;
}

} // namespace leeway::emulator::faults
