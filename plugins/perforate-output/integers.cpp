#include "plugins/perforate-output/integers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace leeway::perforating {

namespace {

constexpr std::string_view gridThreadName = "gridThread";

int axisOf(const Atom& builtIn) {
    return builtIn.text.back() - 'x';
}

std::optional<std::int64_t> constantOf(const Expression& expression, std::span<const double> variables = {}) {
    if (variables.empty() && std::ranges::count(expression.terms, Expression::Op::Variable, &Expression::Term::op) > 0)
        return std::nullopt;
    return std::llround(evaluate(expression, variables));
}

std::optional<std::uint32_t> positionOf(const Atom& atom, const Writer& writer) {
    const auto found = std::ranges::find(writer.parameters(), atom.name);
    if (atom.kind != Atom::Kind::Name || found == writer.parameters().end())
        return std::nullopt;
    return found - writer.parameters().begin();
}

/// `members` is empty, or as `.size.x`.
std::optional<std::int64_t> valuePassed(const Argument& argument, const Parameter& parameter, std::string_view members,
                                        std::span<const double> variables, std::uint32_t offset = 0) {
    if (!members.empty()) {
        const std::string_view name = members.substr(1, members.find('.', 1) - 1);
        const auto member = std::ranges::find(parameter.members, name, &Parameter::name);
        if (member == parameter.members.end())
            return std::nullopt;
        return valuePassed(argument, *member, members.substr(name.size() + 1), variables, offset + member->offsetBytes);
    }
    if (parameter.kind != Parameter::Kind::Scalar || !parameter.type || isFloat(*parameter.type))
        return std::nullopt;
    const auto number = std::ranges::find(argument.numbers, offset, &Argument::Number::offsetBytes);
    if (number != argument.numbers.end())
        return constantOf(number->value, variables);
    return std::llround(loadScalar(*parameter.type, std::as_bytes(std::span(argument.bytes)).data() + offset));
}

std::optional<std::int64_t> builtInValue(const Atom& atom, const LaunchStep& launch) {
    const auto blocks = constantOf(launch.grid.at(axisOf(atom)));
    const auto threads = constantOf(launch.block.at(axisOf(atom)));
    if (atom.text.starts_with(gridThreadName))
        return blocks && threads ? std::optional(*blocks * *threads - 1) : std::nullopt;
    const auto count = atom.text.starts_with("gridDim") || atom.text.starts_with("blockIdx") ? blocks : threads;
    return count ? std::optional(*count - (varies(atom) ? 1 : 0)) : std::nullopt;
}

std::optional<std::int64_t> atomValue(const Atom& atom, const Sample& sample, const Writer& writer) {
    if (const auto position = positionOf(atom, writer))
        return valuePassed(sample.launch->arguments[*position], sample.signature->parameters[*position], atom.text,
                           sample.variables);
    if (atom.kind == Atom::Kind::BuiltIn)
        return builtInValue(atom, *sample.launch);
    if (atom.kind != Atom::Kind::Operation || atom.operands.size() != 2 || varies(atom))
        return std::nullopt;
    const auto left = valueIn(atom.operands[0], sample, writer);
    const auto right = valueIn(atom.operands[1], sample, writer);
    if (left && right > 0 && atom.text == "/")
        return *left / *right;
    if (left && right >= 0 && right < 32 && atom.text == ">>")
        return *left >> *right;
    return std::nullopt;
}

std::string atomCode(const Atom& atom, const Syntax& syntax) {
    if (atom.kind == Atom::Kind::BuiltIn && atom.text.starts_with(gridThreadName))
        return fmt::format("int(blockIdx.{0} * blockDim.{0} + threadIdx.{0})", atom.text.back());
    if (atom.kind == Atom::Kind::BuiltIn)
        return "int(" + atom.text + ")";
    if (atom.kind != Atom::Kind::Operation) {
        const Syntax::Name& name = syntax.names[*atom.name];
        return name.type.is(ScalarType::I32) ? name.text : "int(" + name.text + atom.text + ")";
    }
    std::vector<std::string> operands;
    operands.reserve(atom.operands.size());
    for (const Polynomial& operand : atom.operands)
        operands.push_back(codeOf(operand, syntax));
    if (atom.text.starts_with("narrow "))
        return fmt::format("int(({}signed {}){})", atom.text[7] == 'u' ? "un" : "",
                           atom.text.ends_with('8') ? "char" : "short", operands[0]);
    if (atom.text == "?")
        return fmt::format("({} ? {} : {})", operands[0], operands[1], operands[2]);
    if (std::isalpha(static_cast<unsigned char>(atom.text.front())))
        return fmt::format("int({}({}))", atom.text, fmt::join(operands, ", "));
    return operands.size() == 1 ? fmt::format("({}{})", atom.text, operands[0])
                                : fmt::format("({} {} {})", operands[0], atom.text, operands[1]);
}

Polynomial withoutRemainders(const Polynomial& value) {
    Polynomial plain = value;
    for (bool changed = true; changed;) {
        std::optional<Atom> remainder;
        changed = plain.mentions([&](const Atom& atom) { return atom.text == "%" && (remainder = atom); });
        if (changed) {
            Atom quotient = *remainder;
            quotient.text = "/";
            plain = plain.with(*remainder, remainder->operands[0] - remainder->operands[1] * quotient);
        }
    }
    return plain.mentions([](const Atom& atom) { return !atom.operands.empty() && varies(atom); }) ? value : plain;
}

} // namespace

