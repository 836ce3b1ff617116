// The video instructions: on a register's bytes or halves at once, or on one part of each source.

#include "gpu-backends/emulator/instructions/families.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

// clang-format off
enum class Operation : std::uint8_t {
    Add, Subtract, Average, Difference, Min, Max, ShiftLeft, ShiftRight,
    Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
};
// clang-format on
enum class Secondary : std::uint8_t { Merge, Add, Min, Max };

/// An instruction's modifiers, as one constant.
struct Form {
    Operation operation = Operation::Add;
    Secondary secondary = Secondary::Merge;
    std::array<bool, 3> isSigned{}; ///< The result and the two sources.
    bool saturates = false;
    std::uint8_t bits = 32; ///< Of each part of the result.
    std::uint8_t parts = 1; ///< A bit for each one that is written.
};

__extension__ using S128 = __int128;

S64 partOf(U32 word, U32 index, U32 bits, bool isSigned) {
    const U32 top = word << (32 - bits * (index + 1));
    return isSigned ? S64{static_cast<S32>(top) >> (32 - bits)} : S64{top >> (32 - bits)};
}

S128 exactResult(Operation operation, S64 a, S64 b) {
    switch (operation) {
    case Operation::Add: return a + b;
    case Operation::Subtract: return a - b;
    case Operation::Average: return (a + b + (a + b >= 0)) >> 1;
    case Operation::Difference: return std::abs(a - b);
    case Operation::Min: return std::min(a, b);
    case Operation::Max: return std::max(a, b);
    case Operation::ShiftLeft: return S128{a} << std::clamp<S64>(b, 0, 32);
    case Operation::ShiftRight: return a >> std::clamp<S64>(b, 0, 32);
    case Operation::Equal: return a == b;
    case Operation::NotEqual: return a != b;
    case Operation::Less: return a < b;
    case Operation::LessEqual: return a <= b;
    case Operation::Greater: return a > b;
    default: return a >= b;
    }
}

/// Works out one part of the result, and combines it with `c`.
U32 withPart(const Form& form, U32 index, S64 a, S64 b, U32 c) {
    const S64 values = S64{1} << form.bits;
    const S64 lowest = form.isSigned[0] ? -values / 2 : 0;
    S128 value = exactResult(form.operation, a, b);
    if (form.saturates)
        value = std::clamp<S128>(value, lowest, lowest + values - 1);
    const S128 other = partOf(c, 0, 32, form.isSigned[0]);
    const auto mask = static_cast<U32>((values - 1) << index * form.bits);
    switch (form.secondary) {
    case Secondary::Add: return static_cast<U32>(value + other);
    case Secondary::Min: return static_cast<U32>(std::min(value, other));
    case Secondary::Max: return static_cast<U32>(std::max(value, other));
    default: return (c & ~mask) | (static_cast<U32>(value) << index * form.bits & mask);
    }
}

U32 onEachPart(U32 a, U32 b, U32 c, Form form) {
    for (U32 i = 0; i < 32U / form.bits; ++i)
        if (form.parts >> i & 1)
            c = withPart(form, i, partOf(a, i, form.bits, form.isSigned[1]), partOf(b, i, form.bits, form.isSigned[2]),
                         c);
    return c;
}

/// The sources have been extended to 32 bits.
U32 onOnePart(U32 a, U32 b, U32 c, Form form) {
    return withPart(form, std::countr_zero(form.parts), partOf(a, 0, 32, form.isSigned[1]),
                    partOf(b, 0, 32, form.isSigned[2]), c);
}

/// A register without its selector, such as `.b3210`, and the parts that the selector names, lowest first.
struct Selection {
    ptx::Operand whole;
    U32 bits = 32;
    std::vector<U32> parts;
};

Selection selectionOf(const ptx::Operand& operand, U32 sourceBits) {
    Selection selection{operand};
    if (operand.kind != ptx::Operand::Kind::Register || operand.name.empty())
        return selection;
    const std::string name = std::exchange(selection.whole.name, {});
    selection.bits = name.starts_with(".b") ? 8 : 16;
    for (std::size_t i = name.size(); i-- > 2;)
        selection.parts.push_back(name[i] - '0');
    if (selection.parts.empty() || (selection.bits == 16 && name[1] != 'h') ||
        std::ranges::max(selection.parts) >= sourceBits / selection.bits)
        throw Unsupported{"it does not know '" + name + "' on a register"};
    return selection;
}

