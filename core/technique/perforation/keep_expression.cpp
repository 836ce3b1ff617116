#include "core/technique/perforation/keep_expression.h"

#include "core/workload/formula.h"
#include "core/workload/limits.h"
#include "core/workload/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace leeway {

namespace {

using Op = Expression::Op;

constexpr std::size_t longestText = 256;
constexpr int highestPower = 4;
/// Sums and small multiples of indices up to this are worked out in 32 bits.
constexpr double usualIndex = 0x1p24;

std::string_view unquoted(std::string_view text) {
    text = text::trimmed(text);
    const bool isQuoted = text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
    return isQuoted ? text::trimmed(text.substr(1, text.size() - 2)) : text;
}

bool isWhole(double value) {
    return std::floor(value) == value;
}

bool isExact(std::span<const Expression::Term> terms, std::size_t at) {
    const Op op = terms[at].op;
    if (op == Op::Power) {
        const Expression::Term& power = terms[at - 1];
        return power.op == Op::Number && isWhole(power.number) && power.number >= 1 && power.number <= highestPower;
    }
    return op != Op::Atan2 && (op < Op::Exp || op > Op::Tanh) && std::isfinite(terms[at].number);
}

/// A part of the expression as code. Whole numbers stay integers, which a GPU is far quicker with than doubles.
struct Value {
    std::string code;
    std::optional<double> bound; ///< Set if it is an integer: on its magnitude.
    std::optional<double> constant;
    /// Of a quotient of integers: code for its floor, and the bound on that.
    std::optional<std::pair<std::string, double>> floored;

    [[nodiscard]] std::string real() const { return bound ? fmt::format("double({})", code) : code; }
    [[nodiscard]] bool isDivisor() const { return bound && constant > 0; }
};

Value number(double value) {
    if (isWhole(value) && std::abs(value) < 0x1p31)
        return {fmt::format("{:.0f}", value), std::abs(value), value};
    return {fmt::format("({:#})", value)};
}

Value call(std::string_view function, const Value& a, const Value& b) {
    return {fmt::format("{}({}, {})", function, a.real(), b.real())};
}

Value arithmetic(char symbol, const Value& a, const Value& b) {
    const double bound = !a.bound || !b.bound ? HUGE_VAL : symbol == '*' ? *a.bound * *b.bound : *a.bound + *b.bound;
    if (bound < 0x1p62)
        return {fmt::format("({}{} {} {})", bound < 0x1p31 ? "" : "(long long)", a.code, symbol, b.code), bound};
    // Unlike `*`, this is never fused with a sum.
    return symbol == '*' ? call("__dmul_rn", a, b) : Value{fmt::format("({} {} {})", a.real(), symbol, b.real())};
}

Value unary(Op op, const Value& a) {
    switch (op) {
    case Op::Negate: return {fmt::format("(- {})", a.code), a.bound};
    case Op::Not: return {fmt::format("({} == 0)", a.code), 1};
    case Op::Sign: return {fmt::format("leeway::perforated::sign_of({})", a.code), 1};
    case Op::Abs: return {fmt::format("leeway::perforated::size_of({})", a.code), a.bound};
    case Op::Sqrt: return {fmt::format("sqrt({})", a.real())};
    default: break;
    }
    if (op == Op::Floor && a.floored)
        return {a.floored->first, a.floored->second};
    return a.bound ? a
                   : Value{fmt::format("{}({})",
                                       op == Op::Floor  ? "floor"
                                       : op == Op::Ceil ? "ceil"
                                                        : "round",
                                       a.code)};
}

Value binary(Op op, const Value& a, const Value& b) {
    static const std::map<Op, std::string_view> tests{
        {Op::Less, "<"},   {Op::LessEqual, "<="}, {Op::Greater, ">"}, {Op::GreaterEqual, ">="},
        {Op::Equal, "=="}, {Op::NotEqual, "!="},  {Op::And, "&&"},    {Op::Or, "||"}};
    switch (op) {
    case Op::Add: return arithmetic('+', a, b);
    case Op::Subtract: return arithmetic('-', a, b);
    case Op::Multiply: return arithmetic('*', a, b);
    case Op::Divide: {
        Value quotient{fmt::format("({} / {})", a.real(), b.real())};
        if (a.bound && b.isDivisor())
            quotient.floored = {fmt::format("leeway::perforated::floor_div({}, {})", a.code, b.code), *a.bound};
        return quotient;
    }
    case Op::Remainder:
        return a.bound && b.isDivisor() ? Value{fmt::format("({} % {})", a.code, b.code), b.bound} : call("fmod", a, b);
    case Op::Power:
        if (a.bound && std::pow(*a.bound, *b.constant) < 0x1p62)
            return {fmt::format("leeway::perforated::power_of<{}>((long long){})", b.code, a.code),
                    std::pow(*a.bound, *b.constant)};
        return {fmt::format("leeway::perforated::power_of<{}>({})", b.code, a.real())};
    case Op::Min:
    case Op::Max:
        if (!a.bound || !b.bound)
            return call(op == Op::Min ? "fmin" : "fmax", a, b);
        return {fmt::format("leeway::perforated::{}({}, {})", op == Op::Min ? "lesser" : "greater", a.code, b.code),
                std::max(a.bound, b.bound)};
    default: return {fmt::format("({} {} {})", a.code, tests.at(op), b.code), 1};
    }
}

} // namespace

