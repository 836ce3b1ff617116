#include "core/job/expression.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

namespace leeway {
namespace {

using enum Expression::Op;
using std::numbers::e;
using std::numbers::ln2;
using std::numbers::pi;

TEST(Expression, EachOperatorGivesItsTextbookValue) {
    struct Case {
        Expression::Op op;
        std::vector<double> operands;
        double expected;
    };
    // clang-format off
    const std::vector<Case> cases{
        {Negate, {2}, -2}, {Not, {0}, 1}, {Not, {3}, 0}, {Abs, {-2}, 2}, {Sign, {-7}, -1}, {Sign, {0}, 0},
        {Ceil, {-1.5}, -1}, {Floor, {-1.5}, -2}, {Round, {2.5}, 3}, {Sqrt, {9}, 3}, {Exp, {1}, e}, {Log, {e}, 1},
        {Log2, {8}, 3}, {Log10, {100}, 2}, {Sin, {pi / 6}, 0.5}, {Cos, {pi / 3}, 0.5}, {Tan, {pi / 4}, 1},
        {Asin, {0.5}, pi / 6}, {Acos, {0.5}, pi / 3}, {Atan, {1}, pi / 4},
        {Sinh, {ln2}, 0.75}, {Cosh, {ln2}, 1.25}, {Tanh, {ln2}, 0.6},
        {Add, {7, 2}, 9}, {Subtract, {7, 2}, 5}, {Multiply, {7, 2}, 14}, {Divide, {7, 2}, 3.5},
        {Remainder, {-7, 2}, -1}, {Power, {7, 2}, 49}, {Min, {7, 2}, 2}, {Max, {7, 2}, 7}, {Atan2, {1, 0}, pi / 2},
        {Less, {2, 2}, 0}, {Less, {1, 2}, 1}, {LessEqual, {2, 2}, 1}, {LessEqual, {3, 2}, 0},
        {Greater, {2, 2}, 0}, {Greater, {3, 2}, 1}, {GreaterEqual, {2, 2}, 1}, {GreaterEqual, {1, 2}, 0},
        {Equal, {2, 2}, 1}, {NotEqual, {2, 2}, 0}, {And, {2, 0}, 0}, {And, {2, 4}, 1}, {Or, {0, 2}, 1}, {Or, {0, 0}, 0},
        {Select, {1, 5, 6}, 5}, {Select, {0, 5, 6}, 6}};
    // clang-format on
    for (const Case& example : cases) {
        Expression expression{.terms = {}};
        for (const double operand : example.operands)
            expression.terms.push_back({.number = operand});
        expression.terms.push_back({.op = example.op});
        EXPECT_NEAR(evaluate(expression), example.expected, 1e-14) << "operator " << static_cast<int>(example.op);
    }
}

TEST(Expression, TermsNestInPostfixOrder) {
    const Expression expression{.terms = {{.op = Variable, .variable = 1},
                                          {.number = 32},
                                          {.op = Divide},
                                          {.op = Ceil},
                                          {.op = Variable, .variable = 0},
                                          {.op = Subtract}}};
    EXPECT_EQ(evaluate(expression, std::vector<double>{1, 100}), 3);
    EXPECT_EQ(evaluate(Expression{}), 0);
}

} // namespace
} // namespace leeway
