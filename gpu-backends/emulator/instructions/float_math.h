#pragma once

// What the floating-point families share. All of it is free of branches once inlined, so that it vectorises, and it
// takes numbers or terms.

#include "gpu-backends/emulator/decode/decoding.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace leeway::emulator {

template <typename T>
inline constexpr WordOf<T> signBit = WordOf<T>{1} << (8 * sizeof(T) - 1);

template <typename T>
[[nodiscard]] auto bitsOf(T value) {
    return bitCast<WordOf<ScalarOf<T>>>(value);
}

/// The NaN that a card's arithmetic makes. Hosts differ in theirs, so every result passes through this.
template <typename T>
[[nodiscard]] T canonical(T value) {
    using Real = ScalarOf<T>;
    const auto nan = static_cast<WordOf<Real>>(sizeof(Real) == 4 ? 0x7FFFFFFF : 0xFFF8000000000000);
    return upToNan(value, bitCast<Real>(pick(isnan(value), nan, bitsOf(value))));
}

/// `.ftz`
template <typename T>
[[nodiscard]] T flushed(T value) {
    using Real = ScalarOf<T>;
    return bitCast<Real>(
        pick(abs(value) < std::numeric_limits<Real>::min(), bitsOf(value) & signBit<Real>, bitsOf(value)));
}

/// `.sat`
template <typename T>
[[nodiscard]] T saturated(T value) {
    const T positive = pick(value > 0, value, 0);
    return pick(positive < 1, positive, 1);
}

/// `.relu`
inline constexpr auto rectified = [](auto value) { return pick(value <= 0, 0, value); };

/// A number beats a NaN, and -0 is less than +0.
template <bool IsMax>
inline constexpr auto extremeOf = []<typename T>(T a, T b) {
    const auto tie = IsMax ? bitsOf(a) & bitsOf(b) : bitsOf(a) | bitsOf(b);
    const T ordered = pick(IsMax ? a > b : a < b, a, b);
    const T chosen = pick(isnan(b), a, ordered);
    return canonical(bitCast<ScalarOf<T>>(pick(a == b, tie, bitsOf(chosen))));
};

/// The low 16 bits as an f16.
inline constexpr auto fromHalf = [](auto word) {
    const auto bits = as<U32>(word);
    const auto magnitude = (bits & 0x7FFF) << 13;
    const auto subnormal = bitsOf(bitCast<float>(magnitude + (113U << 23)) - 0x1p-14F);
    const auto normal = magnitude + pick(magnitude >= 0x0F800000U, 224U << 23, 112U << 23);
    return bitCast<float>(pick(magnitude < 0x00800000U, subnormal, normal) | (bits & 0x8000) << 16);
};

/// Rounds an f32 to nearest even.
inline constexpr auto toHalf = [](auto value) {
    const auto magnitude = bitsOf(value) & 0x7FFFFFFF;
    // Beside 0.5, a float's last place is that of a subnormal f16, so the addition does the rounding.
    const auto subnormal = bitsOf(abs(value) + 0.5F) - bitsOf(0.5F);
    const auto normal = (magnitude - (112U << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
    const auto rounded = pick(magnitude < 113U << 23, subnormal, lesser(normal, 0x7C00U));
    return pick(magnitude > 0x7F800000U, 0x7FFFU, rounded | (bitsOf(value) >> 16 & 0x8000));
};

inline constexpr auto fromBfloat = [](auto word) { return bitCast<float>(as<U32>(word) << 16); };

inline constexpr auto toBfloat = [](auto value) {
    return pick(isnan(value), 0x7FFFU, (bitsOf(value) + 0x7FFF + (bitsOf(value) >> 16 & 1)) >> 16);
};

/// 2^x to within a unit in the last place: the Taylor series about the nearest integer.
inline constexpr auto powerOfTwo = [](auto x) {
    const auto bounded = copysign(bitCast<float>(lesser(bitsOf(abs(x)), bitsOf(160.0F))), x);
    const auto whole = rint(bounded);
    const auto part = bounded - whole;
    auto sum = fma(1.5252733804e-5F, part, 1.5403530393e-4F);
    sum = fma(fma(sum, part, 1.3333558146e-3F), part, 9.6181291076e-3F);
    sum = fma(fma(sum, part, 5.5504108665e-2F), part, 0.24022650696F);
    sum = fma(fma(sum, part, 0.69314718056F), part, 1.0F);
    const auto exponent = as<S32>(whole);
    const auto scale = [](auto power) { return bitCast<float>((power + 127) << 23); };
    const auto result = sum * scale(exponent >> 1) * scale(exponent - (exponent >> 1));
    return canonical(bitCast<float>(bitsOf(result) | truth(isnan(x))));
};

/// a × b + c of f32s to within a unit in the last place, and an f64 with the sign of what the exact value has beyond
/// that.
template <typename T>
[[nodiscard]] auto fmaWithExcess(T a, T b, T c) {
    const auto product = as<double>(a) * b;
    const auto sum = product + c;
    const auto addend = sum - product;
    const auto lost = (product - (sum - addend)) + (c - addend);
    const auto nearest = as<float>(sum);
    return std::pair{nearest, (sum - nearest) + lost};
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
