#include "core/job/expression.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace leeway {

using Op = Expression::Op;

namespace {

double apply(Op op, const double* operands) {
    const double a = operands[0];
    const double b = operands[1];
    switch (op) {
    case Op::Negate: return -a;
    case Op::Not: return a == 0;
    case Op::Abs: return std::abs(a);
    case Op::Sign: return (a > 0) - (a < 0);
    case Op::Ceil: return std::ceil(a);
    case Op::Floor: return std::floor(a);
    case Op::Round: return std::round(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Log2: return std::log2(a);
    case Op::Log10: return std::log10(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::Divide: return a / b;
    case Op::Remainder: return std::fmod(a, b);
    case Op::Power: return std::pow(a, b);
    case Op::Min: return std::fmin(a, b);
    case Op::Max: return std::fmax(a, b);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return a > b;
    case Op::GreaterEqual: return a >= b;
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::And: return a != 0 && b != 0;
    case Op::Or: return a != 0 || b != 0;
    case Op::Select: return a != 0 ? b : operands[2];
    case Op::Number:
    case Op::Variable: break;
    }
    assert(false && "not an operator");
    return 0;
}

} // namespace

bool Expression::varies() const {
    return std::ranges::count(terms, Op::Variable, &Term::op) > 0;
}

int operandCount(Op op) {
    if (op <= Op::Variable)
        return 0;
    if (op < Op::Add)
        return 1;
    return op == Op::Select ? 3 : 2;
}

double evaluate(const Expression& expression, std::span<const double> variables) {
    thread_local std::vector<double> stack;
    stack.resize(expression.terms.size() + 1);
    double* top = stack.data();
    for (const Expression::Term& term : expression.terms) {
        top -= operandCount(term.op);
        assert(top >= stack.data() && (term.op != Op::Variable || term.variable < variables.size()));
        if (term.op == Op::Number)
            *top = term.number;
        else
            *top = term.op == Op::Variable ? variables[term.variable] : apply(term.op, top);
        ++top;
    }
    return stack.front();
}

} // namespace leeway
