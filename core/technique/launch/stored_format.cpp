#include "core/technique/launch/stored_format.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>

namespace leeway {

namespace {

struct Description {
    std::string_view name;
    ScalarType carrier;
    ValueRange limits;
};

/// In the order of StoredType.
constexpr auto descriptions = std::to_array<Description>({
    {"f64", ScalarType::F64, {-DBL_MAX, DBL_MAX}},
    {"f32", ScalarType::F32, {-FLT_MAX, FLT_MAX}},
    {"f16", ScalarType::F16, {-65504, 65504}},
    {"bf16", ScalarType::BF16, {-0x1.fep127, 0x1.fep127}},
    {"e4m3", ScalarType::U8, {-448, 448}},
    {"e5m2", ScalarType::U8, {-57344, 57344}},
    {"i16", ScalarType::I16, {-32768, 32767}},
    {"u16", ScalarType::U16, {0, 65535}},
    {"i8", ScalarType::I8, {-128, 127}},
    {"u8", ScalarType::U8, {0, 255}},
});

constexpr int signBit = 0x80;
constexpr int notANumber = 0x7f;
constexpr int e5m2Infinity = 0x7c;

const Description& describe(StoredType type) {
    return descriptions[static_cast<std::size_t>(type)];
}

double roundedTo(ScalarType type, double value) {
    return type == ScalarType::F32 ? static_cast<float>(value) : value;
}

int encodeFloat8(double value, const Float8& fields, double largest) {
    if (std::isnan(value))
        return notANumber;
    const double magnitude = std::min(std::abs(value), largest);
    const int exponent = std::max(std::ilogb(magnitude), 1 - fields.bias);
    return (std::signbit(value) ? signBit : 0) + ((exponent + fields.bias - 1) << fields.fractionBits) +
           static_cast<int>(std::nearbyint(std::ldexp(magnitude, fields.fractionBits - exponent)));
}

double decodeFloat8(int bits, const Float8& fields) {
    const int code = bits & ~signBit;
    const int exponent = std::max(code >> fields.fractionBits, 1);
    double magnitude =
        std::ldexp(code - ((exponent - 1) << fields.fractionBits), exponent - fields.bias - fields.fractionBits);
    if (code > fields.largestCode)
        magnitude = code == e5m2Infinity ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
    return (bits & signBit) != 0 ? -magnitude : magnitude;
}

template <typename Convert>
Array converted(const Array& from, ScalarType type, Convert convert) {
    std::string bytes(from.size() * sizeOf(type), '\0');
    const std::span<const std::byte> source = from.data.bytes();
    auto* to = reinterpret_cast<std::byte*>(bytes.data());
    const std::size_t fromBytes = sizeOf(from.type);
    const std::size_t toBytes = sizeOf(type);
    for (const std::byte *at = source.data(), *end = at + source.size(); at != end; at += fromBytes, to += toBytes)
        storeScalar(type, convert(loadScalar(from.type, at)), to);
    return {type, from.shape, Blob(std::move(bytes))};
}

} // namespace

ValueRange spanning(std::optional<ValueRange> one, ValueRange other) {
    return one ? ValueRange{std::min(one->least, other.least), std::max(one->most, other.most)} : other;
}

double Scale::step() const {
    return std::ldexp(units, exponent);
}

std::string_view nameOf(StoredType type) {
    return describe(type).name;
}

std::optional<StoredType> storedTypeNamed(std::string_view name) {
    const auto* found = std::ranges::find(descriptions, name, &Description::name);
    return found == descriptions.end() ? std::nullopt
                                       : std::optional(static_cast<StoredType>(found - descriptions.begin()));
}

bool isInteger(StoredType type) {
    return type >= StoredType::I16;
}

ScalarType carrierOf(StoredType type) {
    return describe(type).carrier;
}

ValueRange limitsOf(StoredType type) {
    return describe(type).limits;
}

std::optional<Float8> float8Of(StoredType type) {
    if (type == StoredType::E4M3)
        return Float8{3, 7, 0x7e};
    return type == StoredType::E5M2 ? std::optional(Float8{2, 15, 0x7b}) : std::nullopt;
}

Scale scaleFor(StoredType integer, ValueRange range) {
    constexpr int unitBits = 10;
    const ValueRange limits = limitsOf(integer);
    const double steps = limits.most - limits.least;
    const double magnitude = std::max(std::abs(range.least), std::abs(range.most));
    // A float must hold each count of steps exactly, and the step's reciprocal too must be a normal float.
    const double wanted = std::max({range.most / steps - range.least / steps, magnitude * 0x1p-22, 0x1p-120});
    if (magnitude == 0)
        return {};
    Scale scale{.exponent = std::ilogb(wanted) + 1 - unitBits};
    scale.units = static_cast<int>(std::ceil(std::ldexp(wanted, -scale.exponent)));
    for (; scale.units % 2 == 0; scale.units /= 2)
        ++scale.exponent;
    scale.zero = static_cast<int>(std::nearbyint(range.least / scale.step()) - limits.least);
    return scale;
}

std::optional<ValueRange> rangeOf(const Array& array) {
    ValueRange range{HUGE_VAL, -HUGE_VAL};
    for (std::uint64_t i = 0, size = array.size(); i < size; ++i)
        if (const double value = array.at(i); std::isfinite(value))
            range = {std::min(range.least, value), std::max(range.most, value)};
    return range.least <= range.most ? std::optional(range) : std::nullopt;
}

double encode(double value, ScalarType declared, const StoredFormat& format) {
    const ValueRange limits = limitsOf(format.type);
    if (const auto fields = float8Of(format.type))
        return encodeFloat8(value, *fields, limits.most);
    if (!isInteger(format.type))
        return fits(carrierOf(format.type), value) ? value : value * HUGE_VAL;
    if (const std::optional<Scale>& scale = format.scale) {
        const double steps = roundedTo(declared, value * roundedTo(declared, 1 / scale->step()));
        value = (std::isnan(steps) ? 0 : std::nearbyint(steps)) - scale->zero;
    }
    return std::clamp(value, limits.least, limits.most);
}

Array toStored(const Array& declared, const StoredFormat& format) {
    const bool isPlain = !isInteger(format.type) && !float8Of(format.type);
    return converted(declared, carrierOf(format.type),
                     [&](double value) { return isPlain ? value : encode(value, declared.type, format); });
}

Array toDeclared(const Array& stored, const StoredFormat& format, ScalarType declared) {
    const std::optional<Float8> fields = float8Of(format.type);
    return converted(stored, declared, [&](double carried) {
        if (fields)
            return decodeFloat8(static_cast<int>(carried), *fields);
        return format.scale ? (carried + format.scale->zero) * format.scale->step() : carried;
    });
}

} // namespace leeway
