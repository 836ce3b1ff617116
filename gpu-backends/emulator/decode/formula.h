#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace leeway::emulator {

/// Integers have no sign of their own: a primitive says how it reads them.
enum class Number : std::uint8_t { Bool, I32, I64, F32, F64 };

[[nodiscard]] constexpr bool isFloat(Number type) {
    return type >= Number::F32;
}

[[nodiscard]] constexpr int widthOf(Number type) {
    return type == Number::Bool ? 1 : type == Number::I32 || type == Number::F32 ? 32 : 64;
}

/// Floats are rounded to nearest, and a comparison with a NaN is false unless it is `Unordered`.
// clang-format off
enum class Primitive : std::uint8_t {
    Constant, Input,
    // Of one operand. A conversion goes to the node's type.
    Reinterpret, FromSigned, FromUnsigned, ToSigned, ToUnsigned, Resize,
    Negate, Abs, SquareRoot, Rint, Trunc, Floor, Ceil, CountOnes,
    FromHalf, ToHalf, // Between an f32 and a word's low 16 bits. A NaN gives any NaN.
    // Of two.
    Add, Subtract, Multiply, Divide, And, Or, Xor, ShiftLeft, ShiftSigned, ShiftUnsigned, CopySign,
    MinSigned, MinUnsigned, MaxSigned, MaxUnsigned,
    Equal, Less, LessUnsigned, LessOrEqual, LessOrGreater, Unordered,
    UpToNan, ///< The second operand, for which the first may stand where it does not matter which NaN it is.
    // Of three.
    Fma, Pick,
};
// clang-format on

[[nodiscard]] constexpr int arityOf(Primitive primitive) {
    return primitive >= Primitive::Fma ? 3 : primitive >= Primitive::Add ? 2 : primitive >= Primitive::Reinterpret;
}

/// A meaning as data, from which the JIT makes code.
struct Formula {
    struct Node {
        Primitive primitive = Primitive::Constant;
        Number type = Number::I32;
        std::array<std::uint32_t, 3> operands{}; ///< Earlier nodes.
        std::uint64_t bits = 0;                  ///< A constant's, or the position of an input.
    };
    std::vector<Node> nodes;
    std::uint32_t result = 0;

    std::uint32_t add(const Node& node);
};

} // namespace leeway::emulator
