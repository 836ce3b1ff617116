#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace leeway {

/// Arithmetic on real numbers in postfix order. It is plain data because a step may depend on a value read from the
/// device, so the machine that runs a job has to evaluate it.
struct Expression {
    // clang-format off
    enum class Op : std::uint8_t {
        Number, Variable,
        Negate, Not, Abs, Sign, Ceil, Floor, Round, Sqrt, Exp, Log, Log2, Log10,
        Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh,
        Add, Subtract, Multiply, Divide, Remainder, Power, Min, Max, Atan2,
        Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual, And, Or,
        Select, ///< condition, then, otherwise
    };
    // clang-format on
    struct Term {
        Op op = Op::Number;
        double number = 0;
        std::uint32_t variable = 0;

        bool operator==(const Term&) const = default;
    };

    std::vector<Term> terms{Term{}};
    std::string text; ///< As the user wrote it, for messages.
    Location where;

    [[nodiscard]] static Expression constant(double value) { return {.terms = {{.number = value}}}; }
    /// Whether it names a variable, and so is known only as the steps run.
    [[nodiscard]] bool varies() const;
    bool operator==(const Expression&) const = default;
};

[[nodiscard]] int operandCount(Expression::Op op);

/// `variables` must hold every variable that the expression names.
[[nodiscard]] double evaluate(const Expression& expression, std::span<const double> variables = {});

} // namespace leeway
