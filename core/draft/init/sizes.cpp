#include "core/draft/init/sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace leeway::draft {

namespace {

using Term = Polynomial::Term;

Polynomial productOf(const Term& term) {
    Polynomial product = term.coefficient;
    for (const Atom& factor : term.factors)
        product = product * factor;
    return product;
}

std::optional<Term> quotientOf(Term dividend, const Term& divisor) {
    if (divisor.coefficient <= 0 || dividend.coefficient % divisor.coefficient != 0)
        return std::nullopt;
    dividend.coefficient /= divisor.coefficient;
    for (const Atom& factor : divisor.factors) {
        const auto found = std::ranges::find(dividend.factors, factor);
        if (found == dividend.factors.end())
            return std::nullopt;
        dividend.factors.erase(found);
    }
    return dividend;
}

double compute(const std::string& text, const std::vector<double>& operands) {
    const double a = operands.front();
    const double b = operands.back();
    if (text == "?")
        return a != 0 ? operands[1] : b;
    if (text == "/" || text == "ceil" || text == "%")
        return b == 0 ? 0 : text == "%" ? std::fmod(a, b) : text == "/" ? std::floor(a / b) : std::ceil(a / b);
    const std::pair<std::string_view, double> results[] = {{"min", std::min(a, b)},
                                                           {"max", std::max(a, b)},
                                                           {"abs", std::abs(a)},
                                                           {"2^", std::exp2(a)},
                                                           {"<", a < b},
                                                           {"<=", a <= b},
                                                           {">", a > b},
                                                           {">=", a >= b},
                                                           {"==", a == b},
                                                           {"!=", a != b},
                                                           {"&&", a != 0 && b != 0},
                                                           {"||", a != 0 || b != 0},
                                                           {"!", a == 0},
                                                           {"sqrt", std::floor(std::sqrt(std::abs(a)))}};
    const auto* found = std::ranges::find(results, text, &std::pair<std::string_view, double>::first);
    return found == std::end(results) ? 1 : found->second;
}

Polynomial plainOperation(const std::string& text, std::vector<Polynomial> operands) {
    const Atom atom{.kind = Atom::Kind::Operation, .text = text, .operands = std::move(operands)};
    if (!std::ranges::all_of(atom.operands, [](const Polynomial& each) { return each.constant().has_value(); }))
        return atom;
    return static_cast<std::int64_t>(std::clamp(numberOf(atom, {}), -0x1p62, 0x1p62));
}

std::string textOf(const Polynomial& size);

std::string operandText(const Polynomial& size) {
    return size.atom() || size.constant().value_or(-1) >= 0 ? textOf(size) : '(' + textOf(size) + ')';
}

std::string textOf(const Atom& atom) {
    if (atom.kind != Atom::Kind::Operation)
        return atom.text;
    const Polynomial& a = atom.operands.front();
    const Polynomial& b = atom.operands.back();
    if (atom.text == "/" || atom.text == "ceil")
        return fmt::format("{}({} / {})", atom.text == "/" ? "floor" : "ceil",
                           a.terms().size() == 1 ? textOf(a) : operandText(a), operandText(b));
    if (atom.text == "min" || atom.text == "max")
        return fmt::format("{}({}, {})", atom.text, textOf(a), textOf(b));
    if (atom.text == "?")
        return fmt::format("({} ? {} : {})", operandText(a), textOf(atom.operands[1]), textOf(b));
    if (atom.text == "abs" || atom.text == "sqrt")
        return fmt::format(fmt::runtime(atom.text == "abs" ? "abs({})" : "floor(sqrt({}))"), textOf(a));
    if (atom.operands.size() == 1)
        return fmt::format("({}{})", atom.text, operandText(a));
    return fmt::format("({} {} {})", operandText(a), atom.text, operandText(b));
}

std::string textOf(const Polynomial& size) {
    std::vector<Term> terms = size.terms();
    std::ranges::stable_sort(terms, std::greater(),
                             [](const Term& term) { return std::pair(term.coefficient > 0, term.factors.size()); });
    std::string text;
    for (const auto& [factors, coefficient] : terms) {
        std::vector<std::string> parts;
        if ((coefficient != 1 && coefficient != -1) || factors.empty())
            parts.push_back(std::to_string(coefficient).substr(coefficient < 0 ? 1 : 0));
        for (const Atom& factor : factors)
            parts.push_back(textOf(factor));
        text += text.empty() ? (coefficient < 0 ? "-" : "") : coefficient < 0 ? " - " : " + ";
        text += fmt::to_string(fmt::join(parts, " * "));
    }
    return text.empty() ? "0" : text;
}

} // namespace

Polynomial paramNamed(std::string name) {
    return Atom{.kind = Atom::Kind::Name, .text = std::move(name)};
}

bool isParam(const Atom& atom) {
    return atom.kind == Atom::Kind::Name && !atom.name;
}

bool isFixed(const Polynomial& polynomial) {
    return !polynomial.mentions([](const Atom& atom) { return atom.kind != Atom::Kind::Operation && !isParam(atom); });
}

std::vector<std::string> paramsIn(const Polynomial& polynomial) {
    std::vector<std::string> names;
    std::ignore = polynomial.mentions([&](const Atom& atom) {
        if (isParam(atom) && std::ranges::count(names, atom.text) == 0)
            names.push_back(atom.text);
        return false;
    });
    return names;
}

