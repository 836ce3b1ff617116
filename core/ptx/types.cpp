#include "core/ptx/types.h"

#include <algorithm>
#include <array>

namespace leeway::ptx {
namespace {

struct TypeFacts {
    std::string_view name;
    int bits;
};

constexpr std::array<TypeFacts, 25> types{{
    {"pred", 1},   {"b8", 8},     {"b16", 16},    {"b32", 32},    {"b64", 64},  {"b128", 128},  {"u8", 8},
    {"u16", 16},   {"u32", 32},   {"u64", 64},    {"s8", 8},      {"s16", 16},  {"s32", 32},    {"s64", 64},
    {"u16x2", 32}, {"s16x2", 32}, {"f16", 16},    {"f16x2", 32},  {"bf16", 16}, {"bf16x2", 32}, {"tf32", 32},
    {"f32", 32},   {"f64", 64},   {"e4m3x2", 16}, {"e5m2x2", 16},
}};

constexpr std::array<std::string_view, 6> spaces{"generic", "global", "shared", "local", "const", "param"};

} // namespace

std::optional<Type> typeNamed(std::string_view name) {
    const auto* found = std::ranges::find(types, name, &TypeFacts::name);
    return found == types.end() ? std::nullopt : std::optional(static_cast<Type>(found - types.begin()));
}

std::optional<Space> spaceNamed(std::string_view name) {
    const auto* found = std::find(spaces.begin() + 1, spaces.end(), name.substr(0, name.find("::")));
    return found == spaces.end() ? std::nullopt : std::optional(static_cast<Space>(found - spaces.begin()));
}

std::string_view nameOf(Space space) {
    return spaces[static_cast<std::size_t>(space)];
}

int bitsOf(Type type) {
    return types[static_cast<std::size_t>(type)].bits;
}

} // namespace leeway::ptx
