#include "core/source/polynomial.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace leeway {

Atom Atom::builtIn(std::string text) {
    return {.kind = Kind::BuiltIn, .text = std::move(text)};
}

std::strong_ordering Atom::operator<=>(const Atom& other) const {
    return std::tie(kind, text, name, node, operands) <=>
           std::tie(other.kind, other.text, other.name, other.node, other.operands);
}

bool Atom::operator==(const Atom& other) const {
    return std::is_eq(*this <=> other);
}

Polynomial::Polynomial(std::int64_t constant) {
    add({{}, constant});
}

Polynomial::Polynomial(Atom atom) {
    add({{std::move(atom)}, 1});
}

void Polynomial::add(Term term) {
    std::ranges::sort(term.factors);
    auto place = std::ranges::lower_bound(m_terms, term.factors, {}, &Term::factors);
    if (place == m_terms.end() || place->factors != term.factors)
        place = m_terms.insert(place, {std::move(term.factors), 0});
    place->coefficient = static_cast<std::uint64_t>(place->coefficient) + term.coefficient;
    if (place->coefficient == 0)
        m_terms.erase(place);
}

std::optional<std::int64_t> Polynomial::constant() const {
    if (m_terms.empty())
        return 0;
    return m_terms.back().factors.empty() ? std::optional(m_terms.back().coefficient) : std::nullopt;
}

const Atom* Polynomial::atom() const {
    return m_terms.size() == 1 && m_terms[0].coefficient == 1 && m_terms[0].factors.size() == 1
               ? &m_terms[0].factors.front()
               : nullptr;
}

bool Polynomial::mentions(const std::function<bool(const Atom&)>& test) const {
    for (const Term& term : m_terms)
        for (const Atom& factor : term.factors)
            if (test(factor) ||
                std::ranges::any_of(factor.operands, [&](const Polynomial& operand) { return operand.mentions(test); }))
                return true;
    return false;
}

bool Polynomial::mentions(const Atom& atom) const {
    return mentions([&](const Atom& other) { return other == atom; });
}

std::optional<Polynomial> Polynomial::slope(const Atom& atom) const {
    Polynomial slope;
    for (Term term : m_terms) {
        if (const auto factor = std::ranges::find(term.factors, atom); factor != term.factors.end()) {
            term.factors.erase(factor);
            slope.add(std::move(term));
        }
    }
    if (slope.mentions(atom) || (*this - slope * atom).mentions(atom))
        return std::nullopt;
    return slope;
}

Polynomial Polynomial::with(const Atom& atom, const Polynomial& value) const {
    Polynomial sum;
    for (const Term& term : m_terms) {
        Polynomial product = term.coefficient;
        for (Atom factor : term.factors) {
            if (factor == atom) {
                product = product * value;
                continue;
            }
            for (Polynomial& operand : factor.operands)
                operand = operand.with(atom, value);
            product = product * factor;
        }
        sum = sum + product;
    }
    return sum;
}

std::optional<Polynomial> Polynomial::dividedBy(std::int64_t divisor) const {
    if (divisor == -1)
        return *this * -1;
    Polynomial quotient = *this;
    for (Term& term : quotient.m_terms) {
        if (divisor == 0 || term.coefficient % divisor != 0)
            return std::nullopt;
        term.coefficient /= divisor;
    }
    return quotient;
}

Polynomial operator+(const Polynomial& left, const Polynomial& right) {
    Polynomial sum = left;
    for (const Polynomial::Term& term : right.m_terms)
        sum.add(term);
    return sum;
}

Polynomial operator-(const Polynomial& left, const Polynomial& right) {
    return left + right * -1;
}

Polynomial operator*(const Polynomial& left, const Polynomial& right) {
    Polynomial product;
    for (const Polynomial::Term& first : left.m_terms) {
        for (Polynomial::Term term : right.m_terms) {
            term.factors.insert(term.factors.end(), first.factors.begin(), first.factors.end());
            term.coefficient = static_cast<std::uint64_t>(term.coefficient) * first.coefficient;
            product.add(std::move(term));
        }
    }
    return product;
}

std::strong_ordering Polynomial::operator<=>(const Polynomial& other) const {
    return m_terms <=> other.m_terms;
}

bool Polynomial::operator==(const Polynomial& other) const {
    return std::is_eq(*this <=> other);
}

Polynomial globalIndex(char axis) {
    const auto part = [&](const std::string& name) { return Polynomial(Atom::builtIn(name + '.' + axis)); };
    return part("blockIdx") * part("blockDim") + part("threadIdx");
}

namespace {

std::string toText(const Atom& atom, const Syntax& syntax) {
    if (atom.kind == Atom::Kind::Unknown)
        return "?";
    if (atom.kind != Atom::Kind::Operation)
        return (atom.name ? syntax.names[*atom.name].text : "") + atom.text;
    std::vector<std::string> operands;
    operands.reserve(atom.operands.size());
    for (const Polynomial& operand : atom.operands)
        operands.push_back(toText(operand, syntax));
    return fmt::format("{}({})", atom.text, fmt::join(operands, ", "));
}

} // namespace

std::string toText(const Polynomial& polynomial, const Syntax& syntax) {
    std::vector<Polynomial::Term> terms = polynomial.terms();
    std::ranges::stable_partition(terms, [](const Polynomial::Term& term) { return !term.factors.empty(); });
    std::string text;
    for (const auto& [factors, coefficient] : terms) {
        const std::uint64_t size = coefficient < 0 ? -static_cast<std::uint64_t>(coefficient) : coefficient;
        std::vector<std::string> parts;
        if (size != 1 || factors.empty())
            parts.push_back(std::to_string(size));
        for (const Atom& factor : factors)
            parts.push_back(toText(factor, syntax));
        text += text.empty() ? (coefficient < 0 ? "-" : "") : coefficient < 0 ? " - " : " + ";
        text += fmt::format("{}", fmt::join(parts, "*"));
    }
    return text.empty() ? "0" : text;
}

} // namespace leeway
