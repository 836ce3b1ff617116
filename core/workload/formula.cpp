#include "core/workload/formula.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway {

using Op = Expression::Op;

namespace {

/// The subject of a message, with the formula unless that only repeats the value.
std::string withText(std::string_view subject, const Formula& formula) {
    const std::string& text = formula.expression.text;
    return parseNumber(text) ? std::string(subject) : fmt::format("{} ('{}')", subject, text);
}

} // namespace

Formula Formula::literal(const Number& number, Location where) {
    return {{.terms = {{.number = number.real}}, .text = toString(number), .where = std::move(where)}, number.exact};
}

Expression foldParams(const Formula& formula, const ParamValues& params) {
    Expression folded = formula.expression;
    bool varies = false;
    for (Expression::Term& term : folded.terms) {
        if (term.op != Op::Variable)
            continue;
        if (term.variable < params.size()) {
            term = {.number = params[term.variable].real};
        } else {
            term.variable -= params.size();
            varies = true;
        }
    }
    if (!varies)
        folded.terms = {{.number = evaluate(folded)}};
    return folded;
}

std::optional<Number> constantOf(const Formula& formula, const ParamValues& params) {
    const auto& terms = formula.expression.terms;
    if (terms.size() == 1 && terms[0].op == Op::Variable && terms[0].variable < params.size())
        return params[terms[0].variable];
    const Expression folded = foldParams(formula, params);
    if (folded.terms.size() != 1 || folded.terms[0].op != Op::Number)
        return std::nullopt;
    return Number{folded.terms[0].number, formula.exact};
}

Result<void> storeValueOf(const Formula& formula, const Number& value, ScalarType type, std::byte* to,
                          std::string_view subject) {
    if (!std::isfinite(value.real) && !parseNumber(formula.expression.text))
        return badInput(formula.where(), fmt::format("{} is {}", withText(subject, formula), toString(value)),
                        "look for an overflow or a division by zero; where you mean it, write nan, inf or -inf alone");
    if (!storeNumber(type, value, to))
        return badInput(formula.where(), fmt::format("{} {}", withText(subject, formula), describeMisfit(type, value)));
    if (!isFloat(type) && !value.exact && std::abs(value.real) > 0x1p53)
        return badInput(
            formula.where(),
            fmt::format("{} overflows the 53 bits in which expressions are exact", withText(subject, formula)),
            "write the integer out in full");
    return {};
}

Result<std::optional<std::uint64_t>> countOf(const Formula& formula, const ParamValues& params,
                                             std::string_view subject, CountRange range) {
    const std::optional<Number> value = constantOf(formula, params);
    if (!value)
        return std::nullopt;
    const auto refuse = [&](std::string_view why, std::string hint = {}) {
        return badInput(formula.where(), fmt::format("{} is {}, {}", withText(subject, formula), toString(*value), why),
                        std::move(hint));
    };
    const double whole = std::nearbyint(value->real);
    if (!std::isfinite(whole))
        return refuse("which is not a whole number", "look for an overflow or a division by zero");
    if (std::abs(value->real - whole) > 1e-9)
        return refuse("which is not a whole number", "expressions divide as real numbers: use ceil() or floor()");
    if (whole < static_cast<double>(range.least))
        return refuse(fmt::format("but must be at least {}", range.least));
    if (whole > static_cast<double>(range.most))
        return refuse(fmt::format("but must be at most {}", range.most));
    return static_cast<std::uint64_t>(whole);
}

} // namespace leeway
