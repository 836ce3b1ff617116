// Integer arithmetic. A 16-bit instruction extends its sources where the upper bits matter, and works in 32 bits.

#include "gpu-backends/emulator/instructions/families.h"

#include <algorithm>
#include <limits>

namespace leeway::emulator {
namespace {

__extension__ using S128 = __int128;
__extension__ using U128 = unsigned __int128;

template <typename T>
using Doubled = std::conditional_t<sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, S64, U64>,
                                   std::conditional_t<std::is_signed_v<T>, S128, U128>>;

template <typename Value>
Value highProduct(Value a, Value b) {
    using T = ScalarOf<Value>;
    return as<T>(as<Doubled<T>>(a) * b >> 8 * sizeof(T));
}

/// PTX leaves division by zero to the card, which gives all ones.
template <typename Value>
Value quotient(Value a, Value b) {
    using T = ScalarOf<Value>;
    const auto overflows = std::is_signed_v<T> && b == T(-1) && a == std::numeric_limits<T>::min();
    const Value divisor = pick(b == T{0} || overflows, T{1}, b);
    // A double holds every 32-bit quotient closely enough, and divides in vectors.
    using Exact = std::conditional_t<sizeof(T) == 4, double, T>;
    return pick(b == T{0}, T(-1), as<T>(as<Exact>(a) / as<Exact>(divisor)));
}

template <typename Value>
auto remainder(Value a, Value b) {
    using Word = WordOf<ScalarOf<Value>>;
    return pick(as<Word>(b) == Word{0}, Word(-1), as<Word>(a) - as<Word>(quotient(a, b)) * as<Word>(b));
}

S32 saturated(S64 value) {
    return static_cast<S32>(std::clamp<S64>(value, INT32_MIN, INT32_MAX));
}

Slot saturatedSum(Builder& ops, Slot a, Slot b) {
    return ops.applyPlain([](S32 x, S32 y) { return saturated(S64{x} + y); }, a, b);
}

Type takeIntegerType(Decoding& d, bool mayBePacked = false) {
    const Type type = d.takeType();
    if (type == Type::Pred || type > (mayBePacked ? Type::S16x2 : Type::S64))
        throw Unsupported{};
    return type;
}

/// Applies a rule to the two extended sources, or to each half of a packed pair.
template <typename Rule>
Slot onSources(Decoding& d, Type type, Rule rule) {
    const Slot a = d.readExtended(1, type);
    const Slot b = d.readExtended(2, type);
    if (type != Type::U16x2 && type != Type::S16x2)
        return rule(type, a, b);
    const Type half = type == Type::U16x2 ? Type::U16 : Type::S16;
    const auto upper = [&](Slot pair) {
        return d.extend(d.ops.calculate<U32>([](auto x) { return x >> 16; }, pair), half);
    };
    const Slot low = rule(half, d.extend(a, half), d.extend(b, half));
    const Slot high = rule(half, upper(a), upper(b));
    return d.ops.calculate<U32, U32>([](auto l, auto h) { return (l & 0xFFFF) | h << 16; }, low, high);
}

/// The carry is that of an addition. A subtraction adds the complement, so there it is set when nothing is borrowed.
void writeSumWithCarry(Decoding& d, Type type, Slot a, Slot b, Slot carryIn) {
    const bool setsCarry = d.take("cc");
    d.write(withBits(type, [&]<typename T>(T) {
        const Slot sum = d.ops.calculate<T, T, U32>([](auto x, auto y, auto c) { return x + y + c; }, a, b, carryIn);
        if (setsCarry)
            d.ops.move(d.ops.carry(), d.ops.calculate<T, T, U32>(
                                          [](auto x, auto s, auto c) { return pick(s < x, 1U, pick(s == x, c, 0U)); },
                                          a, sum, carryIn));
        return sum;
    }));
}

bool hasCarry(Decoding& d) {
    return d.mnemonic().ends_with('c') || d.has("cc");
}

Slot carryIn(Decoding& d, U32 otherwise) {
    return d.mnemonic().ends_with('c') ? d.ops.carry() : d.ops.constant(otherwise);
}

void add(Decoding& d) {
    const Type type = takeIntegerType(d, true);
    if (hasCarry(d))
        return writeSumWithCarry(d, type, d.read(1, type), d.read(2, type), carryIn(d, 0));
    const bool saturates = d.take("sat");
    d.write(onSources(d, type,
                      [&](Type, Slot a, Slot b) { return saturates ? saturatedSum(d.ops, a, b) : d.ops.add(a, b); }));
}

void subtract(Decoding& d) {
    const Type type = takeIntegerType(d);
    const Slot a = d.read(1, type);
    const Slot b = d.read(2, type);
    if (hasCarry(d))
        writeSumWithCarry(d, type, a, d.ops.invert(b), carryIn(d, 1));
    else if (d.take("sat"))
        d.write(d.ops.applyPlain([](S32 x, S32 y) { return saturated(S64{x} - y); }, a, b));
    else
        d.write(withBits(
            type, [&]<typename T>(T) { return d.ops.calculate<T, T>([](auto x, auto y) { return x - y; }, a, b); }));
}

enum class Part { Low, High, Wide };

template <int Shift>
Slot widenedAndShifted(Builder& ops, Type type, Slot value) {
    return ptx::isSigned(type) ? ops.calculate<S32>([](auto x) { return as<U64>(x) << Shift; }, value)
                               : ops.calculate<U32>([](auto x) { return as<U64>(x) << Shift; }, value);
}

Slot product(Decoding& d, Type type, Part part) {
    const Slot a = d.readExtended(1, type);
    const Slot b = d.readExtended(2, type);
    if (part == Part::Low || ptx::bitsOf(type) < 32) {
        const Slot low = withBits(
            type, [&]<typename T>(T) { return d.ops.calculate<T, T>([](auto x, auto y) { return x * y; }, a, b); });
        return part == Part::High ? d.ops.calculate<U32>([](auto x) { return x >> 16; }, low) : low;
    }
    if (part == Part::High)
        return withInteger(type, [&]<typename T>(T) {
            if constexpr (sizeof(T) == 8)
                return d.ops.apply<&highProduct<T>>(a, b);
            else
                return d.ops.calculate<T, T>([](auto x, auto y) { return highProduct(x, y); }, a, b);
        });
    // Most of these scale an index by 4 or 8, and a shift is far cheaper in vectors.
    const ptx::Operand& factor = d.operand(2);
    if (factor.kind == ptx::Operand::Kind::Integer && (factor.value == 4 || factor.value == 8))
        return factor.value == 4 ? widenedAndShifted<2>(d.ops, type, a) : widenedAndShifted<3>(d.ops, type, a);
    return ptx::isSigned(type) ? d.ops.calculate<S32, S32>([](auto x, auto y) { return as<S64>(x) * y; }, a, b)
                               : d.ops.calculate<U32, U32>([](auto x, auto y) { return as<U64>(x) * y; }, a, b);
}

Slot product24(Decoding& d, Type type, Part part) {
    const auto meaning = [](U32 a, U32 b, U32 isSigned, U32 shift) {
        const auto extended = [&](U32 x) { return isSigned ? S64{static_cast<S32>(x << 8) >> 8} : S64{x & 0xFFFFFF}; };
        return static_cast<U32>(extended(a) * extended(b) >> shift);
    };
    return d.ops.applyPlain(meaning, d.read(1, type), d.read(2, type), d.ops.constant(ptx::isSigned(type)),
                            d.ops.constant(part == Part::High ? 16 : 0));
}

void multiply(Decoding& d) {
    const auto part = static_cast<Part>(d.requireOneOf({"lo", "hi", "wide"}));
    const Type type = takeIntegerType(d);
    d.write(d.mnemonic() == "mul24" ? product24(d, type, part) : product(d, type, part));
}

void multiplyAdd(Decoding& d) {
    const auto part = static_cast<Part>(d.requireOneOf({"lo", "hi", "wide"}));
    const Type type = takeIntegerType(d);
    if (d.mnemonic() == "mad" && part == Part::Low && !isWide(type) && !hasCarry(d))
        return d.write(d.ops.calculate<U32, U32, U32>([](auto a, auto b, auto c) { return a * b + c; }, d.read(1, type),
                                                      d.read(2, type), d.read(3, type)));
    const Slot a = d.mnemonic() == "mad24" ? product24(d, type, part) : product(d, type, part);
    const Slot b = d.read(3, a.wide ? Type::B64 : Type::B32);
    if (hasCarry(d))
        writeSumWithCarry(d, type, a, b, carryIn(d, 0));
    else
        d.write(d.take("sat") ? saturatedSum(d.ops, a, b) : d.ops.add(a, b));
}

void divide(Decoding& d) {
    d.write(onSources(d, takeIntegerType(d), [&](Type type, Slot a, Slot b) {
        return withInteger(type, [&]<typename T>(T) {
            if constexpr (sizeof(T) == 8)
                return d.mnemonic() == "div" ? d.ops.apply<&quotient<T>>(a, b) : d.ops.apply<&remainder<T>>(a, b);
            else if (d.mnemonic() == "div")
                return d.ops.calculate<T, T>([](auto x, auto y) { return quotient(x, y); }, a, b);
            else
                return d.ops.calculate<T, T>([](auto x, auto y) { return remainder(x, y); }, a, b);
        });
    }));
}

void extreme(Decoding& d) {
    const bool clampsAtZero = d.take("relu");
    d.write(onSources(d, takeIntegerType(d, true), [&](Type type, Slot a, Slot b) {
        return withInteger(type, [&]<typename T>(T) {
            const auto larger = [](auto x, auto y) { return greater(x, y); };
            const Slot result = d.mnemonic() == "max"
                                    ? d.ops.calculate<T, T>(larger, a, b)
                                    : d.ops.calculate<T, T>([](auto x, auto y) { return lesser(x, y); }, a, b);
            return clampsAtZero ? d.ops.calculate<T, T>(larger, result, d.ops.constant(0, result.wide)) : result;
        });
    }));
}

void absolute(Decoding& d) {
    const Type type = takeIntegerType(d);
    d.write(withBits(type, [&]<typename T>(T) {
        return d.ops.calculate<T>([](auto a) { return pick(as<std::make_signed_t<T>>(a) < 0, -a, a); },
                                  d.readExtended(1, type));
    }));
}

void negate(Decoding& d) {
    const Type type = takeIntegerType(d);
    d.write(
        withBits(type, [&]<typename T>(T) { return d.ops.calculate<T>([](auto a) { return -a; }, d.read(1, type)); }));
}

void sumOfDifference(Decoding& d) {
    const Type type = takeIntegerType(d);
    d.write(withInteger(type, [&]<typename T>(T) {
        using Word = WordOf<T>;
        return d.ops.applyPlain([](T a, T b, Word c) { return c + (a < b ? Word(b) - Word(a) : Word(a) - Word(b)); },
                                d.readExtended(1, type), d.readExtended(2, type), d.read(3, type));
    }));
}

/// `form` has the bits of each element of `a` from bit 8, the first byte of `b` from bit 2, and a bit for the sign of
/// each.
U32 dotProduct(U32 a, U32 b, U32 sum, U32 form) {
    const auto element = [](U32 word, U32 index, U32 bits, bool isSigned) {
        const U32 top = word << (32 - bits * (index + 1));
        return isSigned ? static_cast<U32>(static_cast<S32>(top) >> (32 - bits)) : top >> (32 - bits);
    };
    const U32 bits = form >> 8;
    for (U32 i = 0; i < 32 / bits; ++i)
        sum += element(a, i, bits, form & 1) * element(b, i + (form >> 2 & 3), 8, form & 2);
    return sum;
}

void dot(Decoding& d) {
    U32 form = d.mnemonic() == "dp4a" ? 8 << 8 : 16 << 8 | d.requireOneOf({"lo", "hi"}) << 3;
    form |= ptx::isSigned(d.takeType()) ? 1 : 0;
    form |= ptx::isSigned(d.takeType()) ? 2 : 0;
    d.write(d.ops.applyPlain<&dotProduct>(d.read(1, Type::B32), d.read(2, Type::B32), d.read(3, Type::B32),
                                          d.ops.constant(form)));
}

constexpr auto rules = std::to_array<Rule>({
    {"add", add},
    {"addc", add},
    {"sub", subtract},
    {"subc", subtract},
    {"mul", multiply},
    {"mul24", multiply},
    {"mad", multiplyAdd},
    {"madc", multiplyAdd},
    {"mad24", multiplyAdd},
    {"div", divide},
    {"rem", divide},
    {"min", extreme},
    {"max", extreme},
    {"abs", absolute},
    {"neg", negate},
    {"sad", sumOfDifference},
    {"dp4a", dot},
    {"dp2a", dot},
});

} // namespace

Rules integerRules() {
    return rules;
}

} // namespace leeway::emulator
