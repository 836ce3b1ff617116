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

void emitRounding(Builder& ops, Rounding rounding) {
    Op& op = ops.emit(&setRounding);
    op.kind = Op::Kind::Rounding;
    op.immediate = static_cast<U64>(rounding);
}

bool scalesWithFirstSource(std::string_view mnemonic) {
    return mnemonic == "mul" || mnemonic == "fma" || mnemonic == "mad" || mnemonic == "div";
}

/// `.ftz` rounds as if there were no least exponent, and then flushes. So a result that became normal only by the
/// coarser rounding of subnormals is flushed too, and the same operation at twice the scale tells which those are.
constexpr auto zeroIfRoundedUpToNormal = [](auto result, auto doubled) {
    const U32 least = 0x00800000;
    const auto wasTiny = bitsOf(abs(result)) == least && bitsOf(abs(doubled)) < 2 * least;
    return bitCast<float>(bitsOf(result) ^ pick(wasTiny, least, 0U));
};

constexpr auto magnitudeOf = [](auto x) { return abs(x); };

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
                sources[i] = d.ops.calculate<float>([](auto x) { return x + x; }, sources[i]);
            result = d.ops.calculate<float, float>(zeroIfRoundedUpToNormal, result, compute());
        }
    }
    d.write(saturateIf(d.ops, d.take("sat"), flushIf(d.ops, flushes, result)));
}

void add(Decoding& d) {
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        return d.ops.calculate<T, T>([](auto x, auto y) { return canonical(x + y); }, a, b);
    });
}

void subtract(Decoding& d) {
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        return d.ops.calculate<T, T>([](auto x, auto y) { return canonical(x - y); }, a, b);
    });
}

void multiply(Decoding& d) {
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        return d.ops.calculate<T, T>([](auto x, auto y) { return canonical(x * y); }, a, b);
    });
}

/// Every expf has one of these, and to switch the host's rounding would take longer than all the rest of it.
/// It is the negative of the negative rounded up, which gets the sign of a zero right.
constexpr auto fmaRoundedDown = [](auto a, auto b, auto c) {
    const auto [nearest, excess] = fmaWithExcess(-a, b, -c);
    const auto upward = as<S32>(bitsOf(nearest)) >> 31 | 1;
    return canonical(-bitCast<float>(bitsOf(nearest) + pick(excess > 0, upward, 0)));
};

/// The same where the product is positive and less than c. The result is then within a factor of two of c, so their
/// difference is exact, and a second fma has the sign of the excess. A factor of at least 1 keeps that from
/// underflowing.
constexpr auto smallFmaRoundedDown = [](auto a, auto b, auto c) {
    const auto nearest = fma(a, b, c);
    return bitCast<float>(bitsOf(nearest) + truth(fma(a, b, c - nearest) < 0));
};

/// As in expf, which saturates the first source and has numbers for the others.
bool hasSmallProduct(Decoding& d) {
    const auto literal = [&](std::size_t index) {
        const ptx::Instruction* writer = d.soleWriterOf(d.operand(index));
        const bool isMoved = writer && writer->opcode == "mov.f32" && writer->operands.size() == 2;
        const ptx::Operand& operand = isMoved ? writer->operands[1] : d.operand(index);
        return operand.kind == ptx::Operand::Kind::Float32 ? std::bit_cast<float>(static_cast<U32>(operand.value)) : 0;
    };
    const ptx::Instruction* first = d.soleWriterOf(d.operand(1));
    return first && first->mnemonic() == "cvt" && first->has("sat") && first->opcode.ends_with(".f32.f32") &&
           literal(2) >= 1 && literal(2) < literal(3) && literal(3) < 0x1p100F;
}

void multiplyAdd(Decoding& d) {
    if (d.nextType() == Type::F32 && d.take("rm")) {
        const bool isSmall = hasSmallProduct(d);
        return arithmetic<3>(d, [&](auto, Slot a, Slot b, Slot c) {
            return isSmall ? d.ops.calculate<float, float, float>(smallFmaRoundedDown, a, b, c)
                           : d.ops.calculate<float, float, float>(fmaRoundedDown, a, b, c);
        });
    }
    arithmetic<3>(d, [&]<typename T>(T, Slot a, Slot b, Slot c) {
        return d.ops.calculate<T, T, T>([](auto x, auto y, auto z) { return canonical(fma(x, y, z)); }, a, b, c);
    });
}

