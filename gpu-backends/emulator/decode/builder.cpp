#include "gpu-backends/emulator/decode/builder.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

constexpr auto identity = [](auto value) { return value; };
constexpr auto sum = [](auto a, auto b) { return a + b; };
constexpr auto complement = [](auto a) { return ~a; };
constexpr auto lowWord = [](auto a) { return as<U32>(a); };
constexpr auto extended = [](auto a) { return as<U64>(a); };

void raiseFault(const Op& op, std::byte* /*registers*/, Machine& machine) {
    const auto& messages = machine.program->messages;
    throw Fault{op.instruction, machine.firstLane(), messages[op.immediate], messages[op.immediate + 1],
                static_cast<ErrorKind>(op.count)};
}

} // namespace

Builder::Builder(VectorUnit unit) : m_unit(unit) {
    m_program.exchange = allocate(false);
    m_wideExchange = allocate(true);
    m_carry = allocate(false);
    m_program.zeroed.push_back(m_carry);
}

Program Builder::finish(Label entry) {
    close(Segment::End::Exit, entry);
    for (Segment& segment : m_program.segments) {
        segment.next = m_program.labels[segment.next];
        segment.taken = m_program.labels[segment.taken];
    }
    m_program.entry = m_program.labels[static_cast<U32>(entry)];
    return std::move(m_program);
}

Slot Builder::allocate(bool wide) {
    const Slot slot{m_program.registerBytes, wide};
    m_program.registerBytes += slot.sizeBytes();
    m_program.slots.insert(m_program.slots.end(), slot);
    return slot;
}

Slot Builder::temporary(bool wide) {
    if (m_temporariesUsed[wide] == m_temporaries[wide].size())
        m_temporaries[wide].push_back(allocate(wide));
    forgetFootprint(m_temporaries[wide][m_temporariesUsed[wide]]);
    return m_temporaries[wide][m_temporariesUsed[wide]++];
}

Slot Builder::constant(U64 bits, bool wide) {
    bits = wide ? bits : static_cast<U32>(bits);
    const auto [entry, isNew] = m_constants.try_emplace({bits, wide});
    if (isNew) {
        entry->second = allocate(wide);
        m_program.constants.emplace_back(entry->second, bits);
    }
    return entry->second;
}

Slot Builder::special(Special which) {
    const auto known = std::ranges::find(m_program.specials, which, &std::pair<Slot, Special>::second);
    return known != m_program.specials.end() ? known->first
                                             : m_program.specials.emplace_back(allocate(false), which).first;
}

std::array<Slot, 4> Builder::quad() {
    if (!m_quad) {
        m_quad = {allocate(false), allocate(false), allocate(false), allocate(false)};
        std::ranges::copy(*m_quad, std::back_inserter(m_program.unnamed));
    }
    return *m_quad;
}

std::span<const Slot> Builder::row(bool wide) {
    while (m_rows[wide].size() < rowSlots)
        m_rows[wide].push_back(m_program.unnamed.emplace_back(allocate(wide)));
    return m_rows[wide];
}

void Builder::beginInstruction(const ptx::Instruction& instruction) {
    releaseTemporaries();
    m_lastComputed.reset();
    m_open.instruction = static_cast<U32>(m_program.instructions.size());
    m_program.instructions.push_back({&instruction, static_cast<U32>(m_program.segments.size())});
}

Builder::Checkpoint Builder::checkpoint() const {
    return {m_program.ops.size(), m_program.segments.size(), m_open};
}

void Builder::rollBack(const Checkpoint& checkpoint) {
    m_program.ops.resize(checkpoint.ops);
    m_program.segments.resize(checkpoint.segments);
    m_open = checkpoint.open;
}

Op& Builder::emit(Handler handler, std::initializer_list<Slot> slots) {
    m_lastComputed.reset();
    Op& op = m_program.ops.emplace_back(Op{.run = handler, .instruction = m_open.instruction});
    std::ranges::transform(slots, op.slots.begin(), &Slot::offset);
    op.reads = op.writes = (1U << slots.size()) - 1;
    return op;
}

