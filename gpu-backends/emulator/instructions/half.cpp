// f16 and bf16 arithmetic, alone and in pairs. Each element is widened to f32, computed and rounded. An f32 has more
// than twice the precision of either, so a sum or a product comes out as if it had been rounded once.

#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

namespace leeway::emulator {
namespace {

// A processor with AVX2 also converts halves. Compiled code has it do so, which takes far less compiling too.

constexpr auto widened = []<typename Word>(Word word) {
    if constexpr (AnyTerm<Word>)
        if (bestVectorUnit() == VectorUnit::Avx2)
            return upToNan(termOf<float, U32>(Primitive::FromHalf, word), fromHalf(word));
    return fromHalf(word);
};

constexpr auto narrowed = []<typename Value>(Value value) {
    if constexpr (AnyTerm<Value>) {
        if (bestVectorUnit() == VectorUnit::Avx2) {
            const Term<U32> loose = termOf<U32, float>(Primitive::ToHalf, value);
            return upToNan(loose, pick(isnan(value), toHalf(NAN), loose));
        }
    }
    return toHalf(value);
};

/// a × b + c, rounded to odd, so that rounding it again to fewer bits is the same as rounding the exact value.
constexpr auto fmaRoundedToOdd = [](auto a, auto b, auto c) {
    const auto [nearest, excess] = fmaWithExcess(a, b, c);
    const auto outward = excess * copysign(1.0F, nearest);
    const auto truncated = bitsOf(nearest) - pick(outward < 0, 1U, 0U);
    return bitCast<float>(truncated | pick(abs(excess) > 0, 1U, 0U));
};

Slot flushHalfIf(Builder& ops, bool flushes, Type type, Slot value) {
    if (!flushes)
        return value;
    return ops.calculate<U32, U32>([](auto x, auto exponent) { return pick((x & exponent) == 0U, x & 0x8000, x); },
                                   value, ops.constant(isBfloat(type) ? 0x7F80 : 0x7C00));
}

/// A result is flushed if it would round to less than the least normal value even with all its precision.
Slot flushResult(Builder& ops, Type type, Slot value) {
    const float limit = isBfloat(type) ? 0x1.FFp-127F : 0x1.FFEp-15F;
    return ops.calculate<float, float>([](auto x, auto least) { return pick(abs(x) < least, x * 0, x); }, value,
                                       ops.constant(bitsOf(limit)));
}

template <std::size_t Count, typename Rule>
void arithmetic(Decoding& d, Rule rule) {
    const Type type = d.takeType();
    const bool flushes = d.take("ftz");
    const bool saturates = d.take("sat");
    const bool clampsAtZero = d.take("relu");
    d.take("rn");
    std::array<Slot, 2> results;
    for (int part = 0; part < partsOf(type); ++part) {
        std::array<Slot, Count> sources;
        for (std::size_t i = 0; i < Count; ++i)
            sources[i] = widenHalf(d.ops, type, d.read(i + 1, Type::B32), part, flushes);
        Slot result = saturateIf(d.ops, saturates, std::apply(rule, sources));
        if (clampsAtZero)
            result = d.ops.calculate<float>(rectified, result);
        results[part] = narrowToHalf(d.ops, type, flushes ? flushResult(d.ops, type, result) : result);
    }
    d.write(partsOf(type) == 1 ? results[0] : packHalves(d.ops, results[0], results[1]));
}

void add(Decoding& d) {
    arithmetic<2>(
        d, [&](Slot a, Slot b) { return d.ops.calculate<float, float>([](auto x, auto y) { return x + y; }, a, b); });
}

void subtract(Decoding& d) {
    arithmetic<2>(
        d, [&](Slot a, Slot b) { return d.ops.calculate<float, float>([](auto x, auto y) { return x - y; }, a, b); });
}

void multiply(Decoding& d) {
    arithmetic<2>(
        d, [&](Slot a, Slot b) { return d.ops.calculate<float, float>([](auto x, auto y) { return x * y; }, a, b); });
}

void multiplyAdd(Decoding& d) {
    arithmetic<3>(
        d, [&](Slot a, Slot b, Slot c) { return d.ops.calculate<float, float, float>(fmaRoundedToOdd, a, b, c); });
}

void negate(Decoding& d) {
    arithmetic<1>(d, [&](Slot a) { return d.ops.calculate<float>([](auto x) { return -x; }, a); });
}

void absolute(Decoding& d) {
    arithmetic<1>(d, [&](Slot a) { return d.ops.calculate<float>([](auto x) { return abs(x); }, a); });
}

void extreme(Decoding& d) {
    arithmetic<2>(d, [&](Slot a, Slot b) { return emitExtreme(d, a, b); });
}

void transcendental(Decoding& d) {
    d.requireOneOf({"approx"});
    arithmetic<1>(d, [&](Slot a) {
        if (d.mnemonic() == "ex2")
            return d.ops.calculate<float>(powerOfTwo, a);
        return d.ops.applyPlain([](float x) { return static_cast<float>(std::tanh(double{x})); }, a);
    });
}

constexpr auto rules = std::to_array<Rule>({
    {"add", add},
    {"sub", subtract},
    {"mul", multiply},
    {"fma", multiplyAdd},
    {"neg", negate},
    {"abs", absolute},
    {"min", extreme},
    {"max", extreme},
    {"ex2", transcendental},
    {"tanh", transcendental},
});

} // namespace

Slot widenHalf(Builder& ops, Type type, Slot value, int part, bool flushes) {
    if (part == 1)
        value = ops.calculate<U32>([](auto pair) { return pair >> 16; }, value);
    value = flushHalfIf(ops, flushes, type, value);
    return isBfloat(type) ? ops.calculate<U32>(fromBfloat, value) : ops.calculate<U32>(widened, value);
}

Slot narrowToHalf(Builder& ops, Type type, Slot value) {
    return isBfloat(type) ? ops.calculate<float>(toBfloat, value) : ops.calculate<float>(narrowed, value);
}

Slot packHalves(Builder& ops, Slot low, Slot high) {
    return ops.calculate<U32, U32>([](auto l, auto h) { return (l & 0xFFFF) | h << 16; }, low, high);
}

Rules halfRules() {
    return rules;
}

} // namespace leeway::emulator
