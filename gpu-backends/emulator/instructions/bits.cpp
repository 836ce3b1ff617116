// Logic, shifts and bit fields.

#include "gpu-backends/emulator/instructions/families.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

template <typename T>
constexpr U32 bitCount = 8 * sizeof(T);

template <typename T>
T lowBits(U32 count) {
    return count >= bitCount<T> ? ~T{0} : (T{1} << count) - 1;
}

constexpr auto shiftedLeft = []<typename Value>(Value a, auto count) {
    using T = ScalarOf<Value>;
    return (a << (count & (bitCount<T> - 1))) & -as<T>(count < bitCount<T>);
};

constexpr auto shiftedRight = []<typename Value>(Value a, auto count) {
    using T = ScalarOf<Value>;
    return pick(std::is_signed_v<T> || count < bitCount<T>, a >> lesser(count, bitCount<T> - 1), T{0});
};

template <typename T>
WordOf<T> extractedField(T value, U32 start, U32 length) {
    using Word = WordOf<T>;
    start &= 0xFF;
    length &= 0xFF;
    const Word inside = lowBits<Word>(start >= bitCount<T> ? 0 : std::min(length, bitCount<T> - start));
    const bool isNegative =
        std::is_signed_v<T> && length && (Word(value) >> std::min(start + length - 1, bitCount<T> - 1) & 1);
    return (shiftedRight(Word(value), start) & inside) | (isNegative ? ~inside : 0);
}

template <typename T>
T insertedField(T field, T base, U32 start, U32 length) {
    const T mask = shiftedLeft(lowBits<T>(length & 0xFF), start & 0xFF);
    return (base & ~mask) | (shiftedLeft(field, start & 0xFF) & mask);
}

template <typename T>
T reversed(T value) {
    T result = 0;
    for (U32 bit = 0; bit < bitCount<T>; ++bit)
        result = result << 1 | (value >> bit & 1);
    return result;
}

template <typename T>
U32 highestBit(T value, U32 asShift) {
    const auto magnitude = static_cast<WordOf<T>>(std::cmp_less(value, 0) ? ~value : value);
    const U32 zeros = std::countl_zero(magnitude);
    return magnitude == 0 ? UINT32_MAX : asShift ? zeros : bitCount<T> - 1 - zeros;
}

constexpr auto permutedBytes = [](auto a, auto b, auto selectors) {
    const auto byteAt = [&](U32 i) {
        const auto selector = selectors >> 4 * i;
        const auto atTop = as<S32>(pick((selector & 4) == 0U, a, b) << (24 - 8 * (selector & 3)));
        return (as<U32>(atTop >> pick((selector & 8) == 0U, 24, 31)) & 0xFF) << 8 * i;
    };
    return byteAt(0) | byteAt(1) | byteAt(2) | byteAt(3);
};

