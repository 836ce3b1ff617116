#include "evaluator.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace lookup {

using namespace leeway::plugin;

namespace {

using Kind = Node::Kind;
using Operation = double (*)(double, double);

/// By name and number of arguments.
Operation libraryFunction(std::string_view name, std::size_t arguments) {
    // clang-format off
    static const std::map<std::pair<std::string_view, std::size_t>, Operation> functions{
        {{"exp", 1},   [](double x, double) { return std::exp(x); }},
        {{"exp2", 1},  [](double x, double) { return std::exp2(x); }},
        {{"expm1", 1}, [](double x, double) { return std::expm1(x); }},
        {{"log", 1},   [](double x, double) { return std::log(x); }},
        {{"log2", 1},  [](double x, double) { return std::log2(x); }},
        {{"log10", 1}, [](double x, double) { return std::log10(x); }},
        {{"log1p", 1}, [](double x, double) { return std::log1p(x); }},
        {{"sqrt", 1},  [](double x, double) { return std::sqrt(x); }},
        {{"rsqrt", 1}, [](double x, double) { return 1 / std::sqrt(x); }},
        {{"cbrt", 1},  [](double x, double) { return std::cbrt(x); }},
        {{"sin", 1},   [](double x, double) { return std::sin(x); }},
        {{"cos", 1},   [](double x, double) { return std::cos(x); }},
        {{"tan", 1},   [](double x, double) { return std::tan(x); }},
        {{"asin", 1},  [](double x, double) { return std::asin(x); }},
        {{"acos", 1},  [](double x, double) { return std::acos(x); }},
        {{"atan", 1},  [](double x, double) { return std::atan(x); }},
        {{"sinh", 1},  [](double x, double) { return std::sinh(x); }},
        {{"cosh", 1},  [](double x, double) { return std::cosh(x); }},
        {{"tanh", 1},  [](double x, double) { return std::tanh(x); }},
        {{"erf", 1},   [](double x, double) { return std::erf(x); }},
        {{"erfc", 1},  [](double x, double) { return std::erfc(x); }},
        {{"fabs", 1},  [](double x, double) { return std::abs(x); }},
        {{"abs", 1},   [](double x, double) { return std::abs(x); }},
        {{"floor", 1}, [](double x, double) { return std::floor(x); }},
        {{"ceil", 1},  [](double x, double) { return std::ceil(x); }},
        {{"pow", 2},   [](double x, double y) { return std::pow(x, y); }},
        {{"atan2", 2}, [](double x, double y) { return std::atan2(x, y); }},
        {{"fmod", 2},  [](double x, double y) { return std::fmod(x, y); }},
        {{"fmin", 2},  [](double x, double y) { return std::fmin(x, y); }},
        {{"fmax", 2},  [](double x, double y) { return std::fmax(x, y); }},
        {{"min", 2},   [](double x, double y) { return std::fmin(x, y); }},
        {{"max", 2},   [](double x, double y) { return std::fmax(x, y); }}};
    // clang-format on
    auto found = functions.find({name, arguments});
    // `expf` and `__expf` are `exp`.
    if (found == functions.end() && name.ends_with('f')) {
        name.remove_suffix(1);
        found = functions.find({name.substr(name.starts_with("__") ? 2 : 0), arguments});
    }
    return found == functions.end() ? nullptr : found->second;
}

/// The operator of a Binary, or of an Assign that updates its place.
Operation operatorOf(const Node& node) {
    static const std::map<std::string_view, Operation> operators{
        {"+", [](double x, double y) { return x + y; }},
        {"-", [](double x, double y) { return x - y; }},
        {"*", [](double x, double y) { return x * y; }},
        {"/", [](double x, double y) { return x / y; }},
        {"%", [](double x, double y) { return std::fmod(x, y); }},
        {"<", [](double x, double y) { return x < y ? 1.0 : 0.0; }},
        {">", [](double x, double y) { return x > y ? 1.0 : 0.0; }},
        {"<=", [](double x, double y) { return x <= y ? 1.0 : 0.0; }},
        {">=", [](double x, double y) { return x >= y ? 1.0 : 0.0; }},
        {"==", [](double x, double y) { return x == y ? 1.0 : 0.0; }},
        {"!=", [](double x, double y) { return x != y ? 1.0 : 0.0; }}};
    const auto found = operators.find(std::string_view(node.text).substr(0, node.kind == Kind::Assign ? 1 : 2));
    return found == operators.end() || node.text == "<<=" || node.text == ">>=" ? nullptr : found->second;
}

bool isKnown(Type type) {
    return type == Type::Bool || type == Type::I32 || type == Type::F32 || type == Type::F64;
}

/// Why a node that is no constant cannot be worked out, whatever its children are.
std::optional<std::string> obstacleAt(const Node& node) {
    if (const Variable* variable = node.variable) {
        if (variable->storage != Variable::Storage::Local && variable->storage != Variable::Storage::Parameter)
            return "it is not pure: it uses '" + variable->name + "', which lives outside the call";
        if (variable->isReference || !isKnown(variable->type))
            return "'" + variable->name + "' is not a plain float, double, int or bool";
    }
    switch (node.kind) {
    case Kind::BuiltIn: return "it is not pure: it depends on " + node.text;
    case Kind::Call:
        if (!node.callee && !(node.callsLibrary && libraryFunction(node.text, node.children.size())))
            return "it calls '" + node.text + "', which is not known to be pure";
        if (node.callee && node.callee->parameters.size() != node.children.size())
            return "it calls the method '" + node.text + "'";
        [[fallthrough]];
    case Kind::Cast:
    case Kind::Conditional:
        if (isKnown(node.type))
            return std::nullopt;
        return "it computes with a type other than float, double, int and bool";
    case Kind::Unary:
    case Kind::Binary:
    case Kind::Assign: {
        const std::set<std::string_view> special{"-", "+", "!", "=", "&&", "||", ","};
        const bool isPlain = node.kind != Kind::Unary && operatorOf(node);
        const bool setsVariable = node.kind != Kind::Assign || node.children.front()->kind == Kind::Name;
        if ((isPlain || special.contains(node.text)) && setsVariable && isKnown(node.type))
            return std::nullopt;
        return "a table cannot be worked out through this '" + node.text + "'";
    }
    case Kind::Empty:
    case Kind::Block:
    case Kind::Declarations:
    case Kind::Declare:
    case Kind::If:
    case Kind::Return:
    case Kind::Name: return std::nullopt;
    case Kind::Jump:
    case Kind::Loop:
        if (node.text != "goto" && node.text != "range")
            return std::nullopt;
        [[fallthrough]];
    // The kinds that later releases add come here too.
    default: return "it is more than arithmetic, branches and loops over plain numbers";
    }
}

std::optional<Declined> obstacleIn(const Node& node, std::set<const Function*>& seen) {
    if (node.constant)
        return std::nullopt;
    for (const Node* child : node.children)
        if (std::optional<Declined> obstacle = obstacleIn(*child, seen))
            return obstacle;
    if (const std::optional<std::string> reason = obstacleAt(node))
        return Declined{*reason, node.line};
    if (node.callee && seen.insert(node.callee).second)
        if (const std::optional<Declined> obstacle = obstacleIn(*node.callee->body, seen))
            return Declined{"in '" + node.callee->name + "', " + obstacle->reason, node.line};
    return std::nullopt;
}

struct HasNoValue {};

/// One call. Integers are held as doubles, which is exact.
class Frame {
public:
    Frame(int& stepsLeft, int depth) : m_stepsLeft(stepsLeft), m_depth(depth) {}

