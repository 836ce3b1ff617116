#include "gpu-backends/emulator/instructions/small_float.h"

#include "gpu-backends/emulator/instructions/float_math.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

struct Format {
    int exponentBits;
    int fractionBits;
    U32 largest; ///< The bits of the largest finite value.
};

Format formatOf(Type type) {
    switch (type) {
    case Type::E4M3x2: return {4, 3, 0x7E};
    case Type::E5M2x2: return {5, 2, 0x7B};
    case Type::TF32: return {8, 10, 0x3FBFF};
    default: return isBfloat(type) ? Format{8, 7, 0x7F7F} : Format{5, 10, 0x7BFF};
    }
}

} // namespace

U32 roundToSmallFloat(double value, Type type, Rounding rounding, bool staysFinite) {
    const Format format = formatOf(type);
    const U32 sign = 1U << (format.exponentBits + format.fractionBits);
    const int padding = type == Type::TF32 ? 13 : 0;
    if (std::isnan(value))
        return (sign - 1) << padding;

    const bool isNegative = std::signbit(value);
    const bool truncates = rounding == Rounding::Zero || rounding == (isNegative ? Rounding::Up : Rounding::Down);
    U64 encoded = UINT64_MAX;
    if (std::isfinite(value)) {
        const int bias = (1 << (format.exponentBits - 1)) - 1;
        const int exponent = std::max(std::ilogb(value), 1 - bias);
        const double scaled = std::ldexp(std::abs(value), format.fractionBits - exponent);
        const double whole = rounding == Rounding::Nearest ? std::rint(scaled)

                             : truncates ? std::floor(scaled)
                                         : std::ceil(scaled);
        // A significand that rounds up to the next power of two carries into the exponent by itself.
        encoded = (static_cast<U64>(exponent + bias - 1) << format.fractionBits) + static_cast<U64>(whole);
    }
    if (encoded > format.largest)
        encoded = staysFinite || (truncates && std::isfinite(value)) ? format.largest : format.largest + 1;
    return (static_cast<U32>(encoded) | (isNegative ? sign : 0)) << padding;
}

U32 roundAwayToTf32(U32 bits, U32 staysFinite) {
    constexpr U32 lastPlace = 0x2000;
    const auto isFinite = [](U32 x) { return std::isfinite(std::bit_cast<float>(x)); };
    const U32 rounded = (isFinite(bits) ? bits + lastPlace / 2 : bits) & -lastPlace;
    return staysFinite && !isFinite(rounded) ? rounded - lastPlace : rounded;
}

U32 narrowedNan(double value, Type type) {
    const Format format = formatOf(type);
    const auto payload = static_cast<U32>(bitsOf(value) << 12 >> (64 - format.fractionBits));
    return (std::signbit(value) ? 0x8000 : 0) | (format.largest + 1) | 1U << (format.fractionBits - 1) | payload;
}

float fromFp8(U32 bits, Type type) {
    if (type == Type::E5M2x2)
        return fromHalf(bits << 8);
    // Moved into an f16, an e4m3 has a bias that is 8 too large.
    return (bits & 0x7F) == 0x7F ? NAN : fromHalf((bits & 0x80) << 8 | (bits & 0x7F) << 7) * 256;
}

} // namespace leeway::emulator
