#include "gpu-backends/emulator/decode/decoding.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

using Kind = ptx::Operand::Kind;

/// Time passes only when it is read, so a wait on the clock ends and a run repeats exactly.
void readClock(const Op& op, std::byte* registers, Machine& machine) {
    machine.clock += 1024;
    ++machine.effects;
    forEachLane(machine.active, [&](int lane) { lanesAt<U64>(registers, op.slots[0])[lane] = machine.clock; });
}

} // namespace

Decoding::Decoding(const ptx::Instruction& instruction, const FunctionLayout& function, Layout& layout,
                   Builder& builder)
    : ops(builder), m_instruction(instruction), m_function(function), m_layout(layout),
      m_modifiers(instruction.modifiers()) {}

bool Decoding::take(std::string_view modifier) {
    return takeOneOf({modifier}).has_value();
}

std::optional<std::size_t> Decoding::takeOneOf(std::initializer_list<std::string_view> choices) {
    const auto found = std::ranges::find_first_of(m_modifiers, choices);
    if (found == m_modifiers.end())
        return {};
    const std::size_t position = std::ranges::find(choices, *found) - choices.begin();
    m_modifiers.erase(found);
    return position;
}

std::size_t Decoding::requireOneOf(std::initializer_list<std::string_view> choices) {
    if (const auto position = takeOneOf(choices))
        return *position;
    throw Unsupported{};
}

bool Decoding::takeMemoryHints() {
    std::erase_if(m_modifiers,
                  [](std::string_view name) { return name.starts_with("L1::") || name.starts_with("L2::"); });
    while (takeOneOf({"weak", "nc", "ca", "cg", "cs", "lu", "wb", "wt", "cta", "cluster", "gpu", "sys", "mmio"})) {
    }
    return takeOneOf({"volatile", "relaxed", "acquire", "release", "acq_rel", "cv"}).has_value();
}

std::optional<Type> Decoding::nextType() const {
    for (const std::string_view modifier : m_modifiers)
        if (const auto type = ptx::typeNamed(modifier))
            return type;
    return {};
}

Type Decoding::takeType() {
    const auto type = nextType();
    if (!type || type == Type::B128)
        throw Unsupported{};
    m_modifiers.erase(std::ranges::find(m_modifiers, type, &ptx::typeNamed));
    return *type;
}

Space Decoding::takeSpace() {
    const auto found = std::ranges::find_if(m_modifiers, [](auto name) { return ptx::spaceNamed(name).has_value(); });
    if (found == m_modifiers.end())
        return Space::Generic;
    const Space space = *ptx::spaceNamed(*found);
    m_modifiers.erase(found);
    return space;
}

std::optional<Rounding> Decoding::takeRounding() {
    const auto position = takeOneOf({"rn", "rz", "rm", "rp"});
    return position ? std::optional(static_cast<Rounding>(*position)) : std::nullopt;
}

void Decoding::checkAllTaken() const {
    if (!m_modifiers.empty())
        throw Unsupported{"it does not know '." + std::string(m_modifiers.front()) + "' here"};
}

const ptx::Operand& Decoding::operand(std::size_t index) const {
    if (index >= operandCount())
        throw Unsupported{"an operand is missing"};
    return m_instruction.operands[index];
}

std::span<const ptx::Operand> Decoding::elements(std::size_t index) const {
    const ptx::Operand& whole = operand(index);
    const bool hasParts = (whole.kind == Kind::List || whole.kind == Kind::Pair) && !whole.elements.empty();
    return hasParts ? std::span(whole.elements) : std::span(&whole, 1);
}

Slot Decoding::read(const ptx::Operand& operand, Type type) {
    const bool wide = isWide(type);
    switch (operand.kind) {
    case Kind::Register: {
        if (!operand.name.empty())
            throw Unsupported{"it does not know '" + operand.name + "' on a register"};
        const Slot value = ops.resize(m_function.registers[operand.index], wide);
        return operand.negated ? ops.invert(value) : value;
    }
    case Kind::Integer:
    case Kind::Float32:
    case Kind::Float64: return ops.constant(literalBits(operand, type) ^ truth(operand.negated), wide);
    case Kind::Special: return ops.resize(readSpecial(operand.name), wide);
    case Kind::Function: return ops.constant(functionAddress(operand.index), wide);
    case Kind::Variable: return valueOf(address(operand, m_layout.module().variables[operand.index].space), wide);
    default: throw Unsupported{"an operand is not a register or a number"};
    }
}

