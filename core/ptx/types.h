#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace leeway::ptx {

// clang-format off
enum class Type : std::uint8_t {
    Pred, B8, B16, B32, B64, B128, U8, U16, U32, U64, S8, S16, S32, S64, U16x2, S16x2,
    F16, F16x2, BF16, BF16x2, TF32, F32, F64, E4M3x2, E5M2x2,
};
// clang-format on

enum class Space : std::uint8_t { Generic, Global, Shared, Local, Const, Param };

/// The type that a modifier such as `f32` names.
[[nodiscard]] std::optional<Type> typeNamed(std::string_view name);
/// The state space that a modifier such as `global` or `shared::cta` names.
[[nodiscard]] std::optional<Space> spaceNamed(std::string_view name);
[[nodiscard]] std::string_view nameOf(Space space);

[[nodiscard]] int bitsOf(Type type);
[[nodiscard]] constexpr bool isSigned(Type type) {
    return type >= Type::S8 && type <= Type::S64;
}
[[nodiscard]] constexpr bool isFloat(Type type) {
    return type >= Type::F16;
}

} // namespace leeway::ptx
