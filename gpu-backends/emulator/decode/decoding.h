#pragma once

#include "gpu-backends/emulator/decode/layout.h"

namespace leeway::emulator {

using ptx::Space;
using ptx::Type;

enum class Rounding : std::uint32_t { Nearest, Zero, Down, Up };

/// One instruction on its way to ops. A rule takes each modifier that it understands, and one that is left over makes
/// the instruction unsupported, so none is ever ignored by accident. Whatever does not fit throws Unsupported.
class Decoding {
public:
    Decoding(const ptx::Instruction& instruction, const FunctionLayout& function, Layout& layout, Builder& builder);

    Builder& ops;

    [[nodiscard]] std::string_view mnemonic() const { return m_instruction.mnemonic(); }
    [[nodiscard]] bool has(std::string_view modifier) const { return m_instruction.has(modifier); }
    bool take(std::string_view modifier);
    /// The position among `choices` of the first modifier that is one of them.
    std::optional<std::size_t> takeOneOf(std::initializer_list<std::string_view> choices);
    std::size_t requireOneOf(std::initializer_list<std::string_view> choices);
    /// Takes modifiers that only a cache or a weaker memory order could tell from their absence.
    /// True if they say that other threads may be watching.
    bool takeMemoryHints();
    Type takeType();
    Space takeSpace();
    std::optional<Rounding> takeRounding();
    [[nodiscard]] std::optional<Type> nextType() const;
    /// For an instruction that does nothing here, whatever its modifiers.
    void takeAll() { m_modifiers.clear(); }
    void checkAllTaken() const;

    [[nodiscard]] std::size_t operandCount() const { return m_instruction.operands.size(); }
    [[nodiscard]] const ptx::Operand& operand(std::size_t index) const;
    /// The elements of `{a, b}` or `a|b`, or else the operand alone.
    [[nodiscard]] std::span<const ptx::Operand> elements(std::size_t index) const;
    [[nodiscard]] Slot read(const ptx::Operand& operand, Type type);
    [[nodiscard]] Slot read(std::size_t index, Type type) { return read(operand(index), type); }
    /// An integer of under 32 bits comes with its upper bits defined.
    [[nodiscard]] Slot readExtended(std::size_t index, Type type) { return extend(read(index, type), type); }
    [[nodiscard]] Slot extend(Slot value, Type type);
    /// As Builder::move. A rule computes all its results before it writes one, since a result may replace a source.
    void write(const ptx::Operand& operand, Slot value, bool isSigned = false);
    void write(Slot value) { write(operand(0), value); }
    /// The slot of a register operand, if it has this width.
    [[nodiscard]] std::optional<Slot> slotOf(const ptx::Operand& operand, bool wide) const;
    /// The low and the high slot of a register of 128 bits.
    [[nodiscard]] std::array<Slot, 2> halvesOf(const ptx::Operand& operand) const;
    /// For what is right only if each block is a cluster of its own.
    void requireNoClusters() const;
    [[nodiscard]] bool isUnused(const ptx::Operand& result) const;
    /// The one instruction that gives a register every value that is read from it, if there is such.
    [[nodiscard]] const ptx::Instruction* soleWriterOf(const ptx::Operand& operand) const;
    [[nodiscard]] bool isPredicate(const ptx::Operand& operand) const;
    /// `[base + offset]`, or a variable's name.
    [[nodiscard]] Address address(const ptx::Operand& operand, Space space);
    /// An address as one value.
    [[nodiscard]] Slot valueOf(const Address& address, bool wide);

private:
    Slot readSpecial(std::string_view name);
    Slot readClusterSpecial(std::string_view name);

    const ptx::Instruction& m_instruction;
    const FunctionLayout& m_function;
    Layout& m_layout;
    std::vector<std::string_view> m_modifiers;
};

[[nodiscard]] inline bool isWide(Type type) {
    return ptx::bitsOf(type) == 64;
}

/// Calls `rule` with a value of the C++ type that holds an integer type once it is extended.
template <typename Rule>
Slot withInteger(Type type, Rule rule) {
    if (isWide(type))
        return ptx::isSigned(type) ? rule(S64{}) : rule(U64{});
    return ptx::isSigned(type) ? rule(S32{}) : rule(U32{});
}

template <typename Rule>
Slot withBits(Type type, Rule rule) {
    return isWide(type) ? rule(U64{}) : rule(U32{});
}

template <typename Rule>
Slot withFloat(Type type, Rule rule) {
    return isWide(type) ? rule(double{}) : rule(float{});
}

} // namespace leeway::emulator
