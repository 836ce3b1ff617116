#include "core/source/walked_arithmetic.h"

#include <algorithm>

namespace leeway {

namespace {

std::optional<std::int64_t> compute(std::string_view symbol, std::int64_t a, std::int64_t b) {
    const auto [x, y] = std::pair<std::uint64_t, std::uint64_t>(a, b);
    const bool isShift = symbol == "<<" || symbol == ">>";
    if (isShift && y > 63)
        return std::nullopt;
    switch (symbol.front()) {
    case '+': return x + y;
    case '-': return x - y;
    case '*': return x * y;
    case '/': return b > 0 || b < -1 ? std::optional(a / b) : std::nullopt;
    case '%': return b > 0 || b < -1 ? std::optional(a % b) : std::nullopt;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '=': return a == b;
    case '!': return a != b;
    case '<': return isShift ? static_cast<std::int64_t>(x << y) : symbol == "<" ? a < b : a <= b;
    case '>': return isShift ? a >> b : symbol == ">" ? a > b : a >= b;
    case 'm': return symbol == "min" ? std::min(a, b) : std::max(a, b);
    default: return std::nullopt;
    }
}

} // namespace

WalkedValue convertedTo(const Syntax::Type& type, WalkedValue value) {
    if (type.pointerDepth > 0 || type.isArray() || value.members)
        return value;
    if (type.kind == Syntax::Type::Kind::Bool)
        return {truthOf(value)};
    if (!type.isInteger() || !value.number || value.buffer)
        return {};
    switch (const std::int64_t number = *value.number; type.scalar) {
    case ScalarType::I8: return {static_cast<std::int8_t>(number)};
    case ScalarType::U8: return {static_cast<std::uint8_t>(number)};
    case ScalarType::I16: return {static_cast<std::int16_t>(number)};
    case ScalarType::U16: return {static_cast<std::uint16_t>(number)};
    case ScalarType::I32: return {static_cast<std::int32_t>(number)};
    case ScalarType::U32: return {static_cast<std::uint32_t>(number)};
    default: return value;
    }
}

WalkedValue combined(std::string_view symbol, const WalkedValue& left, const Syntax::Type& leftType,
                     const WalkedValue& right, const Syntax::Type& rightType) {
    const bool isKnown = left.number && right.number;
    const bool adds = symbol == "+" || symbol == "-";
    if (adds && (leftType.pointeeBytes == 0) != (rightType.pointeeBytes == 0)) {
        WalkedValue moved{.buffer = left.buffer ? left.buffer : right.buffer};
        const auto scaled = [](std::int64_t number, std::uint64_t bytes) {
            return static_cast<std::int64_t>(number * std::max<std::uint64_t>(bytes, 1));
        };
        if (isKnown && moved.buffer)
            moved.number = compute(symbol, scaled(*left.number, rightType.pointeeBytes),
                                   scaled(*right.number, leftType.pointeeBytes));
        return moved;
    }
    if (left.buffer != right.buffer)
        return isKnown && (symbol == "==" || symbol == "!=") ? WalkedValue{symbol == "!="} : WalkedValue{};
    if (!isKnown)
        return {};
    const std::optional<std::int64_t> result = compute(symbol, *left.number, *right.number);
    if (symbol == "-" && leftType.pointeeBytes > 0)
        return {*result / static_cast<std::int64_t>(leftType.pointeeBytes)};
    return {result};
}

std::optional<bool> truthOf(const WalkedValue& value) {
    if (value.buffer)
        return true;
    return value.number ? std::optional(*value.number != 0) : std::nullopt;
}

} // namespace leeway
