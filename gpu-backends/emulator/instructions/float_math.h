#pragma once

// What the floating-point families share. All of it is free of branches once inlined, so that it vectorises.

#include "gpu-backends/emulator/decode/decoding.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace leeway::emulator {

template <typename T>
inline constexpr WordOf<T> signBit = WordOf<T>{1} << (8 * sizeof(T) - 1);

template <typename T>
[[nodiscard]] WordOf<T> bitsOf(T value) {
    return std::bit_cast<WordOf<T>>(value);
}

/// The NaN that a card's arithmetic makes. Hosts differ in theirs, so every result passes through this.
template <typename T>
[[nodiscard]] T canonical(T value) {
    const auto nan = static_cast<WordOf<T>>(sizeof(T) == 4 ? 0x7FFFFFFF : 0xFFF8000000000000);
    return std::bit_cast<T>(value != value ? nan : bitsOf(value)); // NOLINT(misc-redundant-expression)
}

/// `.ftz`
template <typename T>
[[nodiscard]] T flushed(T value) {
    return std::bit_cast<T>(std::abs(value) < std::numeric_limits<T>::min() ? bitsOf(value) & signBit<T>
                                                                            : bitsOf(value));
}

/// `.sat`
template <typename T>
[[nodiscard]] T saturated(T value) {
    const T positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

/// A number beats a NaN, and -0 is less than +0.
template <typename T, bool IsMax>
[[nodiscard]] T extremeOf(T a, T b) {
    const WordOf<T> tie = IsMax ? bitsOf(a) & bitsOf(b) : bitsOf(a) | bitsOf(b);
    const T ordered = (IsMax ? a > b : a < b) ? a : b;
    const T chosen = std::isnan(b) ? a : ordered;
    return canonical(std::bit_cast<T>(a == b ? tie : bitsOf(chosen)));
}

/// The low 16 bits as an f16.
[[nodiscard]] inline float fromHalf(U32 bits) {
    const U32 magnitude = (bits & 0x7FFF) << 13;
    const U32 subnormal = bitsOf(std::bit_cast<float>(magnitude + (113U << 23)) - 0x1p-14F);
    const U32 normal = magnitude + (magnitude >= 0x0F800000 ? 224U << 23 : 112U << 23);
    return std::bit_cast<float>((magnitude < 0x00800000 ? subnormal : normal) | (bits & 0x8000) << 16);
}

/// Rounds to nearest even.
[[nodiscard]] inline U32 toHalf(float value) {
    const U32 magnitude = bitsOf(value) & 0x7FFFFFFF;
    // Beside 0.5, a float's last place is that of a subnormal f16, so the addition does the rounding.
    const U32 subnormal = bitsOf(std::abs(value) + 0.5F) - bitsOf(0.5F);
    const U32 normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    const U32 rounded = magnitude < 113U << 23 ? subnormal : normal < 0x7C00 ? normal : 0x7C00;
    return magnitude > 0x7F800000 ? 0x7FFF : rounded | (bitsOf(value) >> 16 & 0x8000);
}

[[nodiscard]] inline float fromBfloat(U32 bits) {
    return std::bit_cast<float>(bits << 16);
}

[[nodiscard]] inline U32 toBfloat(float value) {
    return std::isnan(value) ? 0x7FFF : (bitsOf(value) + 0x7FFF + (bitsOf(value) >> 16 & 1)) >> 16;
}

/// 2^x to within a unit in the last place: the Taylor series about the nearest integer.
[[nodiscard]] inline float powerOfTwo(float x) {
    const float bounded = std::copysign(std::bit_cast<float>(std::min(bitsOf(std::abs(x)), bitsOf(160.0F))), x);
    const float whole = std::rint(bounded);
    const float part = bounded - whole;
    float sum = std::fma(1.5252733804e-5F, part, 1.5403530393e-4F);
    sum = std::fma(std::fma(sum, part, 1.3333558146e-3F), part, 9.6181291076e-3F);
    sum = std::fma(std::fma(sum, part, 5.5504108665e-2F), part, 0.24022650696F);
    sum = std::fma(std::fma(sum, part, 0.69314718056F), part, 1.0F);
    const auto exponent = static_cast<S32>(whole);
    const auto scale = [](S32 power) { return std::bit_cast<float>((power + 127) << 23); };
    const float result = sum * scale(exponent >> 1) * scale(exponent - (exponent >> 1));
    return canonical(std::bit_cast<float>(bitsOf(result) | truth(std::isnan(x))));
}

/// a × b + c to within a unit in the last place, and a number with the sign of what the exact value has beyond that.
[[nodiscard]] inline std::pair<float, double> fmaWithExcess(float a, float b, float c) {
    const double product = double{a} * b;
    const double sum = product + c;
    const double addend = sum - product;
    const double lost = (product - (sum - addend)) + (c - addend);
    const auto nearest = static_cast<float>(sum);
    return {nearest, (sum - nearest) + lost};
}

/// Makes the host round the ops that are emitted during its life in another direction than to nearest.
class RoundingScope {
public:
    RoundingScope(Builder& ops, std::optional<Rounding> rounding);
    RoundingScope(const RoundingScope&) = delete;
    RoundingScope& operator=(const RoundingScope&) = delete;
    ~RoundingScope();

private:
    Builder& m_ops;
    bool m_isDirected;
};

[[nodiscard]] Slot flushIf(Builder& ops, bool flushes, Slot value);
[[nodiscard]] Slot saturateIf(Builder& ops, bool saturates, Slot value);
/// `min` or `max`, with `.NaN` and `.xorsign.abs` if the instruction has them.
[[nodiscard]] Slot emitExtreme(Decoding& d, Slot a, Slot b);

[[nodiscard]] inline bool isHalf(Type type) {
    return type >= Type::F16 && type <= Type::BF16x2;
}
[[nodiscard]] inline bool isBfloat(Type type) {
    return type == Type::BF16 || type == Type::BF16x2;
}
[[nodiscard]] inline int partsOf(Type type) {
    return type == Type::F16x2 || type == Type::BF16x2 || type >= Type::E4M3x2 ? 2 : 1;
}
/// One element of a half or a pair of them, as an f32.
[[nodiscard]] Slot widenHalf(Builder& ops, Type type, Slot value, int part, bool flushes = false);
[[nodiscard]] Slot narrowToHalf(Builder& ops, Type type, Slot value);
[[nodiscard]] Slot packHalves(Builder& ops, Slot low, Slot high);

} // namespace leeway::emulator