Result<Expression> parseKeepExpression(std::string_view text) {
    text = unquoted(text);
    if (text.size() > longestText)
        return badInput({}, fmt::format("it has {} characters, and the limit is {}", text.size(), longestText));
    Scope scope;
    for (std::uint32_t axis = 0; axis < limits::rank; ++axis)
        scope.variables[fmt::format("i{}", axis)] = axis;
    Expression keep = LEEWAY_TRY(parseFormula(text, {}, scope)).expression;
    for (std::size_t at = 0; at < keep.terms.size(); ++at)
        if (!isExact(keep.terms, at))
            return badInput({}, fmt::format("the host and the GPU could disagree about '{}'", text),
                            fmt::format("use finite numbers, arithmetic, comparisons, powers from 1 to {}, abs, sign, "
                                        "floor, ceil, round, sqrt, min and max",
                                        highestPower));
    return keep;
}

Result<std::string> checkKeepExpression(std::string_view text) {
    LEEWAY_TRY(parseKeepExpression(text));
    std::string spelled(unquoted(text));
    std::ranges::replace_if(spelled, [](char c) { return c == '\t' || c == '\r' || c == '\n'; }, ' ');
    int depth = 0;
    for (const char c : spelled) {
        depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
        if (c == ':' && depth == 0)
            return '(' + spelled + ')';
    }
    return spelled;
}

std::string keepCondition(const Expression& keep, std::span<const std::string> indices) {
    std::vector<Value> stack;
    for (const Expression::Term& term : keep.terms) {
        const std::vector<Value> operands(stack.end() - operandCount(term.op), stack.end());
        stack.resize(stack.size() - operands.size());
        if (term.op == Op::Number)
            stack.push_back(number(term.number));
        else if (term.op == Op::Variable)
            stack.push_back({indices[term.variable], usualIndex});
        else if (operands.size() == 1)
            stack.push_back(unary(term.op, operands[0]));
        else if (operands.size() == 2)
            stack.push_back(binary(term.op, operands[0], operands[1]));
        else
            stack.push_back({fmt::format("({} ? {} : {})", operands[0].code, operands[1].code, operands[2].code),
                             operands[1].bound && operands[2].bound ? std::max(operands[1].bound, operands[2].bound)
                                                                    : std::nullopt});
    }
    return "bool(" + stack.back().code + ")";
}

} // namespace leeway
