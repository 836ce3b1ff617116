// cvt

#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"
#include "gpu-backends/emulator/instructions/small_float.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

template <typename To>
constexpr auto truncatedToInteger = []<typename Value>(Value value) {
    using From = ScalarOf<Value>;
    using Limits = std::numeric_limits<To>;
    constexpr auto lowest = static_cast<From>(Limits::min());
    constexpr From tooHigh = static_cast<From>(To{1} << (Limits::digits - 1)) * 2;
    constexpr To ofNan = sizeof(To) == 8 || sizeof(From) == 8 ? static_cast<To>(signBit<To>) : 0;
    const Value above = pick(value > lowest, value, lowest);
    const auto inRange = as<To>(pick(above < tooHigh, above, 0));
    return pick(isnan(value), ofNan, pick(value >= tooHigh, Limits::max(), inRange));
};

/// Keeps a trace of the bits that a double drops, so that rounding it further is right.
template <typename T>
double roundedToOdd(T value) {
    const bool isNegative = std::cmp_less(value, 0);
    U64 magnitude = isNegative ? -static_cast<U64>(value) : static_cast<U64>(value);
    if (magnitude >> 53 && magnitude & 0x7FF)
        magnitude = (magnitude & ~U64{0x7FF}) | 0x800;
    return isNegative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude);
}

template <typename T>
U64 clampedInteger(T value, S64 lowest, U64 highest) {
    return std::cmp_less(value, lowest) ? lowest : std::cmp_greater(value, highest) ? highest : static_cast<U64>(value);
}

Slot clampTo(Builder& ops, Type to, Slot value, Type from) {
    const U64 highest = UINT64_MAX >> (64 - ptx::bitsOf(to) + ptx::isSigned(to));
    const Slot low = ops.constant(ptx::isSigned(to) ? ~highest : 0, true);
    const Slot high = ops.constant(highest, true);
    return ops.resize(
        withInteger(from, [&]<typename T>(T) { return ops.applyPlain<&clampedInteger<T>>(value, low, high); }),
        isWide(to));
}

Slot roundToWhole(Decoding& d, Slot value, std::size_t direction) {
    return withFloat(value.wide ? Type::F64 : Type::F32, [&]<typename T>(T) {
        switch (static_cast<Rounding>(direction)) {
        case Rounding::Zero: return d.ops.calculate<T>([](auto x) { return canonical(trunc(x)); }, value);
        case Rounding::Down: return d.ops.calculate<T>([](auto x) { return canonical(floor(x)); }, value);
        case Rounding::Up: return d.ops.calculate<T>([](auto x) { return canonical(ceil(x)); }, value);
        default: return d.ops.calculate<T>([](auto x) { return canonical(rint(x)); }, value);
        }
    });
}

class Conversion {
public:
    explicit Conversion(Decoding& d)
        : m_d(d), m_ops(d.ops), m_to(d.takeType()), m_from(d.takeType()), m_flushes(d.take("ftz")),
          m_saturates(d.take("sat")), m_clampsAtZero(d.take("relu")), m_staysFinite(d.take("satfinite")),
          m_whole(d.takeOneOf({"rni", "rzi", "rmi", "rpi"})), m_rounding(d.takeRounding().value_or(Rounding::Nearest)) {
    }

    void decode() {
        if (!ptx::isFloat(m_to)) {
            const Slot value = ptx::isFloat(m_from) ? floatToInteger() : integerToInteger();
            return m_d.write(m_d.operand(0), m_d.extend(value, m_to), ptx::isSigned(m_to));
        }
        if (!ptx::isFloat(m_from))
            return m_d.write(integerToFloat());
        if (partsOf(m_to) == 1)
            return m_d.write(toFloat(readFloat(1, 0)));
        // Of two sources, the first goes to the upper half.
        const Slot high = toFloat(readFloat(1, partsOf(m_from) - 1));
        const Slot low = toFloat(readFloat(partsOf(m_from) == 2 ? 1 : 2, 0));
        m_d.write(isHalf(m_to) ? packHalves(m_ops, low, high)
                               : m_ops.applyPlain([](U32 l, U32 h) { return l | h << 8; }, low, high));
    }

private:
    /// As an f32 or an f64.
    Slot readFloat(std::size_t index, int part) {
        const Slot value = m_d.read(index, m_from);
        if (isHalf(m_from))
            return widenHalf(m_ops, m_from, value, part);
        if (partsOf(m_from) == 1)
            return flushIf(m_ops, m_flushes && m_from == Type::F32 && m_to != Type::F16, value);
        const auto meaning = [](U32 pair, U32 shift, U32 type) {
            return fromFp8(pair >> shift & 0xFF, static_cast<Type>(type));
        };
        return m_ops.applyPlain(meaning, value, m_ops.constant(8 * part), m_ops.constant(static_cast<U32>(m_from)));
    }

    Slot integerToInteger() {
        const Slot value = m_d.readExtended(1, m_from);
        return m_saturates ? clampTo(m_ops, m_to, value, m_from)
                           : m_ops.resize(value, isWide(m_to), ptx::isSigned(m_from));
    }

