// f16 and bf16 arithmetic, alone and in pairs. Each element is widened to f32, computed and rounded. An f32 has more
// than twice the precision of either, so a sum or a product comes out as if it had been rounded once.

#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

namespace leeway::emulator {
namespace {

/// a × b + c, rounded to odd, so that rounding it again to fewer bits is the same as rounding the exact value.
float fmaRoundedToOdd(float a, float b, float c) {
    const auto [nearest, excess] = fmaWithExcess(a, b, c);
    const double outward = excess * std::copysign(1.0F, nearest);
    const U32 truncated = bitsOf(nearest) - (outward < 0 ? 1 : 0);
    return std::bit_cast<float>(truncated | (std::abs(excess) > 0 ? 1 : 0));
}

Slot flushHalfIf(Builder& ops, bool flushes, Type type, Slot value) {
    if (!flushes)
        return value;
    return ops.apply([](U32 x, U32 exponent) { return x & exponent ? x : x & 0x8000; }, value,
                     ops.constant(isBfloat(type) ? 0x7F80 : 0x7C00));
}

/// A result is flushed if it would round to less than the least normal value even with all its precision.
Slot flushResult(Builder& ops, Type type, Slot value) {
    const float limit = isBfloat(type) ? 0x1.FFp-127F : 0x1.FFEp-15F;
    return ops.apply([](float x, float least) { return std::abs(x) < least ? x * 0 : x; }, value,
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
            result = d.ops.apply([](float x) { return x <= 0 ? 0 : x; }, result);
        results[part] = narrowToHalf(d.ops, type, flushes ? flushResult(d.ops, type, result) : result);
    }
    d.write(partsOf(type) == 1 ? results[0] : packHalves(d.ops, results[0], results[1]));
}

void add(Decoding& d) {
    arithmetic<2>(d, [&](Slot a, Slot b) { return d.ops.apply([](float x, float y) { return x + y; }, a, b); });
}

void subtract(Decoding& d) {
    arithmetic<2>(d, [&](Slot a, Slot b) { return d.ops.apply([](float x, float y) { return x - y; }, a, b); });
}

void multiply(Decoding& d) {
    arithmetic<2>(d, [&](Slot a, Slot b) { return d.ops.apply([](float x, float y) { return x * y; }, a, b); });
}

void multiplyAdd(Decoding& d) {
    arithmetic<3>(d, [&](Slot a, Slot b, Slot c) { return d.ops.apply<&fmaRoundedToOdd>(a, b, c); });
}

void negate(Decoding& d) {
    arithmetic<1>(d, [&](Slot a) { return d.ops.apply([](float x) { return -x; }, a); });
}

void absolute(Decoding& d) {
    arithmetic<1>(d, [&](Slot a) { return d.ops.apply([](float x) { return std::abs(x); }, a); });
}

void extreme(Decoding& d) {
    arithmetic<2>(d, [&](Slot a, Slot b) { return emitExtreme(d, a, b); });
}

void transcendental(Decoding& d) {
    d.requireOneOf({"approx"});
    arithmetic<1>(d, [&](Slot a) {
        if (d.mnemonic() == "ex2")
            return d.ops.apply<&powerOfTwo>(a);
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
        value = ops.apply([](U32 pair) { return pair >> 16; }, value);
    value = flushHalfIf(ops, flushes, type, value);
    return isBfloat(type) ? ops.apply<&fromBfloat>(value) : ops.apply<&fromHalf>(value);
}

Slot narrowToHalf(Builder& ops, Type type, Slot value) {
    return isBfloat(type) ? ops.apply<&toBfloat>(value) : ops.apply<&toHalf>(value);
}

Slot packHalves(Builder& ops, Slot low, Slot high) {
    return ops.apply([](U32 l, U32 h) { return (l & 0xFFFF) | h << 16; }, low, high);
}

Rules halfRules() {
    return rules;
}

} // namespace leeway::emulator
