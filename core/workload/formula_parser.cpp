#include "core/support/suggest.h"
#include "core/support/user_files/advice.h"
#include "core/workload/formula.h"
#include "core/workload/limits.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <numbers>

namespace leeway {

using Op = Expression::Op;

namespace {

struct Infix {
    std::string_view symbol;
    Op op;
    int precedence;
};

/// Longer symbols stand before their prefixes. All of these group from the left.
constexpr Infix infixes[] = {
    {"||", Op::Or, 1},        {"&&", Op::And, 2},          {"==", Op::Equal, 3},   {"!=", Op::NotEqual, 3},
    {"<=", Op::LessEqual, 4}, {">=", Op::GreaterEqual, 4}, {"<", Op::Less, 4},     {">", Op::Greater, 4},
    {"+", Op::Add, 5},        {"-", Op::Subtract, 5},      {"*", Op::Multiply, 6}, {"/", Op::Divide, 6},
    {"%", Op::Remainder, 6},
};

struct Function {
    std::string_view name;
    Op op;
    bool anyCount = false;
};

constexpr Function functions[] = {
    {"abs", Op::Abs},       {"sign", Op::Sign},     {"ceil", Op::Ceil},     {"floor", Op::Floor},
    {"round", Op::Round},   {"rint", Op::Round},    {"sqrt", Op::Sqrt},     {"exp", Op::Exp},
    {"log", Op::Log},       {"ln", Op::Log},        {"log2", Op::Log2},     {"log10", Op::Log10},
    {"sin", Op::Sin},       {"cos", Op::Cos},       {"tan", Op::Tan},       {"asin", Op::Asin},
    {"acos", Op::Acos},     {"atan", Op::Atan},     {"sinh", Op::Sinh},     {"cosh", Op::Cosh},
    {"tanh", Op::Tanh},     {"atan2", Op::Atan2},   {"pow", Op::Power},     {"fmod", Op::Remainder},
    {"min", Op::Min, true}, {"max", Op::Max, true}, {"sum", Op::Add, true}, {"avg", Op::Add, true},
};

constexpr std::pair<std::string_view, double> constants[] = {
    {"pi", std::numbers::pi}, {"_pi", std::numbers::pi}, {"_e", std::numbers::e}, {"true", 1}, {"false", 0}};

/// Recursive descent, straight into postfix order.
class Parser {
public:
    Parser(std::string_view text, const Location& where, const Scope& scope)
        : m_text(text), m_rest(text), m_where(where), m_scope(scope) {}

    Result<Formula> parse() {
        LEEWAY_TRY(conditional());
        if (!m_rest.empty())
            return expected("an operator");
        return Formula{{.terms = std::move(m_terms), .text = std::string(m_text), .where = m_where}};
    }

private:
    void advance(std::size_t count) { m_rest = text::trimmed(m_rest.substr(count)); }

    bool accept(std::string_view symbol) {
        const bool found = m_rest.starts_with(symbol);
        if (found)
            advance(symbol.size());
        return found;
    }

    [[nodiscard]] Failure refuse(std::string_view what, std::string hint = {}) const {
        return badInput(m_where, fmt::format("{} in the expression '{}'", what, m_text),
                        hint.empty() ? adviceOnLookalikes(m_text) : std::move(hint));
    }

    [[nodiscard]] Failure expected(std::string_view what) const {
        return refuse(m_rest.empty() ? fmt::format("expected {} at the end", what)
                                     : fmt::format("expected {} before '{}'", what, m_rest));
    }

    /// Every cycle of the descent passes through here.
    Result<void> nested(Result<void> (Parser::*rule)()) {
        if (++m_depth > limits::nesting)
            return badInput(m_where, fmt::format("the expression nests more than {} deep", limits::nesting));
        LEEWAY_TRY((this->*rule)());
        --m_depth;
        return {};
    }

    Result<void> conditional() {
        LEEWAY_TRY(binary(1));
        if (!accept("?"))
            return {};
        LEEWAY_TRY(nested(&Parser::conditional));
        if (!accept(":"))
            return expected("':'");
        LEEWAY_TRY(nested(&Parser::conditional));
        m_terms.push_back({Op::Select});
        return {};
    }

    Result<void> binary(int leastPrecedence) {
        LEEWAY_TRY(unary());
        while (true) {
            if (m_rest.starts_with("<<") || m_rest.starts_with(">>") || m_rest.starts_with("**"))
                return refuse(fmt::format("unknown operator '{}'", m_rest.substr(0, 2)), "a power is written 2^20");
            if (m_rest.starts_with("//"))
                return refuse("unknown operator '//'", "write floor(a / b)");
            const auto* infix =
                std::ranges::find_if(infixes, [&](const Infix& each) { return m_rest.starts_with(each.symbol); });
            if (infix == std::end(infixes) || infix->precedence < leastPrecedence)
                return {};
            advance(infix->symbol.size());
            LEEWAY_TRY(binary(infix->precedence + 1));
            m_terms.push_back({infix->op});
        }
    }

