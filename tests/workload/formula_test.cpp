#include "core/workload/formula.h"
#include "tests/workload/examples.h"

#include <cmath>
#include <numbers>

namespace leeway::testing {
namespace {

const Scope scope{.variables = {{"n", 0}, {"t", 1}}, .buffers = {"image"}};
const ParamValues params{Number::integer(10)};

TEST(Formula, FollowsTheUsualRulesOfArithmetic) {
    const std::pair<const char*, double> cases[] = {{"1 + 2 * 3", 7},
                                                    {"(1 + 2) * 3", 9},
                                                    {"n / 4", 2.5},
                                                    {"n - 3 - 2", 5},
                                                    {"n % 4", 2},
                                                    {"-7 % 4", -3},
                                                    {"2^3^2", 512},
                                                    {"-2^2", -4},
                                                    {"2^-1", 0.5},
                                                    {"1e3-1", 999},
                                                    {".5 + 1.e-1", 0.6},
                                                    {"0xfe+1", 255},
                                                    {"n > 3 && n <= 10", 1},
                                                    {"0 || !n", 0},
                                                    {"1 < 2 == 1", 1},
                                                    {"n != 10 ? 1 : n ? 2 : 3", 2},
                                                    {"min(4, n, 2, 3)", 2},
                                                    {"max(n)", 10},
                                                    {"avg(1, 2, 6)", 3},
                                                    {"sum(1, 2, 6)", 9},
                                                    {"ceil(n / 3)", 4},
                                                    {"floor(-n / 3)", -4},
                                                    {"round(2.5)", 3},
                                                    {"sign(-n) * abs(-2)", -2},
                                                    {"ln(_e) + log(1)", 1},
                                                    {"log2(8)", 3},
                                                    {"pow(n, 2)", 100},
                                                    {"4 * atan2(1, 1)", std::numbers::pi},
                                                    {"cos(pi) + cos(_pi)", -2}};
    for (const auto& [text, value] : cases)
        EXPECT_DOUBLE_EQ(constantOf(must(parseFormula(text, {}, scope)), params)->real, value) << text;
}

TEST(Formula, KeepsOnlyWhatVariesWhenParamsAreFolded) {
    const Formula formula = must(parseFormula("n * t + 1", {}, scope));
    EXPECT_FALSE(constantOf(formula, params));
    EXPECT_EQ(evaluate(foldParams(formula, params), std::vector{3.0}), 31);
}

TEST(Formula, SaysWhatIsWrong) {
    const Refusal refusals[] = {{" ", "the expression is empty"},
                                {"n +", "expected a number, a name or '(' at the end in the expression 'n +'"},
                                {"(n", "expected ')' at the end"},
                                {"n 2", "expected an operator before '2'"},
                                {"n ? 1", "expected ':'"},
                                {"2n", "'2n' is not a number"},
                                {"1 << 20", "a power is written 2^20"},
                                {"nn + 1", "unknown name 'nn' in the expression 'nn + 1'\n  did you mean 'n'?"},
                                {"imgae", "did you mean 'image'?"},
                                {"image + 1", "buffer 'image' stands for a number"},
                                {"cell(n)", "did you mean 'ceil'?"},
                                {"pow(2)", "'pow' takes 2 arguments, not 1"},
                                {std::string(100, '(') + "1", "nests more than 64 deep"},
                                {std::string(100, '-') + "1", "nests more than 64 deep"},
                                {std::string(5000, '1'), "the limit is 4096"}};
    for (const auto& [text, words] : refusals)
        EXPECT_THAT(errorOf(parseFormula(text, {}, scope)), HasSubstr(words));
}

} // namespace
} // namespace leeway::testing