Atom builtIn(std::string_view name, int axis) {
    return Atom::builtIn(fmt::format("{}.{}", name, "xyz"[axis]));
}

Atom gridThread(int axis) {
    return builtIn(gridThreadName, axis);
}

bool varies(const Atom& atom) {
    if (atom.kind == Atom::Kind::BuiltIn)
        return atom.text.find("Dim") == std::string::npos;
    if (atom.kind == Atom::Kind::Operation)
        return !std::ranges::all_of(atom.operands, isUniform);
    return atom.kind != Atom::Kind::Name;
}

bool isUniform(const Polynomial& value) {
    return !value.mentions(varies);
}

Polynomial inGridThreads(Polynomial value, const Writer& writer) {
    value = withoutRemainders(value);
    for (int axis = 0; axis < 3; ++axis) {
        const Atom block = builtIn("blockIdx", axis);
        const Atom size = builtIn("blockDim", axis);
        std::vector<Polynomial> sizes{size};
        const auto fixed = valueIn(size, writer.samples.front(), writer);
        if (fixed &&
            std::ranges::all_of(writer.samples, [&](auto& one) { return valueIn(size, one, writer) == fixed; }))
            sizes.emplace_back(*fixed);
        for (const Polynomial& threads : sizes) {
            const Polynomial whole = value.with(builtIn("threadIdx", axis), gridThread(axis) - threads * block);
            if (value.mentions(block) && !whole.mentions(block))
                value = whole;
        }
    }
    return value;
}

std::optional<std::int64_t> valueIn(const Polynomial& value, const Sample& sample, const Writer& writer) {
    std::int64_t sum = 0;
    for (const auto& [factors, coefficient] : value.terms()) {
        std::int64_t product = coefficient;
        for (const Atom& factor : factors)
            if (const auto known = atomValue(factor, sample, writer);
                !known || __builtin_mul_overflow(product, *known, &product))
                return std::nullopt;
        if (__builtin_add_overflow(sum, product, &sum))
            return std::nullopt;
    }
    return sum;
}

std::string codeOf(const Polynomial& value, const Syntax& syntax) {
    if (const Atom* atom = value.atom())
        return atomCode(*atom, syntax);
    if (value.constant() >= 0)
        return std::to_string(*value.constant());
    std::string code;
    for (const auto& [factors, coefficient] : value.terms() | std::views::reverse) {
        std::vector<std::string> parts;
        if (std::abs(coefficient) != 1 || factors.empty())
            parts.push_back(std::to_string(std::abs(coefficient)));
        for (const Atom& factor : factors)
            parts.push_back(atomCode(factor, syntax));
        code += coefficient < 0 ? " - " : " + ";
        code += fmt::to_string(fmt::join(parts, " * "));
    }
    return (code[1] == '-' ? "(-" : "(") + code.substr(3) + ")";
}

std::optional<Extent> extentOf(const Polynomial& value, const Writer& writer) {
    std::optional<Extent> sum;
    for (const auto& [factors, coefficient] : value.terms() | std::views::reverse) {
        Extent product = coefficient;
        for (const Atom& atom : factors) {
            const auto position = positionOf(atom, writer);
            if (position ? !atom.text.empty() : atom.kind != Atom::Kind::BuiltIn || varies(atom))
                return std::nullopt;
            const Extent factor = position                           ? Extent::parameter(*position)
                                  : atom.text.starts_with("gridDim") ? Extent::grid(axisOf(atom))
                                                                     : Extent::block(axisOf(atom));
            product = product == Extent(1) ? factor : product * factor;
        }
        sum = sum ? *sum + product : product;
    }
    return sum.value_or(0);
}

} // namespace leeway::perforating