void Builder::assignFootprint(Op& access, Slot base) {
    const auto* found = std::ranges::find(m_measured, base);
    access.isMeasured = found != m_measured.end();
    access.footprint = access.isMeasured ? found - m_measured.begin() : 1 + m_measurements++ % (footprintCount - 1);
    m_measured[access.footprint] = base;
}

void Builder::forgetFootprint(Slot base) {
    std::ranges::replace(m_measured, std::optional(base), std::optional<Slot>());
}

Slot Builder::compute(Handler handler, bool wide, std::span<const bool> sourceIsWide,
                      std::initializer_list<Slot> sources) {
    if (!std::ranges::equal(sources, sourceIsWide, {}, &Slot::wide))
        throw Unsupported{"it does not take operands of this size"};
    const Slot result = temporary(wide);
    Op& op = emit(handler, {result});
    std::ranges::transform(sources, op.slots.begin() + 1, &Slot::offset);
    op.reads = (2U << sources.size()) - 2;
    m_lastComputed = result;
    return result;
}

void Builder::move(Slot to, Slot from) {
    from = resize(from, to.wide);
    if (m_lastComputed != from)
        from = to.wide ? calculate<U64>(identity, from) : calculate<U32>(identity, from);
    m_program.ops.back().slots[0] = to.offset;
    forgetFootprint(to);
    m_lastComputed.reset();
}

Slot Builder::resize(Slot value, bool wide, bool isSigned) {
    if (value.wide == wide)
        return value;
    if (!wide)
        return calculate<U64>(lowWord, value);
    return isSigned ? calculate<S32>(extended, value) : calculate<U32>(extended, value);
}

Slot Builder::add(Slot a, Slot b) {
    return a.wide ? calculate<U64, U64>(sum, a, b) : calculate<U32, U32>(sum, a, b);
}

Slot Builder::invert(Slot value) {
    return value.wide ? calculate<U64>(complement, value) : calculate<U32>(complement, value);
}

void Builder::fail(std::string message, std::string hint, ErrorKind kind) {
    Op& op = emit(&raiseFault);
    op.immediate = m_program.messages.size();
    op.count = static_cast<std::uint8_t>(kind);
    m_program.messages.push_back(std::move(message));
    m_program.messages.push_back(std::move(hint));
}

Builder::Label Builder::newLabel() {
    m_program.labels.push_back(0);
    return static_cast<Label>(m_program.labels.size() - 1);
}

void Builder::place(Label label) {
    const bool hasInstructions =
        !m_program.instructions.empty() && m_program.instructions.back().segment == m_program.segments.size();
    if (hasInstructions || m_open.firstOp != m_program.ops.size())
        jump(label);
    m_program.labels[static_cast<U32>(label)] = static_cast<U32>(m_program.segments.size());
}

void Builder::jump(Label target) {
    close(Segment::End::Jump, target);
}

void Builder::branch(Slot predicate, bool negated, Label target) {
    const Label following = newLabel();
    m_open.operand = predicate.offset;
    m_open.taken = static_cast<U32>(negated ? following : target);
    close(Segment::End::Branch, negated ? target : following);
    place(following);
}

void Builder::endSegment(Segment::End end, Slot operand) {
    const Label following = newLabel();
    m_open.operand = operand.offset;
    close(end, following);
    place(following);
}

void Builder::close(Segment::End end, Label next) {
    m_lastComputed.reset();
    m_measured = {};
    m_open.end = end;
    m_open.next = static_cast<U32>(next);
    m_open.endOp = static_cast<U32>(m_program.ops.size());
    m_program.segments.push_back(m_open);
    m_open = {.firstOp = m_open.endOp, .instruction = m_open.instruction};
}

} // namespace leeway::emulator