    /// A power binds more tightly than a sign, and groups from the right.
    Result<void> unary() {
        if (accept("+"))
            return nested(&Parser::unary);
        Op op = Op::Power;
        if (accept("-")) {
            op = Op::Negate;
        } else if (accept("!")) {
            op = Op::Not;
        } else {
            LEEWAY_TRY(primary());
            if (!accept("^"))
                return {};
        }
        LEEWAY_TRY(nested(&Parser::unary));
        m_terms.push_back({op});
        return {};
    }

    Result<void> primary() {
        if (accept("(")) {
            LEEWAY_TRY(nested(&Parser::conditional));
            return accept(")") ? Result<void>() : expected("')'");
        }
        if (!m_rest.empty() && (text::isDigit(m_rest.front()) || m_rest.front() == '.'))
            return number();
        const std::string_view name(m_rest.begin(), std::ranges::find_if_not(m_rest, text::isWordCharacter));
        if (name.empty())
            return expected("a number, a name or '('");
        advance(name.size());
        return accept("(") ? call(name) : variable(name);
    }

    Result<void> number() {
        const bool hexadecimal = m_rest.starts_with("0x") || m_rest.starts_with("0X");
        std::size_t length = 1;
        for (; length < m_rest.size(); ++length) {
            const char c = m_rest[length];
            const bool exponentSign = !hexadecimal && (c == '+' || c == '-') && (m_rest[length - 1] | 0x20) == 'e';
            if (!text::isWordCharacter(c) && c != '.' && !exponentSign)
                break;
        }
        const std::optional<Number> value = parseNumber(m_rest.substr(0, length));
        if (!value)
            return refuse(fmt::format("'{}' is not a number", m_rest.substr(0, length)),
                          "numbers take no suffix, and a product needs its '*'");
        advance(length);
        m_terms.push_back({.number = value->real});
        return {};
    }

    Result<void> variable(std::string_view name) {
        if (const auto found = m_scope.variables.find(name); found != m_scope.variables.end()) {
            m_terms.push_back({.op = Op::Variable, .variable = found->second});
            return {};
        }
        if (std::ranges::find(m_scope.buffers, name) != m_scope.buffers.end())
            return refuse(fmt::format("buffer '{}' stands for a number", name),
                          fmt::format(R"(an argument can point into it with {{"$buffer" = "{}", offset = …}}, )"
                                      "and a 'read' step gives one element a name",
                                      name));
        for (const auto& [constantName, value] : constants) {
            if (name == constantName) {
                m_terms.push_back({.number = value});
                return {};
            }
        }
        std::vector<std::string> known = name == m_text ? m_scope.buffers : std::vector<std::string>();
        for (const auto& each : m_scope.variables)
            known.push_back(each.first);
        std::string hint = known.empty() ? "give it a value under [params]" : suggestName(name, known);
        const std::string what = fmt::format("unknown name '{}'", name);
        return name == m_text ? badInput(m_where, what, std::move(hint)) : refuse(what, std::move(hint));
    }

    Result<void> call(std::string_view name) {
        const auto* function = std::ranges::find(functions, name, &Function::name);
        if (function == std::end(functions)) {
            std::vector<std::string> known;
            for (const Function& each : functions)
                known.emplace_back(each.name);
            return refuse(fmt::format("unknown function '{}'", name), suggestName(name, known));
        }
        int count = 0;
        do {
            LEEWAY_TRY(nested(&Parser::conditional));
            if (++count > 1 && function->anyCount)
                m_terms.push_back({function->op});
        } while (accept(","));
        if (!accept(")"))
            return expected("')'");
        if (name == "avg")
            m_terms.insert(m_terms.end(), {{.number = static_cast<double>(count)}, {Op::Divide}});
        if (function->anyCount)
            return {};
        if (const int needed = operandCount(function->op); count != needed)
            return refuse(fmt::format("'{}' takes {} argument{}, not {},", name, needed, needed > 1 ? "s" : "", count));
        m_terms.push_back({function->op});
        return {};
    }

    std::string_view m_text;
    std::string_view m_rest;
    const Location& m_where;
    const Scope& m_scope;
    std::vector<Expression::Term> m_terms;
    int m_depth = 0;
};

} // namespace

Result<Formula> parseFormula(std::string_view text, const Location& where, const Scope& scope) {
    text = text::trimmed(text);
    if (text.empty())
        return badInput(where, "the expression is empty");
    if (text.size() > limits::expressionLength)
        return badInput(where, fmt::format("the expression has {} characters, and the limit is {}", text.size(),
                                           limits::expressionLength));
    if (const std::optional<Number> number = parseNumber(text); number && !scope.variables.contains(text))
        return Formula::literal(*number, where);
    return Parser(text, where, scope).parse();
}

} // namespace leeway
