#pragma once

#include "core/job/expression.h"
#include "core/workload/number.h"

#include <map>

namespace leeway {

/// An expression as a workload has it, before the params have values. Its variables count the params first, and
/// then the values that vary while a job runs or a buffer is filled.
struct Formula {
    Expression expression;
    std::optional<WideInteger> exact; ///< If all of it is one integer literal.

    [[nodiscard]] static Formula literal(const Number& number, Location where);
    [[nodiscard]] const Location& where() const { return expression.where; }
};

/// What the names in a formula may mean.
struct Scope {
    std::map<std::string, std::uint32_t, std::less<>> variables;
    std::vector<std::string> buffers; ///< They share the namespace, but have no value.
};

[[nodiscard]] Result<Formula> parseFormula(std::string_view text, const Location& where, const Scope& scope);

/// The value of each param, in the order of their variables.
using ParamValues = std::vector<Number>;

/// The value of a formula that names only params.
[[nodiscard]] std::optional<Number> constantOf(const Formula& formula, const ParamValues& params);
/// The formula with the params folded in, and the other variables counted from 0.
[[nodiscard]] Expression foldParams(const Formula& formula, const ParamValues& params);

/// Stores a formula's value. `subject` names what it is for in an error: "argument 'n'".
[[nodiscard]] Result<void> storeValueOf(const Formula& formula, const Number& value, ScalarType type, std::byte* to,
                                        std::string_view subject);

struct CountRange {
    std::uint64_t least = 0;
    std::uint64_t most = 1ULL << 53;
};

/// The value of a formula that must be a whole number in a range, or nothing if it varies while the job runs.
[[nodiscard]] Result<std::optional<std::uint64_t>> countOf(const Formula& formula, const ParamValues& params,
                                                           std::string_view subject, CountRange range);

} // namespace leeway
