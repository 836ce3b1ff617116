// Comparisons and selection.

#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

namespace leeway::emulator {
namespace {

/// Every comparison is one of these, perhaps with its sources exchanged or its answer negated.
enum class Relation { Equal, Less, LessOrEqual, LessOrGreater, Ordered };

struct Comparison {
    std::string_view name;
    Relation relation;
    bool exchanges = false;
    bool negates = false;
};

using enum Relation;
constexpr auto integerComparisons = std::to_array<Comparison>({
    {"eq", Equal},
    {"ne", Equal, false, true},
    {"lt", Less},
    {"le", Less, true, true},
    {"gt", Less, true},
    {"ge", Less, false, true},
    {"lo", Less},
    {"ls", Less, true, true},
    {"hi", Less, true},
    {"hs", Less, false, true},
});
constexpr auto floatComparisons = std::to_array<Comparison>({
    {"eq", Equal},
    {"ne", LessOrGreater},
    {"lt", Less},
    {"le", LessOrEqual},
    {"gt", Less, true},
    {"ge", LessOrEqual, true},
    {"equ", LessOrGreater, false, true},
    {"neu", Equal, false, true},
    {"ltu", LessOrEqual, true, true},
    {"leu", Less, true, true},
    {"gtu", LessOrEqual, false, true},
    {"geu", Less, false, true},
    {"num", Ordered},
    {"nan", Ordered, false, true},
});

Comparison takeComparison(Decoding& d, std::span<const Comparison> known) {
    for (const Comparison& comparison : known)
        if (d.take(comparison.name))
            return comparison;
    throw Unsupported{};
}

template <typename T>
Slot compare(Builder& ops, const Comparison& comparison, Slot a, Slot b) {
    if (comparison.exchanges)
        std::swap(a, b);
    const Slot flip = ops.constant(truth(comparison.negates));
    if constexpr (std::is_floating_point_v<T>) {
        if (comparison.relation == LessOrEqual)
            return ops.calculate<T, T, U32>([](auto x, auto y, auto f) { return truth(x <= y) ^ f; }, a, b, flip);
        if (comparison.relation == LessOrGreater)
            return ops.calculate<T, T, U32>([](auto x, auto y, auto f) { return truth(islessgreater(x, y)) ^ f; }, a, b,
                                            flip);
        if (comparison.relation == Ordered)
            return ops.calculate<T, T, U32>([](auto x, auto y, auto f) { return truth(!isunordered(x, y)) ^ f; }, a, b,
                                            flip);
    }
    if (comparison.relation == Less)
        return ops.calculate<T, T, U32>([](auto x, auto y, auto f) { return truth(x < y) ^ f; }, a, b, flip);
    return ops.calculate<T, T, U32>([](auto x, auto y, auto f) { return truth(x == y) ^ f; }, a, b, flip);
}

/// One answer for each element of the sources.
std::vector<Slot> compareSources(Decoding& d, Type type) {
    if (!ptx::isFloat(type)) {
        const Comparison comparison = takeComparison(d, integerComparisons);
        const Slot a = d.readExtended(1, type);
        const Slot b = d.readExtended(2, type);
        return {withInteger(type, [&]<typename T>(T) { return compare<T>(d.ops, comparison, a, b); })};
    }
    const Comparison comparison = takeComparison(d, floatComparisons);
    const bool flushes = d.take("ftz");
    std::vector<Slot> answers;
    for (int part = 0; part < partsOf(type); ++part) {
        const auto source = [&](std::size_t index) {
            return isHalf(type) ? widenHalf(d.ops, type, d.read(index, Type::B32), part, flushes)
                                : flushIf(d.ops, flushes, d.read(index, type));
        };
        const Slot a = source(1);
        const Slot b = source(2);
        answers.push_back(withFloat(type, [&]<typename T>(T) { return compare<T>(d.ops, comparison, a, b); }));
    }
    return answers;
}

void combineWithThird(Decoding& d, std::vector<Slot>& answers) {
    const auto operation = d.takeOneOf({"and", "or", "xor"});
    if (!operation)
        return;
    const Slot third = d.read(3, Type::Pred);
    for (Slot& answer : answers)
        answer = d.ops.calculate<U32, U32, U32>(
            [](auto a, auto c, auto how) { return pick(how == 0U, a & c, pick(how == 1U, a | c, a ^ c)); }, answer,
            third, d.ops.constant(*operation));
}

Slot choose(Builder& ops, Slot a, Slot b, Slot predicate) {
    return withBits(a.wide ? Type::B64 : Type::B32, [&]<typename T>(T) {
        return ops.calculate<T, T, S32>([](auto x, auto y, auto p) { return pick(p < 0, x, y); }, a, b, predicate);
    });
}

void setPredicate(Decoding& d) {
    std::vector<Slot> answers = compareSources(d, d.takeType());
    const auto results = d.elements(0);
    if (results.size() > answers.size())
        answers.push_back(d.ops.invert(answers.front()));
    combineWithThird(d, answers);
    for (std::size_t i = 0; i < std::min(results.size(), answers.size()); ++i)
        d.write(results[i], answers[i]);
}

void setValue(Decoding& d) {
    const Type to = d.takeType();
    std::vector<Slot> answers = compareSources(d, d.takeType());
    combineWithThird(d, answers);
    const U32 yes = to == Type::F32 ? 0x3F800000 : isBfloat(to) ? 0x3F80 : isHalf(to) ? 0x3C00 : UINT32_MAX;
    for (Slot& answer : answers)
        answer = choose(d.ops, d.ops.constant(yes), d.ops.constant(0), answer);
    d.write(answers.size() == 1 ? answers[0] : packHalves(d.ops, answers[0], answers[1]));
}

void select(Decoding& d) {
    const Type type = d.takeType();
    d.write(choose(d.ops, d.read(1, type), d.read(2, type), d.read(3, Type::Pred)));
}

void selectBySign(Decoding& d) {
    const Type type = d.takeType();
    const Type signType = d.takeType();
    const Slot sign = flushIf(d.ops, d.take("ftz"), d.read(3, signType));
    const Slot isPositive = signType == Type::F32 ? d.ops.applyPlain([](float c) { return truth(c >= 0); }, sign)
                                                  : d.ops.applyPlain([](S32 c) { return truth(c >= 0); }, sign);
    d.write(choose(d.ops, d.read(1, type), d.read(2, type), isPositive));
}

constexpr auto rules =
    std::to_array<Rule>({{"setp", setPredicate}, {"set", setValue}, {"selp", select}, {"slct", selectBySign}});

} // namespace

Rules compareRules() {
    return rules;
}

} // namespace leeway::emulator
