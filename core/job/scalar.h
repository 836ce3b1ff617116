#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace leeway {

enum class ScalarType { F64, F32, F16, BF16, I8, U8, I16, U16, I32, U32, I64, U64 };

/// As workloads spell them, in the order of ScalarType.
inline constexpr std::array<std::string_view, 12> scalarTypeNames{"f64", "f32", "f16", "bf16", "i8",  "u8",
                                                                  "i16", "u16", "i32", "u32",  "i64", "u64"};

[[nodiscard]] constexpr std::string_view nameOf(ScalarType type) {
    return scalarTypeNames[static_cast<std::size_t>(type)];
}

[[nodiscard]] constexpr std::size_t sizeOf(ScalarType type) {
    return std::array<std::size_t, 12>{8, 4, 2, 2, 1, 1, 2, 2, 4, 4, 8, 8}[static_cast<std::size_t>(type)];
}

[[nodiscard]] constexpr bool isFloat(ScalarType type) {
    return type <= ScalarType::BF16;
}

[[nodiscard]] std::optional<ScalarType> scalarTypeNamed(std::string_view name);

[[nodiscard]] double loadScalar(ScalarType type, const std::byte* from);

/// Whether `type` can hold the value: for an integer, whole to within 1e-9 and in range; for a float, not a finite
/// value that would round to infinity.
[[nodiscard]] bool fits(ScalarType type, double value);

/// Stores a value, rounded once to nearest even. For an integer type it must fit.
void storeScalar(ScalarType type, double value, std::byte* to);

} // namespace leeway
