#pragma once

#include "core/source/syntax.h"

#include <compare>
#include <functional>

namespace leeway {

class Polynomial;

/// An integer that a polynomial cannot take apart. Equal atoms have equal values at one moment of one thread.
struct Atom {
    enum class Kind {
        BuiltIn,   ///< `text`: `threadIdx.x`
        Name,      ///< `name`: a parameter as it was passed, a `__constant__`, or an array. `text`: members, as `.n`.
        Counter,   ///< `name` in the loop `node`, whose body does not change it.
        Operation, ///< `text` of `operands`: `/`, `%`, `>>`, `&`, `<`, `&&`, `!`, `?`, `min`, `max`, `abs`, `narrow`…
        Unknown,   ///< The value of `node`, such as a load; or what the statement `node` leaves in `name`.
    };
    Kind kind = Kind::Unknown;
    std::string text;
    std::optional<NameId> name;
    NodeId node = 0;
    std::vector<Polynomial> operands;

    [[nodiscard]] static Atom builtIn(std::string text);
    std::strong_ordering operator<=>(const Atom& other) const;
    bool operator==(const Atom& other) const;
};

/// A sum of products of atoms, with whole coefficients, in one standard form. Coefficients wrap around.
class Polynomial {
public:
    struct Term {
        std::vector<Atom> factors; ///< Sorted. Empty for the constant.
        std::int64_t coefficient = 0;
        std::strong_ordering operator<=>(const Term&) const = default;
    };

    Polynomial(std::int64_t constant = 0);
    Polynomial(Atom atom);

    /// Sorted, and none is zero.
    [[nodiscard]] const std::vector<Term>& terms() const { return m_terms; }
    /// Its value, if it has no atoms.
    [[nodiscard]] std::optional<std::int64_t> constant() const;
    /// The atom that it is, or null.
    [[nodiscard]] const Atom* atom() const;
    /// Whether any atom passes the test, among the operands of operations too.
    [[nodiscard]] bool mentions(const std::function<bool(const Atom&)>& test) const;
    [[nodiscard]] bool mentions(const Atom& atom) const;
    /// `a`, if this is `a * atom + b` and neither mentions the atom.
    [[nodiscard]] std::optional<Polynomial> slope(const Atom& atom) const;
    /// Replaces an atom, inside operations too.
    [[nodiscard]] Polynomial with(const Atom& atom, const Polynomial& value) const;
    /// Nothing unless every coefficient is a multiple.
    [[nodiscard]] std::optional<Polynomial> dividedBy(std::int64_t divisor) const;

    friend Polynomial operator+(const Polynomial& left, const Polynomial& right);
    friend Polynomial operator-(const Polynomial& left, const Polynomial& right);
    friend Polynomial operator*(const Polynomial& left, const Polynomial& right);
    std::strong_ordering operator<=>(const Polynomial& other) const;
    bool operator==(const Polynomial& other) const;

private:
    void add(Term term);

    std::vector<Term> m_terms;
};

/// `blockIdx.x * blockDim.x + threadIdx.x`, for the axis `x`, `y` or `z`.
[[nodiscard]] Polynomial globalIndex(char axis);

/// For messages and tests: `blockDim.x*blockIdx.x + threadIdx.x - 1`. An unknown value reads as `?`.
[[nodiscard]] std::string toText(const Polynomial& polynomial, const Syntax& syntax);

} // namespace leeway
