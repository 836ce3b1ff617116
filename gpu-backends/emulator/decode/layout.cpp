#include "gpu-backends/emulator/decode/layout.h"

#include "core/ptx/liveness.h"
#include "core/ptx/names.h"

#include <algorithm>
#include <set>

namespace leeway::emulator {
namespace {

using ptx::Space;
using Kind = ptx::Operand::Kind;

constexpr U64 recursionStackBytes = 16 << 10;
constexpr U32 allocaBytes = 16 << 10;
constexpr U64 frameAlignment = 64;
// Keys for shared memory that no one variable owns.
constexpr std::uint32_t dynamicShared = UINT32_MAX;
constexpr std::uint32_t reservedShared = UINT32_MAX - 1;

U64 roundUp(U64 value, U64 step) {
    return (value + step - 1) / step * step;
}

std::vector<bool> findAddressTaken(const ptx::Module& module) {
    std::vector<bool> taken(module.functions.size());
    const auto note = [&](const auto& self, std::span<const ptx::Operand> operands) -> void {
        for (const ptx::Operand& operand : operands) {
            if (operand.kind == Kind::Function)
                taken[operand.index] = true;
            self(self, operand.elements);
        }
    };
    for (const ptx::Variable& variable : module.variables)
        note(note, variable.initialiser);
    for (const ptx::Function& function : module.functions)
        for (const ptx::Instruction& instruction : function.instructions)
            if (instruction.mnemonic() != "call")
                note(note, instruction.operands);
    return taken;
}

std::vector<const ptx::Instruction*> soleWritersOf(const ptx::Function& function, const ptx::Liveness& liveness) {
    std::vector<const ptx::Instruction*> writers(function.registers.size());
    std::vector<bool> isWritten(writers.size());
    for (const std::uint32_t index : liveness.liveAtEntry)
        isWritten[index] = true;
    for (const ptx::Instruction& instruction : function.instructions) {
        for (const std::uint32_t index : ptx::registersUsed(instruction).writes) {
            writers[index] = isWritten[index] ? nullptr : &instruction;
            isWritten[index] = true;
        }
    }
    return writers;
}

} // namespace

Call partsOfCall(const ptx::Instruction& instruction) {
    Call call;
    for (const ptx::Operand& operand : instruction.operands) {
        if (operand.kind == Kind::List)
            (call.target ? call.arguments : call.results) = operand.elements;
        else if (!call.target)
            call.target = &operand;
    }
    return call;
}

Layout::Layout(const ptx::Module& module, std::uint32_t kernel, const DeviceMemory& memory, Builder& builder)
    : m_module(module), m_memory(memory), m_builder(builder), m_addressTaken(findAddressTaken(module)),
      m_framePointer(builder.allocate(false)), m_stackUsed(builder.allocate(false)) {
    Program& program = builder.program();
    program.kernel = &module.functions[kernel];
    U64 end = 0;
    for (const ptx::Operand& parameter : program.kernel->parameters) {
        const ptx::Variable& variable = module.variables[parameter.index];
        const U64 offset = m_parameterOffsets[parameter.index] = roundUp(end, variable.alignBytes);
        end = offset + variable.sizeBytes;
        if (end > maxSmallRegionBytes)
            throw Unsupported{"its parameters are too large"};
        program.parameters.push_back({static_cast<U32>(offset), static_cast<U32>(variable.sizeBytes)});
    }

    visit(kernel);
    std::map<std::uint32_t, U64> depths;
    bool recurses = false;
    for (const std::uint32_t function : m_order) {
        layOutFrame(function);
        recurses |= !of(function).saved.empty();
        U64 deepest = 0;
        for (const std::uint32_t callee : of(function).callees)
            deepest = std::max(deepest, depths[callee]);
        depths[function] = of(function).frameBytes + deepest;
    }
    if (m_stackBytes > 0)
        program.zeroed.push_back(m_stackUsed);
    program.localBytes = m_stackBytes + depths[kernel] + (recurses ? recursionStackBytes : 0);
    if (program.localBytes > maxSmallRegionBytes)
        throw Unsupported{"it needs more than 1 MiB of local memory for each thread"};
}

std::vector<std::uint32_t> Layout::targetsOf(const ptx::Instruction& instruction) const {
    const Call call = partsOfCall(instruction);
    std::vector<std::uint32_t> targets;
    for (std::uint32_t i = 0; call.target && i < m_module.functions.size(); ++i) {
        const ptx::Function& function = m_module.functions[i];
        const bool isMeant = call.target->kind == Kind::Function ? call.target->index == i : m_addressTaken[i];
        if (isMeant && function.isDefined && !function.isKernel && function.results.size() == call.results.size() &&
            function.parameters.size() == call.arguments.size())
            targets.push_back(i);
    }
    return targets;
}

void Layout::visit(std::uint32_t function) {
    const auto [entry, isNew] = m_functions.try_emplace(function);
    if (!isNew)
        return;
    FunctionLayout& layout = entry->second;
    layout.function = &m_module.functions[function];
    layout.cfg = ptx::buildCfg(*layout.function);
    layout.entry = m_builder.newLabel();
    layout.returnLabel = m_builder.allocate(false);
    assignSlots(layout);
    for (const ptx::Instruction& instruction : layout.function->instructions)
        if (instruction.mnemonic() == "call")
            std::ranges::copy(targetsOf(instruction), std::back_inserter(layout.callees));
    if (std::ranges::count(layout.function->instructions, "alloca", &ptx::Instruction::mnemonic) != 0) {
        layout.stackAtEntry = m_builder.allocate(false);
        m_stackBytes = allocaBytes;
    }
    for (const std::uint32_t callee : layout.callees)
        visit(callee);
    m_order.push_back(function);
}

/// A linear scan. It shrinks PTX's thousands of registers to what the processor's first cache holds.
void Layout::assignSlots(FunctionLayout& layout) {
    const ptx::Function& function = *layout.function;
    const ptx::Liveness liveness = ptx::computeLiveness(function, layout.cfg);
    layout.soleWriters = soleWritersOf(function, liveness);
    layout.isRead.resize(function.registers.size());
    for (const ptx::Instruction& instruction : function.instructions)
        for (const std::uint32_t index : ptx::registersUsed(instruction).reads)
            layout.isRead[index] = true;

    std::vector<std::pair<ptx::Liveness::Range, std::uint32_t>> spans;
    for (std::uint32_t i = 0; i < function.registers.size(); ++i) {
        const auto& ranges = liveness.ranges[i];
        spans.push_back({{ranges.empty() ? 0 : ranges.front().begin, ranges.empty() ? 0 : ranges.back().end}, i});
    }
    for (const auto* operands : {&function.parameters, &function.results}) {
        for (const ptx::Operand& operand : *operands) {
            if (operand.kind == Kind::Register) {
                spans[operand.index].first = {0, INT32_MAX};
                layout.isRead[operand.index] = true;
            }
        }
    }
    std::ranges::sort(spans, {}, [](const auto& span) { return std::pair(span.first.begin, span.second); });

    layout.registers.resize(function.registers.size());
    std::array<std::multimap<int, Slot>, 2> busyUntil;
    for (const auto& [span, index] : spans) {
        const bool wide = ptx::bitsOf(function.registers[index].type) > 32;
        auto& pool = busyUntil[wide];
        const bool hasFree = !pool.empty() && pool.begin()->first < span.begin;
        layout.registers[index] = hasFree ? pool.extract(pool.begin()).mapped() : m_builder.allocate(wide);
        pool.emplace(span.end, layout.registers[index]);
        if (function.registers[index].type == ptx::Type::B128)
            m_builder.program().zeroed.push_back(layout.upperHalves[index] = m_builder.allocate(true));
    }
    for (const std::uint32_t index : liveness.liveAtEntry)
        m_builder.program().zeroed.push_back(layout.registers[index]);
}

bool Layout::isRecursive(std::uint32_t function) const {
    std::set<std::uint32_t> reached;
    for (std::vector<std::uint32_t> pending = of(function).callees; !pending.empty();) {
        const std::uint32_t next = pending.back();
        pending.pop_back();
        if (reached.insert(next).second)
            std::ranges::copy(of(next).callees, std::back_inserter(pending));
    }
    return reached.contains(function);
}

void Layout::layOutFrame(std::uint32_t function) {
    FunctionLayout& layout = m_functions.at(function);
    U64 end = 0;
    for (std::uint32_t i = 0; i < m_module.variables.size(); ++i) {
        const ptx::Variable& variable = m_module.variables[i];
        const bool isInFrame = variable.space == Space::Local || variable.space == Space::Param;
        if (variable.function == function && isInFrame && !m_parameterOffsets.contains(i)) {
            // Arguments are copied a word at a time.
            m_frameOffsets[i] = roundUp(end, variable.alignBytes);
            end = roundUp(m_frameOffsets[i] + variable.sizeBytes, 4);
        }
    }
    if (isRecursive(function)) {
        layout.saved.push_back(layout.returnLabel);
        if (layout.stackAtEntry)
            layout.saved.push_back(*layout.stackAtEntry);
        for (const Slot slot : layout.registers)
            if (std::ranges::count(layout.saved, slot) == 0)
                layout.saved.push_back(slot);
        for (const auto& [index, slot] : layout.upperHalves)
            layout.saved.push_back(slot);
    }
    layout.saveOffset = roundUp(end, 8);
    layout.frameBytes = roundUp(layout.saveOffset + 8 * layout.saved.size(), frameAlignment);
}

Address Layout::addressOf(std::uint32_t variable) {
    const ptx::Variable& declared = m_module.variables[variable];
    if (const auto inFrame = m_frameOffsets.find(variable); inFrame != m_frameOffsets.end())
        return {m_framePointer, inFrame->second, Space::Local};
    if (const auto parameter = m_parameterOffsets.find(variable); parameter != m_parameterOffsets.end())
        return {m_builder.constant(regionAddress(Space::Param, 0)), parameter->second, Space::Param};
    if (const auto address = m_memory.addressOfVariable(variable))
        return {m_builder.constant(*address, declared.space == Space::Global), 0, declared.space};
    if (declared.space != Space::Shared)
        throw Unsupported{"'" + ptx::sourceName(declared.name) + "' is defined in another file"};
    const U64 address = declared.isExtern
                            ? sharedAddress(dynamicShared, {"dynamic shared memory"})
                            : sharedAddress(variable, {"shared variable '" + ptx::unqualifiedName(declared.name) + "'",
                                                       declared.sizeBytes, declared.name});
    return {m_builder.constant(address), 0, Space::Shared};
}

U64 Layout::reservedSharedAddress() {
    return sharedAddress(reservedShared, {"reserved shared memory", 1024});
}

U64 Layout::sharedAddress(std::uint32_t key, Program::SharedVariable variable) {
    Program& program = m_builder.program();
    if (!m_sharedAddresses.contains(key)) {
        if (program.shared.size() == maxSmallRegions || variable.sizeBytes > maxSmallRegionBytes)
            throw Unsupported{"the kernel has too much shared memory"};
        m_sharedAddresses[key] = regionAddress(Space::Shared, program.shared.size());
        program.staticSharedBytes += key == reservedShared ? 0 : variable.sizeBytes.value_or(0);
        program.shared.push_back(std::move(variable));
    }
    return m_sharedAddresses[key];
}

} // namespace leeway::emulator
