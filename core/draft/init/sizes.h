#pragma once

#include "core/draft/draft.h"
#include "core/source/polynomial.h"

#include <map>

// Polynomials whose atoms are a workload's params, and what varies from thread to thread.
namespace leeway::draft {

/// The value of each param.
using Numbers = std::map<std::string, double>;

[[nodiscard]] Polynomial paramNamed(std::string name);
[[nodiscard]] bool isParam(const Atom& atom);
/// Whether the params alone decide it.
[[nodiscard]] bool isFixed(const Polynomial& polynomial);
[[nodiscard]] std::vector<std::string> paramsIn(const Polynomial& polynomial);
/// The factors of its terms that are not fixed, each once.
[[nodiscard]] std::vector<Atom> varyingIn(const Polynomial& polynomial);

/// One of C's operators, `min`, `max` or `abs`, in a form that a workload can spell. One on bits that has no such form
/// becomes something that is no smaller.
[[nodiscard]] Polynomial operate(const std::string& text, const std::vector<Polynomial>& operands);
/// `dividend / divisor`, rounded up.
[[nodiscard]] Polynomial ceilOf(const Polynomial& dividend, const Polynomial& divisor);
/// The quotient, if it is a polynomial.
[[nodiscard]] std::optional<Polynomial> exactQuotient(const Polynomial& dividend, const Polynomial& divisor);
/// The quotient of the terms that can be divided, and the rest.
[[nodiscard]] std::pair<Polynomial, Polynomial> divided(const Polynomial& dividend, const Polynomial& divisor);
/// Replaces each atom that is no operation.
[[nodiscard]] Polynomial mapAtoms(const Polynomial& polynomial, const std::function<Polynomial(const Atom&)>& map);

/// An atom that varies counts as 1.
[[nodiscard]] double numberOf(const Polynomial& polynomial, const Numbers& params);
/// Turns `32 * ceil(n / 32)` into `n` where the two are equal at these params.
[[nodiscard]] Polynomial tidied(const Polynomial& size, const Numbers& params);
/// A fixed polynomial as a workload spells it.
[[nodiscard]] Value written(const Polynomial& size);

} // namespace leeway::draft