    double call(const Function& function, const std::vector<double>& arguments) {
        for (std::size_t i = 0; i < arguments.size(); ++i)
            m_values[function.parameters[i]] = arguments[i];
        if (m_depth > 100 || run(*function.body) != Exit::Return)
            throw HasNoValue{};
        return m_result;
    }

private:
    enum class Exit { None, Break, Continue, Return };

    static double as(Type type, double value) {
        if (type == Type::Bool)
            return value != 0 ? 1 : 0;
        if (type == Type::I32 && !(std::abs(value) < 0x1p31))
            throw HasNoValue{};
        return type == Type::I32 ? std::trunc(value) : value;
    }

    Exit run(const Node& node) {
        if (--m_stepsLeft < 0)
            throw HasNoValue{};
        const std::vector<const Node*>& parts = node.children;
        switch (node.kind) {
        case Kind::Empty:
        case Kind::Block:
        case Kind::Declarations:
            for (const Node* part : parts)
                if (const Exit exit = run(*part); exit != Exit::None)
                    return exit;
            break;
        case Kind::Declare:
            m_values.erase(node.variable);
            if (!parts.empty())
                m_values.emplace(node.variable, valueOf(*parts[0]));
            break;
        case Kind::If: return run(*parts[valueOf(*parts[0]) != 0 ? 1 : 2]);
        case Kind::Loop: return runLoop(node);
        case Kind::Jump: return node.text == "break" ? Exit::Break : Exit::Continue;
        case Kind::Return: m_result = valueOf(*parts.at(0)); return Exit::Return;
        default: valueOf(node);
        }
        return Exit::None;
    }