    Slot floatToInteger() {
        if (!m_whole)
            throw Unsupported{"it does not say how to round"};
        Slot value = readFloat(1, 0);
        if (static_cast<Rounding>(*m_whole) != Rounding::Zero)
            value = roundToWhole(m_d, value, *m_whole);
        const Slot result = withInteger(m_to, [&]<typename To>(To) {
            return value.wide ? m_ops.calculate<double>(truncatedToInteger<To>, value)
                              : m_ops.calculate<float>(truncatedToInteger<To>, value);
        });
        if (ptx::bitsOf(m_to) >= 32)
            return result;
        const Slot clamped = clampTo(m_ops, m_to, result, m_to);
        const auto unlessNan = [](U32 number, double x, U32 ofNan) { return std::isnan(x) ? ofNan : number; };
        return value.wide ? m_ops.applyPlain(unlessNan, clamped, value, m_ops.constant(1U << (ptx::bitsOf(m_to) - 1)))
                          : clamped;
    }

    Slot integerToFloat() {
        const Slot value = m_d.readExtended(1, m_from);
        if (isHalf(m_to))
            return toFloat(
                withInteger(m_from, [&]<typename T>(T) { return m_ops.applyPlain<&roundedToOdd<T>>(value); }));
        const RoundingScope scope(m_ops, m_rounding);
        return saturateIf(m_ops, m_saturates, withInteger(m_from, [&]<typename From>(From) {
                              return withFloat(m_to, [&]<typename To>(To) {
                                  // Some hosts convert by subtracting, which gives -0 when rounding down.
                                  return m_ops.calculate<From>(
                                      [](auto x) { return pick(x == From{0}, To{0}, as<To>(x)); }, value);
                              });
                          }));
    }

    Slot toFloat(Slot value) {
        if (m_whole)
            value = roundToWhole(m_d, value, *m_whole);
        value = saturateIf(m_ops, m_saturates, value);
        if (m_clampsAtZero)
            value = m_ops.calculate<float>(rectified, value);
        if (m_to == Type::F64)
            return value.wide ? value : widened(value);
        if (m_to == Type::F32)
            return flushIf(m_ops, m_flushes, value.wide ? narrowed(value) : canonicalUnlessCopied(value));
        if (isHalf(m_to) && !value.wide && m_rounding == Rounding::Nearest && !m_staysFinite)
            return narrowToHalf(m_ops, m_to, value);
        const auto meaning = [](double x, U32 type, U32 rounding, U32 staysFinite) {
            return roundToSmallFloat(x, static_cast<Type>(type), static_cast<Rounding>(rounding), staysFinite);
        };
        const Slot type = m_ops.constant(static_cast<U32>(m_to));
        const Slot rounded =
            m_ops.applyPlain(meaning, value.wide ? value : widened(value), type,
                             m_ops.constant(static_cast<U32>(m_rounding)), m_ops.constant(m_staysFinite));
        const auto keepingNan = [](U32 bits, double x, U32 to) {
            return std::isnan(x) ? narrowedNan(x, static_cast<Type>(to)) : bits;
        };
        return value.wide ? m_ops.applyPlain(keepingNan, rounded, value, type) : rounded;
    }

    Slot canonicalUnlessCopied(Slot value) {
        return m_from == Type::F16 || m_flushes ? m_ops.calculate<float>([](auto x) { return canonical(x); }, value)
                                                : value;
    }

    // Between f32 and f64, hosts and cards alike keep a NaN's sign and payload.
    Slot widened(Slot value) {
        return m_ops.calculate<float>([](auto x) { return as<double>(x); }, value);
    }

    Slot narrowed(Slot value) {
        const RoundingScope scope(m_ops, m_rounding);
        return m_ops.calculate<double>([](auto x) { return as<float>(x); }, value);
    }

    Decoding& m_d;
    Builder& m_ops;
    Type m_to;
    Type m_from;
    bool m_flushes;
    bool m_saturates;
    bool m_clampsAtZero;
    bool m_staysFinite;
    std::optional<std::size_t> m_whole; ///< How to round to a whole number, in the order of Rounding.
    Rounding m_rounding;
};

/// Two saturated integers side by side, the first uppermost, below what is left of a third source.
void pack(Decoding& d) {
    d.requireOneOf({"sat"});
    const std::size_t type = d.requireOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
    const U32 bits = 2U << type / 2;
    d.requireOneOf({"s32"});
    const Slot rest = d.take("b32") ? d.read(3, Type::B32) : d.ops.constant(0);
    const auto narrowed = [&](std::size_t index) {
        const auto meaning = [](S32 x, S32 lowest, S32 mask) {
            return std::min(std::max(x, lowest), lowest + mask) & mask;
        };
        return d.ops.applyPlain(meaning, d.read(index, Type::S32), d.ops.constant(type % 2 ? -(1U << (bits - 1)) : 0),
                                d.ops.constant((1U << bits) - 1));
    };
    d.write(d.ops.applyPlain([](U32 a, U32 b, U32 c, U32 n) { return (c << n | a) << n | b; }, narrowed(1), narrowed(2),
                             rest, d.ops.constant(bits)));
}

void convert(Decoding& d) {
    if (d.take("pack"))
        return pack(d);
    if (d.has("tf32") && d.take("rna") && d.take("tf32") && d.take("f32"))
        return d.write(d.ops.apply<&roundAwayToTf32>(d.read(1, Type::F32), d.ops.constant(d.take("satfinite"))));
    Conversion(d).decode();
}

constexpr auto rules = std::to_array<Rule>({{"cvt", convert}});

} // namespace

Rules convertRules() {
    return rules;
}

} // namespace leeway::emulator