Form takeForm(Decoding& d, std::string_view name) {
    constexpr std::array<std::string_view, 9> names{"vadd", "vsub", "vavrg", "vabsdiff", "vmin",
                                                    "vmax", "vshl", "vshr",  "vset"};
    const bool compares = name == "vset";
    Form form;
    form.operation = static_cast<Operation>(std::ranges::find(names, name) - names.begin() +
                                            (compares ? d.requireOneOf({"eq", "ne", "lt", "le", "gt", "ge"}) : 0));
    for (std::size_t i = compares; i < form.isSigned.size(); ++i)
        form.isSigned[i] = d.requireOneOf({"u32", "s32"}) == 1;
    form.saturates = d.take("sat");
    if (const auto secondary = d.takeOneOf({"add", "min", "max"}))
        form.secondary = static_cast<Secondary>(*secondary + 1);
    return form;
}

void simd(Decoding& d) {
    Form form = takeForm(d, d.mnemonic().substr(0, d.mnemonic().size() - 1));
    const U32 count = d.mnemonic().back() - '0';
    form.bits = 32 / count;
    const Selection result = selectionOf(d.operand(0), 32);
    const std::array sources{selectionOf(d.operand(1), 64), selectionOf(d.operand(2), 64)};
    const std::array wholes{d.read(sources[0].whole, Type::B32), d.read(sources[1].whole, Type::B32)};
    const auto selected = [&](std::size_t index) {
        const Selection& source = sources[index];
        if (source.parts.empty())
            return wholes[index];
        if (source.bits != form.bits || source.parts.size() != count)
            throw Unsupported{"a selector does not fit it"};
        U32 choices = 0;
        for (U32 i = 0; i < count; ++i)
            choices |= source.parts[i] << 4 * i;
        const auto meaning = [](U32 a, U32 b, U32 which, U32 bits) {
            U32 word = 0;
            for (U32 at = 0; at < 32; at += bits, which >>= 4)
                word |= static_cast<U32>((U64{b} << 32 | a) >> (which & 7) * bits & ((1U << bits) - 1)) << at;
            return word;
        };
        return d.ops.applyPlain(meaning, wholes[0], wholes[1], d.ops.constant(choices), d.ops.constant(form.bits));
    };
    form.parts = result.parts.empty() ? 0xF : 0;
    for (const U32 part : result.parts)
        form.parts |= 1U << part;
    d.write(result.whole, d.ops.applyPlain<&onEachPart>(selected(0), selected(1), d.read(3, Type::B32),
                                                        d.ops.constant(std::bit_cast<U64>(form), true)));
}

void scalar(Decoding& d) {
    Form form = takeForm(d, d.mnemonic());
    const auto selected = [&](std::size_t index) {
        const Selection source = selectionOf(d.operand(index), 32);
        const auto meaning = [](U32 word, U32 part, U32 bits, U32 isSigned) {
            return static_cast<U32>(partOf(word, part, bits, isSigned));
        };
        return d.ops.applyPlain(meaning, d.read(source.whole, Type::B32),
                                d.ops.constant(source.parts.empty() ? 0 : source.parts.front()),
                                d.ops.constant(source.bits), d.ops.constant(form.isSigned[index]));
    };
    Slot second = selected(2);
    if (d.mnemonic().starts_with("vsh") && d.requireOneOf({"clamp", "wrap"}) == 1)
        second = d.ops.applyPlain([](U32 count) { return count & 31; }, second);
    const Selection result = selectionOf(d.operand(0), 32);
    form.bits = result.bits;
    form.parts = 1U << (result.parts.empty() ? 0 : result.parts.front());
    const Slot third = d.operandCount() > 3 ? d.read(3, Type::B32) : d.ops.constant(0);
    d.write(result.whole,
            d.ops.applyPlain<&onOnePart>(selected(1), second, third, d.ops.constant(std::bit_cast<U64>(form), true)));
}

// clang-format off
constexpr auto rules = std::to_array<Rule>({
    {"vadd", scalar}, {"vadd2", simd}, {"vadd4", simd},
    {"vsub", scalar}, {"vsub2", simd}, {"vsub4", simd},
    {"vabsdiff", scalar}, {"vabsdiff2", simd}, {"vabsdiff4", simd},
    {"vmin", scalar}, {"vmin2", simd}, {"vmin4", simd},
    {"vmax", scalar}, {"vmax2", simd}, {"vmax4", simd},
    {"vset", scalar}, {"vset2", simd}, {"vset4", simd},
    {"vavrg2", simd}, {"vavrg4", simd},
    {"vshl", scalar}, {"vshr", scalar},
});
// clang-format on

} // namespace

Rules videoRules() {
    return rules;
}

} // namespace leeway::emulator