    Exit runLoop(const Node& loop) {
        const Node& condition = *loop.children[1];
        run(*loop.children[0]);
        for (bool must = loop.text == "do"; must || condition.kind == Kind::Empty || valueOf(condition) != 0;
             must = false) {
            const Exit exit = run(*loop.children[3]);
            if (exit == Exit::Return || exit == Exit::Break)
                return exit == Exit::Return ? exit : Exit::None;
            run(*loop.children[2]);
        }
        return Exit::None;
    }

    double valueOf(const Node& node) {
        if (node.constant)
            return *node.constant;
        const auto part = [&](std::size_t i) { return valueOf(*node.children[i]); };
        switch (node.kind) {
        case Kind::Name:
            if (!m_values.contains(node.variable))
                throw HasNoValue{};
            return m_values[node.variable];
        case Kind::Cast: return as(node.type, part(0));
        case Kind::Conditional: return part(part(0) != 0 ? 1 : 2);
        case Kind::Unary: return node.text == "!" ? 1 - part(0) : (node.text == "-" ? -1 : 1) * part(0);
        case Kind::Assign: return assign(node);
        case Kind::Call: return valueOfCall(node);
        default: break;
        }
        const double left = part(0);
        if (node.text == "&&" || node.text == "||" || node.text == ",")
            return node.text == (left != 0 ? "||" : "&&") ? left : part(1);
        return as(node.type, operatorOf(node)(left, part(1)));
    }

    double assign(const Node& node) {
        const Node& place = *node.children[0];
        const double operand = node.children.size() > 1 ? valueOf(*node.children[1]) : 1;
        const double old = node.text == "=" ? 0 : valueOf(place);
        const double value = as(place.type, node.text == "=" ? operand : operatorOf(node)(old, operand));
        m_values[place.variable] = value;
        return node.isPostfix ? old : value;
    }

    double valueOfCall(const Node& node) {
        std::vector<double> arguments;
        arguments.reserve(node.children.size());
        for (const Node* argument : node.children)
            arguments.push_back(valueOf(*argument));
        if (node.callee)
            return Frame(m_stepsLeft, m_depth + 1).call(*node.callee, arguments);
        return libraryFunction(node.text, arguments.size())(arguments.front(), arguments.back());
    }

    int& m_stepsLeft;
    int m_depth;
    std::map<const Variable*, double> m_values;
    double m_result = 0;
};

} // namespace

std::optional<Declined> findObstacle(const Function& function) {
    std::set<const Function*> seen{&function};
    return obstacleIn(*function.body, seen);
}

double evaluate(const Function& function, double argument) {
    int stepsLeft = 100'000;
    try {
        return Frame(stepsLeft, 0).call(function, {argument});
    } catch (const HasNoValue&) {
        return NAN;
    }
}

} // namespace lookup
