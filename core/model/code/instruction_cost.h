#pragma once

#include <string_view>

namespace leeway {

/// The machine instructions that ptxas makes of PTX, by the pipe of an SM that each goes to.
struct InstructionCost {
    double fp64 = 0;
    double fp32 = 0;
    double fp16 = 0;
    double integer = 0; ///< Also logic, comparisons, selection, and the fast conversions.
    double integerMultiply = 0;
    double special = 0;    ///< Roots, exponentials and the like.
    double conversion = 0; ///< The slow ones, which go to the same pipe.
    double conversion64 = 0;
    double loadStore = 0;
    double other = 0;  ///< Branches, barriers and constant loads, which take only an issue slot.
    double tensor = 0; ///< Not instructions, but multiply-adds of halves, or what takes as long.

    [[nodiscard]] double issued() const;
};

/// An opcode with its modifiers, such as `ld.global.nc.v4.f32` or `LDG.E.128`.
class Opcode {
public:
    explicit Opcode(std::string_view text) : m_text(text) {}

    /// Whether the mnemonic is one of the names, which are separated by spaces.
    [[nodiscard]] bool is(std::string_view names) const;
    /// Whether any modifier is one of the names.
    [[nodiscard]] bool has(std::string_view names) const;
    /// The last modifier is the type, or the source's type in a conversion.
    [[nodiscard]] bool endsIn(std::string_view names) const;
    /// The multiply-adds of a matrix product, such as `mma.m16n8k16` or `HMMA.16816`. 0 for any other instruction.
    [[nodiscard]] double matrixVolume() const;

private:
    std::string_view m_text;
};

/// The usual cost of one instruction. Operands are not known, so what folds away only at times counts as a fraction,
/// and an expansion counts its fast path. `capability` is 90 for sm_90.
[[nodiscard]] InstructionCost costOf(const Opcode& opcode, int capability);

/// The cost of a matrix product, in PTX or in machine code.
[[nodiscard]] InstructionCost productCostOf(const Opcode& opcode);

} // namespace leeway