U32 lookedUp(U32 a, U32 b, U32 c, U32 table) {
    U32 result = 0;
    for (int row = 0; row < 8; ++row)
        result |= truth(table >> row & 1) & (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

U32 nthSetBit(U32 mask, U32 base, S32 offset) {
    if (offset == 0)
        return base < 32 && (mask >> base & 1) ? base : UINT32_MAX;
    S64 left = offset < 0 ? -S64{offset} : offset;
    for (U32 position = base; position < 32; position += offset < 0 ? -1 : 1)
        if ((mask >> position & 1) && --left == 0)
            return position;
    return UINT32_MAX;
}

void logic(Decoding& d) {
    const Type type = d.takeType();
    const Slot a = d.read(1, type);
    const Slot b = d.read(2, type);
    d.write(withBits(type, [&]<typename T>(T) {
        if (d.mnemonic() == "and")
            return d.ops.calculate<T, T>([](auto x, auto y) { return x & y; }, a, b);
        if (d.mnemonic() == "or")
            return d.ops.calculate<T, T>([](auto x, auto y) { return x | y; }, a, b);
        return d.ops.calculate<T, T>([](auto x, auto y) { return x ^ y; }, a, b);
    }));
}

void invert(Decoding& d) {
    d.write(d.ops.invert(d.read(1, d.takeType())));
}

void logicalNot(Decoding& d) {
    const Type type = d.takeType();
    d.write(withBits(
        type, [&]<typename T>(T) { return d.ops.applyPlain([](T a) -> T { return !a; }, d.readExtended(1, type)); }));
}

void lookUp(Decoding& d) {
    const Type type = d.takeType();
    const Slot bits = d.ops.apply<&lookedUp>(d.read(1, type), d.read(2, type), d.read(3, type), d.read(4, type));
    const auto isOr = d.takeOneOf({"and", "or"});
    if (!isOr)
        return d.write(bits);
    const auto meaning = [](U32 value, U32 other, U32 either) {
        return truth(either ? value || other : value && other);
    };
    const Slot holds = d.ops.applyPlain(meaning, bits, d.read(5, Type::Pred), d.ops.constant(*isOr));
    d.write(d.elements(0).back(), holds);
    d.write(d.elements(0).front(), bits);
}

void shiftLeft(Decoding& d) {
    const Type type = d.takeType();
    d.write(withBits(type, [&]<typename T>(T) {
        return d.ops.calculate<T, U32>(shiftedLeft, d.read(1, type), d.read(2, Type::U32));
    }));
}

void shiftRight(Decoding& d) {
    const Type type = d.takeType();
    d.write(withInteger(type, [&]<typename T>(T) {
        return d.ops.calculate<T, U32>(shiftedRight, d.readExtended(1, type), d.read(2, Type::U32));
    }));
}

void funnelShift(Decoding& d) {
    const Type type = d.takeType();
    const bool isLeft = d.requireOneOf({"l", "r"}) == 0;
    const Slot count = d.requireOneOf({"wrap", "clamp"}) == 0
                           ? d.ops.calculate<U32>([](auto n) { return n & 31; }, d.read(3, type))
                           : d.ops.calculate<U32>([](auto n) { return lesser(n, 32U); }, d.read(3, type));
    const auto left = [](auto low, auto high, auto n) { return shiftedLeft(high, n) | shiftedRight(low, 32 - n); };
    const auto right = [](auto low, auto high, auto n) { return shiftedLeft(high, 32 - n) | shiftedRight(low, n); };
    const Slot a = d.read(1, type);
    const Slot b = d.read(2, type);
    d.write(isLeft ? d.ops.calculate<U32, U32, U32>(left, a, b, count)
                   : d.ops.calculate<U32, U32, U32>(right, a, b, count));
}

void countOrReverse(Decoding& d) {
    const Type type = d.takeType();
    const Slot a = d.read(1, type);
    d.write(withBits(type, [&]<typename T>(T) {
        if (d.mnemonic() == "popc")
            return d.ops.calculate<T>([](auto x) { return as<U32>(popcount(x)); }, a);
        if (d.mnemonic() == "clz")
            return d.ops.applyPlain([](T x) -> U32 { return std::countl_zero(x); }, a);
        return d.ops.applyPlain<&reversed<T>>(a);
    }));
}

void findHighest(Decoding& d) {
    const Type type = d.takeType();
    const Slot asShift = d.ops.constant(d.take("shiftamt"));
    d.write(
        withInteger(type, [&]<typename T>(T) { return d.ops.applyPlain<&highestBit<T>>(d.read(1, type), asShift); }));
}

void findNth(Decoding& d) {
    const Type type = d.takeType();
    d.write(d.ops.applyPlain<&nthSetBit>(d.read(1, type), d.read(2, type), d.read(3, type)));
}

void extractField(Decoding& d) {
    const Type type = d.takeType();
    d.write(withInteger(type, [&]<typename T>(T) {
        return d.ops.applyPlain<&extractedField<T>>(d.read(1, type), d.read(2, Type::U32), d.read(3, Type::U32));
    }));
}

void insertField(Decoding& d) {
    const Type type = d.takeType();
    d.write(withBits(type, [&]<typename T>(T) {
        return d.ops.applyPlain<&insertedField<T>>(d.read(1, type), d.read(2, type), d.read(3, Type::U32),
                                                   d.read(4, Type::U32));
    }));
}

/// A count of bits, which `.wrap` takes modulo 32 and `.clamp` limits to 32.
Slot readCount(Decoding& d, std::size_t index, bool wraps) {
    return d.ops.applyPlain([](U32 n, U32 wrap) { return wrap ? n & 31 : std::min(n, 32U); }, d.read(index, Type::U32),
                            d.ops.constant(wraps));
}

void makeMask(Decoding& d) {
    d.takeType();
    const bool wraps = d.requireOneOf({"wrap", "clamp"}) == 0;
    d.write(d.ops.applyPlain([](U32 start, U32 length) { return shiftedLeft(lowBits<U32>(length), start); },
                             readCount(d, 1, wraps), readCount(d, 2, wraps)));
}

void extendField(Decoding& d) {
    const Type type = d.takeType();
    const Slot length = readCount(d, 2, d.requireOneOf({"wrap", "clamp"}) == 0);
    d.write(withInteger(type, [&]<typename T>(T) {
        return d.ops.applyPlain<&extractedField<T>>(d.read(1, type), d.ops.constant(0), length);
    }));
}

void permute(Decoding& d) {
    const Type type = d.takeType();
    Slot selectors = d.read(3, type);
    if (const auto mode = d.takeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
        // Each mode is four sets of selectors.
        constexpr std::array<U64, 6> modes{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                           0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
        selectors = d.ops.applyPlain([](U64 sets, U32 c) { return static_cast<U32>(sets >> 16 * (c & 3)); },
                                     d.ops.constant(modes[*mode], true), selectors);
    }
    d.write(d.ops.calculate<U32, U32, U32>(permutedBytes, d.read(1, type), d.read(2, type), selectors));
}

constexpr auto rules = std::to_array<Rule>({
    {"and", logic},           {"or", logic},           {"xor", logic},
    {"not", invert},          {"cnot", logicalNot},    {"lop3", lookUp},
    {"shl", shiftLeft},       {"shr", shiftRight},     {"shf", funnelShift},
    {"popc", countOrReverse}, {"clz", countOrReverse}, {"brev", countOrReverse},
    {"bfind", findHighest},   {"fns", findNth},        {"bfe", extractField},
    {"bfi", insertField},     {"bmsk", makeMask},      {"szext", extendField},
    {"prmt", permute},
});

} // namespace

Rules bitRules() {
    return rules;
}

} // namespace leeway::emulator