Slot Decoding::readSpecial(std::string_view name) {
    // In the order of Special.
    // clang-format off
    constexpr std::array<std::string_view, 21> names{
        "%tid.x", "%tid.y", "%tid.z", "%ctaid.x", "%ctaid.y", "%ctaid.z", "%ntid.x", "%ntid.y", "%ntid.z", "%nctaid.x",
        "%nctaid.y", "%nctaid.z", "%laneid", "%warpid", "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt",
        "%lanemask_ge", "%dynamic_smem_size", "%total_smem_size"};
    // clang-format on
    if (const auto* found = std::ranges::find(names, name); found != names.end())
        return ops.special(static_cast<Special>(found - names.begin()));
    if (name == "%clock" || name == "%clock64" || name == "%globaltimer" || name == "%globaltimer_lo") {
        const Slot time = ops.temporary(true);
        ops.emit(&readClock, {time});
        return time;
    }
    if (name == "%clock_hi" || name == "%globaltimer_hi")
        return ops.calculate<U64>([](auto time) { return as<U32>(time >> 32); }, readSpecial("%clock64"));
    if (name.find("cluster") != std::string_view::npos)
        return readClusterSpecial(name);
    if (name == "%aggr_smem_size")
        return ops.special(Special::TotalSharedBytes);
    if (name == "%reserved_smem_offset_1")
        return ops.constant(m_layout.reservedSharedAddress());
    if (name == "%smid" || name == "%gridid" || name.starts_with("%envreg") || name.starts_with("%pm"))
        return ops.constant(0);
    if (name == "%nsmid")
        return ops.constant(1);
    if (name == "%nwarpid")
        return ops.constant(64);
    throw Unsupported{"it does not know '" + std::string(name) + "'"};
}

Slot Decoding::readClusterSpecial(std::string_view name) {
    requireNoClusters();
    if (name.starts_with("%clusterid.") || name.starts_with("%nclusterid."))
        return readSpecial((name[1] == 'n' ? "%nctaid" : "%ctaid") + std::string(name.substr(name.find('.'))));
    return ops.constant(name.starts_with("%cluster_n") ? 1 : 0);
}

Slot Decoding::extend(Slot value, Type type) {
    if (ptx::bitsOf(type) >= 32)
        return value;
    const Slot unused = ops.constant(32 - ptx::bitsOf(type));
    if (ptx::isSigned(type))
        return ops.calculate<U32, U32>([](auto a, auto n) { return as<S32>(a << n) >> n; }, value, unused);
    return ops.calculate<U32, U32>([](auto a, auto n) { return a << n >> n; }, value, unused);
}

void Decoding::write(const ptx::Operand& operand, Slot value, bool isSigned) {
    if (operand.kind == Kind::Sink)
        return;
    if (operand.kind != Kind::Register || !operand.name.empty())
        throw Unsupported{"its result is not a register"};
    const Slot to = m_function.registers[operand.index];
    ops.move(to, ops.resize(value, to.wide, isSigned));
}

std::optional<Slot> Decoding::slotOf(const ptx::Operand& operand, bool wide) const {
    if (operand.kind == Kind::Register && m_function.registers[operand.index].wide == wide)
        return m_function.registers[operand.index];
    return {};
}

std::array<Slot, 2> Decoding::halvesOf(const ptx::Operand& operand) const {
    if (operand.kind != Kind::Register || !m_function.upperHalves.contains(operand.index))
        throw Unsupported{"an operand is not a register of 128 bits"};
    return {m_function.registers[operand.index], m_function.upperHalves.at(operand.index)};
}

void Decoding::requireNoClusters() const {
    if (ops.program().kernel->hasClusters)
        throw Unsupported{"it does not group blocks into clusters"};
}

bool Decoding::isUnused(const ptx::Operand& result) const {
    return result.kind == Kind::Sink || (result.kind == Kind::Register && !m_function.isRead[result.index]);
}

const ptx::Instruction* Decoding::soleWriterOf(const ptx::Operand& operand) const {
    return operand.kind == Kind::Register ? m_function.soleWriters[operand.index] : nullptr;
}

bool Decoding::isPredicate(const ptx::Operand& operand) const {
    return operand.kind == Kind::Register && m_function.function->registers[operand.index].type == Type::Pred;
}

Address Decoding::address(const ptx::Operand& operand, Space space) {
    const bool isBracketed = operand.kind == Kind::Address;
    const ptx::Operand& base = isBracketed ? operand.elements.front() : operand;
    const U64 offset = isBracketed || base.kind == Kind::Variable ? operand.value : 0;
    if (base.kind == Kind::Variable) {
        Address address = m_layout.addressOf(base.index);
        address.offset += offset;
        if (space != Space::Generic)
            return address;
        return {valueOf(address, true), windowOf(address.space), Space::Generic};
    }
    // Only a kernel's parameters have a space of their own. A function's are in its frame.
    if (space == Space::Param && !m_function.function->isKernel)
        space = Space::Local;
    const auto narrow = space > Space::Global ? slotOf(base, false) : std::nullopt;
    return {narrow ? *narrow : read(base, Type::U64), offset, space};
}

Slot Decoding::valueOf(const Address& address, bool wide) {
    const Slot base = address.base;
    return ops.resize(address.offset ? ops.add(base, ops.constant(address.offset, base.wide)) : base, wide);
}

} // namespace leeway::emulator