std::vector<Atom> varyingIn(const Polynomial& polynomial) {
    std::vector<Atom> atoms;
    for (const Term& term : polynomial.terms())
        for (const Atom& factor : term.factors)
            if (!isParam(factor) && (factor.kind != Atom::Kind::Operation || !isFixed(factor)) &&
                std::ranges::find(atoms, factor) == atoms.end())
                atoms.push_back(factor);
    return atoms;
}

Polynomial operate(const std::string& text, const std::vector<Polynomial>& operands) {
    const Polynomial& a = operands.front();
    const Polynomial& b = operands.back();
    if (text.starts_with("narrow"))
        return a;
    if (text == "+" || text == "|" || text == "^")
        return a + b;
    if (text == "-" || text == "*")
        return text == "-" ? a - b : a * b;
    if (text == "~" || text == "negate")
        return Polynomial(text == "~" ? -1 : 0) - a;
    if (text == "bool")
        return plainOperation("!=", {a, 0});
    if (text == "<<" || text == ">>")
        return operate(text == "<<" ? "*" : "/", {a, plainOperation("2^", {b})});
    if (text == "&") {
        const bool maskIsFirst = isFixed(a) && !isFixed(b);
        const auto [value, mask] = maskIsFirst ? std::pair(b, a) : std::pair(a, b);
        // An unsigned ~3 is a large number.
        const auto low = static_cast<std::int32_t>(mask.constant().value_or(0));
        return low < 0 ? value - operate("%", {value, -std::int64_t{low}}) : operate("%", {value, mask + 1});
    }
    if (text == "?" && a.constant())
        return *a.constant() != 0 ? operands[1] : b;
    if (text == "/") {
        if (const std::optional<Polynomial> quotient = exactQuotient(a, b))
            return *quotient;
        // The usual way to round up.
        if (const Polynomial rest = a - b + 1;
            isFixed(a) && isFixed(b) && rest.terms().size() == 1 && !rest.constant() && a.terms().size() > 1)
            return ceilOf(rest, b);
    }
    return plainOperation(text == "umin" || text == "umax" ? text.substr(1) : text, operands);
}

Polynomial ceilOf(const Polynomial& dividend, const Polynomial& divisor) {
    const std::optional<Polynomial> quotient = exactQuotient(dividend, divisor);
    return quotient ? *quotient : plainOperation("ceil", {dividend, divisor});
}

std::pair<Polynomial, Polynomial> divided(const Polynomial& dividend, const Polynomial& divisor) {
    Polynomial quotient;
    Polynomial rest = dividend;
    if (divisor.terms().empty())
        return {quotient, rest};
    const Term leading = std::ranges::max(divisor.terms(), {}, [](const Term& term) { return term.factors.size(); });
    constexpr int mostRounds = 32;
    for (int round = 0; round < mostRounds; ++round) {
        Polynomial part;
        for (const Term& term : rest.terms())
            if (const std::optional<Term> each = quotientOf(term, leading))
                part = part + productOf(*each);
        if (part.terms().empty())
            break;
        quotient = quotient + part;
        rest = rest - part * divisor;
    }
    return {quotient, rest};
}

std::optional<Polynomial> exactQuotient(const Polynomial& dividend, const Polynomial& divisor) {
    auto [quotient, rest] = divided(dividend, divisor);
    return rest.terms().empty() && !divisor.terms().empty() ? std::optional(std::move(quotient)) : std::nullopt;
}

Polynomial mapAtoms(const Polynomial& polynomial, const std::function<Polynomial(const Atom&)>& map) {
    Polynomial sum;
    for (const Term& term : polynomial.terms()) {
        Polynomial product = term.coefficient;
        for (const Atom& factor : term.factors) {
            std::vector<Polynomial> operands;
            operands.reserve(factor.operands.size());
            for (const Polynomial& operand : factor.operands)
                operands.push_back(mapAtoms(operand, map));
            product = product * (operands.empty() ? map(factor) : operate(factor.text, operands));
        }
        sum = sum + product;
    }
    return sum;
}

double numberOf(const Polynomial& polynomial, const Numbers& params) {
    double sum = 0;
    for (const Term& term : polynomial.terms()) {
        double product = static_cast<double>(term.coefficient);
        for (const Atom& factor : term.factors) {
            std::vector<double> operands;
            operands.reserve(factor.operands.size());
            for (const Polynomial& operand : factor.operands)
                operands.push_back(numberOf(operand, params));
            const auto param = isParam(factor) ? params.find(factor.text) : params.end();
            product *= param != params.end() ? param->second : operands.empty() ? 1 : compute(factor.text, operands);
        }
        sum += product;
    }
    return sum;
}

Polynomial tidied(const Polynomial& size, const Numbers& params) {
    Polynomial sum;
    for (const Term& term : size.terms()) {
        Polynomial product = productOf(term);
        for (const Atom& factor : term.factors) {
            if (factor.kind != Atom::Kind::Operation || (factor.text != "/" && factor.text != "ceil"))
                continue;
            const Polynomial& dividend = factor.operands.front();
            const Polynomial& divisor = factor.operands.back();
            const std::optional<Polynomial> others = exactQuotient(product, divisor * factor);
            if (others && numberOf(divisor * factor, params) == numberOf(dividend, params))
                product = *others * dividend;
        }
        sum = sum + product;
    }
    return sum;
}

Value written(const Polynomial& size) {
    return size.constant() ? Value(*size.constant()) : Value(textOf(size));
}

} // namespace leeway::draft
