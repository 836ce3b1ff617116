// f32 and f64 arithmetic. `.ftz`, `.sat` and a rounding direction are ops around the plain one.

#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

#include <cfenv>

namespace leeway::emulator {
namespace {

void setRounding(const Op& op, std::byte* /*registers*/, Machine& /*machine*/) {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(modes[op.immediate]);
}

bool scalesWithFirstSource(std::string_view mnemonic) {
    return mnemonic == "mul" || mnemonic == "fma" || mnemonic == "mad" || mnemonic == "div";
}

/// `.ftz` rounds as if there were no least exponent, and then flushes. So a result that became normal only by the
/// coarser rounding of subnormals is flushed too, and the same operation at twice the scale tells which those are.
float zeroIfRoundedUpToNormal(float result, float doubled) {
    constexpr U32 least = 0x00800000;
    const bool wasTiny = bitsOf(std::abs(result)) == least && bitsOf(std::abs(doubled)) < 2 * least;
    return std::bit_cast<float>(bitsOf(result) ^ (wasTiny ? least : 0));
}

/// Reads the sources, has `rule` compute from them, and writes the result, with the modifiers that all share.
template <std::size_t Count, typename Rule>
void arithmetic(Decoding& d, Rule rule) {
    const Type type = d.takeType();
    const bool flushes = d.take("ftz");
    std::array<Slot, Count> sources;
    for (std::size_t i = 0; i < Count; ++i)
        sources[i] = flushIf(d.ops, flushes, d.read(i + 1, type));
    const auto compute = [&] {
        return withFloat(
            type, [&](auto zero) { return std::apply([&](auto... slots) { return rule(zero, slots...); }, sources); });
    };
    Slot result;
    {
        const RoundingScope scope(d.ops, d.takeRounding());
        result = compute();
        if (flushes && type == Type::F32 && scalesWithFirstSource(d.mnemonic())) {
            for (std::size_t i = 0; i < Count; i += 2)
                sources[i] = d.ops.apply([](float x) { return x + x; }, sources[i]);
            result = d.ops.apply<&zeroIfRoundedUpToNormal>(result, compute());
        }
    }
    d.write(saturateIf(d.ops, d.take("sat"), flushIf(d.ops, flushes, result)));
}

void add(Decoding& d) {
    arithmetic<2>(
        d, [&]<typename T>(T, Slot a, Slot b) { return d.ops.apply([](T x, T y) { return canonical(x + y); }, a, b); });
}

void subtract(Decoding& d) {
    arithmetic<2>(
        d, [&]<typename T>(T, Slot a, Slot b) { return d.ops.apply([](T x, T y) { return canonical(x - y); }, a, b); });
}

void multiply(Decoding& d) {
    arithmetic<2>(
        d, [&]<typename T>(T, Slot a, Slot b) { return d.ops.apply([](T x, T y) { return canonical(x * y); }, a, b); });
}

/// Every expf has one of these, and to switch the host's rounding would take longer than all the rest of it.
/// It is the negative of the negative rounded up, which gets the sign of a zero right.
float fmaRoundedDown(float a, float b, float c) {
    const auto [nearest, excess] = fmaWithExcess(-a, b, -c);
    const U32 upward = static_cast<S32>(bitsOf(nearest)) >> 31 | 1;
    return canonical(-std::bit_cast<float>(bitsOf(nearest) + (excess > 0 ? upward : 0)));
}

void multiplyAdd(Decoding& d) {
    if (d.nextType() == Type::F32 && d.take("rm"))
        return arithmetic<3>(d, [&](auto, Slot a, Slot b, Slot c) { return d.ops.apply<&fmaRoundedDown>(a, b, c); });
    arithmetic<3>(d, [&]<typename T>(T, Slot a, Slot b, Slot c) {
        return d.ops.apply([](T x, T y, T z) { return canonical(std::fma(x, y, z)); }, a, b, c);
    });
}

void divide(Decoding& d) {
    const bool isApproximate = d.takeOneOf({"approx", "full"}) == 0;
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        // The reciprocal of a divisor above 2^126 is flushed to zero.
        if (isApproximate)
            return d.ops.apply(
                [](float x, float y) { return canonical(std::abs(y) > 0x1p126F ? x * flushed(1 / y) : x / y); }, a, b);
        return d.ops.apply([](T x, T y) { return canonical(x / y); }, a, b);
    });
}

/// `.approx.ftz.f64` looks at the upper word of its source alone, and gives only an upper word.
Slot upperWordIf(Decoding& d, Slot value) {
    if (!value.wide || !d.has("approx") || !d.has("ftz"))
        return value;
    return d.ops.apply([](U64 x) { return x >> 32 << 32; }, value);
}

void reciprocal(Decoding& d) {
    d.take("approx");
    arithmetic<1>(d, [&]<typename T>(T, Slot a) {
        return upperWordIf(d, d.ops.apply([](T x) { return canonical(1 / x); }, upperWordIf(d, a)));
    });
}

void squareRoot(Decoding& d) {
    d.take("approx");
    arithmetic<1>(d,
                  [&]<typename T>(T, Slot a) { return d.ops.apply([](T x) { return canonical(std::sqrt(x)); }, a); });
}

void reciprocalRoot(Decoding& d) {
    d.take("approx");
    arithmetic<1>(d, [&]<typename T>(T, Slot a) {
        return upperWordIf(d, d.ops.apply([](T x) { return canonical(1 / std::sqrt(x)); }, upperWordIf(d, a)));
    });
}