void divide(Decoding& d) {
    const bool isApproximate = d.takeOneOf({"approx", "full"}) == 0;
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        // The reciprocal of a divisor above 2^126 is flushed to zero.
        if (isApproximate)
            return d.ops.calculate<float, float>(
                [](auto x, auto y) { return canonical(pick(abs(y) > 0x1p126F, x * copysign(0.0F, y), x / y)); }, a, b);
        return d.ops.calculate<T, T>([](auto x, auto y) { return canonical(x / y); }, a, b);
    });
}

/// `.approx.ftz.f64` looks at the upper word of its source alone, and gives only an upper word.
Slot upperWordIf(Decoding& d, Slot value) {
    if (!value.wide || !d.has("approx") || !d.has("ftz"))
        return value;
    return d.ops.calculate<U64>([](auto x) { return x >> 32 << 32; }, value);
}

void reciprocal(Decoding& d) {
    d.take("approx");
    arithmetic<1>(d, [&]<typename T>(T, Slot a) {
        return upperWordIf(d, d.ops.calculate<T>([](auto x) { return canonical(1 / x); }, upperWordIf(d, a)));
    });
}

void squareRoot(Decoding& d) {
    d.take("approx");
    arithmetic<1>(
        d, [&]<typename T>(T, Slot a) { return d.ops.calculate<T>([](auto x) { return canonical(sqrt(x)); }, a); });
}

void reciprocalRoot(Decoding& d) {
    d.take("approx");
    arithmetic<1>(d, [&]<typename T>(T, Slot a) {
        return upperWordIf(d, d.ops.calculate<T>([](auto x) { return canonical(1 / sqrt(x)); }, upperWordIf(d, a)));
    });
}

/// These are computed in f64 and rounded, so they are nearer the truth than a card's.
void transcendental(Decoding& d) {
    d.requireOneOf({"approx"});
    arithmetic<1>(d, [&](auto, Slot a) {
        if (d.mnemonic() == "ex2")
            return d.ops.calculate<float>(powerOfTwo, a);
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
    arithmetic<1>(
        d, [&]<typename T>(T, Slot a) { return d.ops.calculate<T>([](auto x) { return canonical(abs(x)); }, a); });
}

void negate(Decoding& d) {
    arithmetic<1>(d,
                  [&]<typename T>(T, Slot a) { return d.ops.calculate<T>([](auto x) { return canonical(-x); }, a); });
}

void copySign(Decoding& d) {
    arithmetic<2>(d, [&]<typename T>(T, Slot a, Slot b) {
        return d.ops.calculate<T, T>([](auto sign, auto magnitude) { return copysign(magnitude, sign); }, a, b);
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
        emitRounding(m_ops, *rounding);
}

RoundingScope::~RoundingScope() {
    if (m_isDirected)
        emitRounding(m_ops, Rounding::Nearest);
}

Slot flushIf(Builder& ops, bool flushes, Slot value) {
    if (!flushes)
        return value;
    const auto meaning = [](auto x) { return flushed(x); };
    return value.wide ? ops.calculate<double>(meaning, value) : ops.calculate<float>(meaning, value);
}

Slot saturateIf(Builder& ops, bool saturates, Slot value) {
    if (!saturates)
        return value;
    const auto meaning = [](auto x) { return saturated(x); };
    return value.wide ? ops.calculate<double>(meaning, value) : ops.calculate<float>(meaning, value);
}

Slot emitExtreme(Decoding& d, Slot a, Slot b) {
    const auto plain = [&](Slot x, Slot y) {
        return withFloat(x.wide ? Type::F64 : Type::F32, [&]<typename T>(T) {
            return d.mnemonic() == "max" ? d.ops.calculate<T, T>(extremeOf<true>, x, y)
                                         : d.ops.calculate<T, T>(extremeOf<false>, x, y);
        });
    };
    Slot result;
    if (d.has("xorsign")) {
        const auto magnitude = [&](Slot x) { return d.ops.calculate<float>(magnitudeOf, x); };
        const auto withSigns = [](auto v, auto x, auto y) { return canonical(copysign(v, bitCast<float>(x ^ y))); };
        result = d.ops.calculate<float, U32, U32>(withSigns, plain(magnitude(a), magnitude(b)), a, b);
        d.take("xorsign");
        d.take("abs");
    } else {
        result = plain(a, b);
    }
    if (!d.has("NaN"))
        return result;
    d.take("NaN");
    return d.ops.calculate<float, float, float>(
        [](auto v, auto x, auto y) { return canonical(pick(isunordered(x, y), x + y, v)); }, result, a, b);
}

Rules floatRules() {
    return rules;
}

} // namespace leeway::emulator
