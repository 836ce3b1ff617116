#include "core/job/scalar.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace leeway {

namespace {

/// A 16-bit binary floating-point format.
template <int FractionBits>
struct Float16 {
    static constexpr int bias = (1 << (14 - FractionBits)) - 1;
    static constexpr unsigned infinity = 0x7fffU >> FractionBits << FractionBits;
    std::uint16_t bits;

    Float16() = default;
    explicit Float16(double value) {
        const double magnitude = std::abs(value);
        unsigned encoded = infinity;
        if (std::isnan(value)) {
            encoded |= 1U << (FractionBits - 1);
        } else if (magnitude < std::ldexp(1.0, bias + 1)) {
            // A significand that rounds up to the next power of two carries into the exponent by itself.
            const int exponent = std::max(std::ilogb(magnitude), 1 - bias);
            encoded = ((exponent + bias - 1) << FractionBits) +
                      static_cast<unsigned>(std::nearbyint(std::ldexp(magnitude, FractionBits - exponent)));
        }
        bits = encoded | (std::signbit(value) ? 0x8000U : 0U);
    }

    explicit operator double() const {
        const unsigned magnitude = bits & 0x7fffU;
        const int exponent = static_cast<int>(magnitude >> FractionBits);
        double value = magnitude == infinity ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
        if (magnitude < infinity) {
            const unsigned significand = (magnitude & ((1U << FractionBits) - 1)) | (exponent ? 1U << FractionBits : 0);
            value = std::ldexp(significand, std::max(exponent, 1) - bias - FractionBits);
        }
        return bits & 0x8000U ? -value : value;
    }
};

/// Calls `use` with a zero of the C++ type that stands for `type`.
template <typename Use>
auto withType(ScalarType type, Use use) {
    switch (type) {
    case ScalarType::F64: return use(double{});
    case ScalarType::F32: return use(float{});
    case ScalarType::F16: return use(Float16<10>{});
    case ScalarType::BF16: return use(Float16<7>{});
    case ScalarType::I8: return use(std::int8_t{});
    case ScalarType::U8: return use(std::uint8_t{});
    case ScalarType::I16: return use(std::int16_t{});
    case ScalarType::U16: return use(std::uint16_t{});
    case ScalarType::I32: return use(std::int32_t{});
    case ScalarType::U32: return use(std::uint32_t{});
    case ScalarType::I64: return use(std::int64_t{});
    case ScalarType::U64: break;
    }
    return use(std::uint64_t{});
}

} // namespace

std::optional<ScalarType> scalarTypeNamed(std::string_view name) {
    const auto* found = std::ranges::find(scalarTypeNames, name);
    if (found == scalarTypeNames.end())
        return std::nullopt;
    return static_cast<ScalarType>(found - scalarTypeNames.begin());
}

double loadScalar(ScalarType type, const std::byte* from) {
    return withType(type, [from](auto value) {
        std::memcpy(&value, from, sizeof value);
        return static_cast<double>(value);
    });
}

bool fits(ScalarType type, double value) {
    return withType(type, [value]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            const double whole = std::nearbyint(value);
            return std::abs(value - whole) <= 1e-9 && whole >= static_cast<double>(std::numeric_limits<T>::min()) &&
                   whole < std::ldexp(1.0, std::numeric_limits<T>::digits);
        } else {
            return !std::isfinite(value) || std::isfinite(static_cast<double>(static_cast<T>(value)));
        }
    });
}

void storeScalar(ScalarType type, double value, std::byte* to) {
    withType(type, [=]<typename T>(T) {
        const T stored = static_cast<T>(std::is_integral_v<T> ? std::nearbyint(value) : value);
        std::memcpy(to, &stored, sizeof stored);
    });
}

} // namespace leeway