/// These are computed in f64 and rounded, so they are nearer the truth than a card's.
void transcendental(Decoding& d) {
    d.requireOneOf({"approx"});
    arithmetic<1>(d, [&](auto, Slot a) {
        if (d.mnemonic() == "ex2")
            return d.ops.apply<&powerOfTwo>(a);
        if (d.mnemonic() == "lg2")
            return d.ops.applyPlain([](float x) { return canonical<float>(std::log2(double{x})); }, a);
        if (d.mnemonic() == "sin")
            return d.ops.applyPlain([](float x) { return canonical<float>(std::sin(double{x})); }, a);
        if (d.mnemonic() == "cos")
            return d.ops.applyPlain([](float x) { return canonical<float>(std::cos(double{x})); }, a);
        return d.ops.applyPlain([](float x) { return canonical<float>(std::tanh(double{x})); }, a);
    });
}

void absolute(Decoding& d) {
    arithmetic<1>(d, [&]<typename T>(T, Slot a) { return d.ops.apply([](T x) { return canonical(std::abs(x)); }, a); });
}

void negate(Decoding& d) {
    arithmetic<1>(d, [&]<typename T>(T, Slot a) { return d.ops.apply([](T x) { return canonical(-x); }, a); });
}

void copySign(Decoding& d) {
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        return d.ops.apply([](T sign, T magnitude) { return std::copysign(magnitude, sign); }, a, b);
    });
}

void extreme(Decoding& d) {
    if (d.operandCount() > 3)
        throw Unsupported{"it has three sources"};
    arithmetic<2>(d, [&](auto, Slot a, Slot b) { return emitExtreme(d, a, b); });
}

template <typename T>
U32 isOfClass(T value, U32 test) {
    // Unlike C, PTX counts zero as normal.
    const bool isSubnormal = std::fpclassify(value) == FP_SUBNORMAL;
    const std::array<bool, 6> answers{std::isfinite(value),
                                      std::isinf(value),
                                      !std::isnan(value),
                                      std::isnan(value),
                                      std::isfinite(value) && !isSubnormal,
                                      isSubnormal};
    return truth(answers[test]);
}

void testClass(Decoding& d) {
    const Slot test =
        d.ops.constant(d.requireOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}));
    const Type type = d.takeType();
    d.write(withFloat(type, [&]<typename T>(T) { return d.ops.applyPlain<&isOfClass<T>>(d.read(1, type), test); }));
}

constexpr auto rules = std::to_array<Rule>({
    {"add", add},
    {"sub", subtract},
    {"mul", multiply},
    {"fma", multiplyAdd},
    {"mad", multiplyAdd},
    {"div", divide},
    {"rcp", reciprocal},
    {"sqrt", squareRoot},
    {"rsqrt", reciprocalRoot},
    {"ex2", transcendental},
    {"lg2", transcendental},
    {"sin", transcendental},
    {"cos", transcendental},
    {"tanh", transcendental},
    {"abs", absolute},
    {"neg", negate},
    {"copysign", copySign},
    {"min", extreme},
    {"max", extreme},
    {"testp", testClass},
});

} // namespace

RoundingScope::RoundingScope(Builder& ops, std::optional<Rounding> rounding)
    : m_ops(ops), m_isDirected(rounding.value_or(Rounding::Nearest) != Rounding::Nearest) {
    if (m_isDirected)
        m_ops.emit(&setRounding).immediate = static_cast<U64>(*rounding);
}

RoundingScope::~RoundingScope() {
    if (m_isDirected)
        m_ops.emit(&setRounding).immediate = static_cast<U64>(Rounding::Nearest);
}

Slot flushIf(Builder& ops, bool flushes, Slot value) {
    if (!flushes)
        return value;
    return value.wide ? ops.apply<&flushed<double>>(value) : ops.apply<&flushed<float>>(value);
}

Slot saturateIf(Builder& ops, bool saturates, Slot value) {
    if (!saturates)
        return value;
    return value.wide ? ops.apply<&saturated<double>>(value) : ops.apply<&saturated<float>>(value);
}

Slot emitExtreme(Decoding& d, Slot a, Slot b) {
    const auto plain = [&](Slot x, Slot y) {
        return withFloat(x.wide ? Type::F64 : Type::F32, [&]<typename T>(T) {
            return d.mnemonic() == "max" ? d.ops.apply<&extremeOf<T, true>>(x, y)
                                         : d.ops.apply<&extremeOf<T, false>>(x, y);
        });
    };
    Slot result;
    if (d.has("xorsign")) {
        const auto magnitude = [&](Slot x) { return d.ops.apply([](float v) { return std::abs(v); }, x); };
        const auto withSigns = [](float v, U32 x, U32 y) {
            return canonical(std::copysign(v, std::bit_cast<float>(x ^ y)));
        };
        result = d.ops.apply(withSigns, plain(magnitude(a), magnitude(b)), a, b);
        d.take("xorsign");
        d.take("abs");
    } else {
        result = plain(a, b);
    }
    if (!d.has("NaN"))
        return result;
    d.take("NaN");
    return d.ops.apply([](float v, float x, float y) { return canonical(std::isunordered(x, y) ? x + y : v); }, result,
                       a, b);
}

Rules floatRules() {
    return rules;
}

} // namespace leeway::emulator
