#include "core/source/arithmetic.h"

#include <algorithm>
#include <set>

namespace leeway {

namespace {

using Kind = Syntax::Kind;

/// Whether all its arguments are reals, or become so.
bool takesReals(std::string_view name) {
    static const std::set<std::string_view> names{
        "abs",   "acos",  "acosh",     "asin",  "asinh",     "atan",   "atan2",      "atanh",    "cbrt",  "ceil",
        "clamp", "cos",   "copysign",  "cosh",  "cospi",     "erf",    "erfc",       "erfcinv",  "erfcx", "erfinv",
        "exp",   "exp10", "exp2",      "expm1", "fabs",      "fdim",   "fdivide",    "floor",    "fma",   "fmax",
        "fmin",  "fmod",  "hypot",     "isinf", "isfinite",  "isnan",  "lgamma",     "llrint",   "log",   "llround",
        "log10", "log1p", "log2",      "logb",  "lrint",     "lround", "max",        "min",      "pow",   "normcdf",
        "rcbrt", "rint",  "remainder", "round", "nearbyint", "rsqrt",  "normcdfinv", "saturate", "sin",   "signbit",
        "sinh",  "sinpi", "sqrt",      "tan",   "tanh",      "tgamma", "trunc"};
    return names.contains(name) ||
           (name.ends_with('f') &&
            names.contains(name.substr(0, name.size() - 1).substr(name.starts_with("__") ? 2 : 0)));
}

/// The position of the only real argument of a function whose others keep their types.
std::optional<std::size_t> onlyRealOf(std::string_view name) {
    if (name.starts_with("__shfl") && name.ends_with("_sync"))
        return 1;
    if (name.ends_with('f'))
        name.remove_suffix(1);
    return name == "ldexp" || name == "scalbn" || name == "sincos" ? std::optional<std::size_t>(0) : std::nullopt;
}

bool isMaths(const Syntax& syntax, const Syntax::Node& call) {
    if (!call.isLibrary || call.children.empty())
        return false;
    if (const auto position = onlyRealOf(call.text))
        return *position < call.children.size() && isReal(syntax[call.children[*position]].type);
    const auto isNumber = [&](NodeId id) { return isReal(syntax[id].type) || syntax[id].type.isInteger(); };
    return takesReals(call.text) && std::ranges::all_of(call.children, isNumber) &&
           (isReal(call.type) || isReal(syntax[call.children.front()].type));
}

Calculation calculationOfBinary(const Syntax& syntax, const Syntax::Node& node) {
    static const std::set<std::string_view> comparisons{"<", "<=", ">", ">=", "==", "!="};
    if (!isReal(syntax[node.children.front()].type) || node.text == ",")
        return Calculation::None;
    return comparisons.contains(node.text) ? Calculation::Comparison
           : isReal(node.type)             ? Calculation::Arithmetic
                                           : Calculation::None;
}

/// False for a place that may be written, or whose address is needed.
bool isValue(const Syntax& syntax, NodeId id) {
    const Syntax::Node& node = syntax[id];
    if (node.kind == Kind::Conditional)
        return isValue(syntax, node.children[1]) && isValue(syntax, node.children[2]);
    return node.access == Syntax::Access::None || node.access == Syntax::Access::Read;
}

/// Whether a value passes between a node and one of its children within one expression.
bool joins(const Syntax& syntax, NodeId parent, NodeId child) {
    const Syntax::Node& node = syntax[parent];
    if (calculationOf(syntax, parent) != Calculation::None)
        return std::ranges::count(operandsOf(syntax, parent), child) > 0;
    return node.kind == Kind::Assign || node.kind == Kind::Declare || node.kind == Kind::List ||
           (node.kind == Kind::Call && node.isLibrary && node.text.starts_with("make_"));
}

void collectCalculations(const Syntax& syntax, NodeId id, std::vector<NodeId>& calculations) {
    if (calculationOf(syntax, id) != Calculation::None)
        calculations.push_back(id);
    for (const NodeId child : syntax[id].children)
        if (joins(syntax, id, asWritten(syntax, child)))
            collectCalculations(syntax, asWritten(syntax, child), calculations);
}

} // namespace

Calculation calculationOf(const Syntax& syntax, NodeId id) {
    const Syntax::Node& node = syntax[id];
    const auto ifReal = [&](Calculation calculation) { return isReal(node.type) ? calculation : Calculation::None; };
    if (isConstant(node))
        return Calculation::None;
    switch (node.kind) {
    case Kind::Binary: return calculationOfBinary(syntax, node);
    case Kind::Unary: return node.text == "-" || node.text == "+" ? ifReal(Calculation::Sign) : Calculation::None;
    case Kind::Assign:
        return node.computedIn == ScalarType::F32 || node.computedIn == ScalarType::F64 ? Calculation::Update
                                                                                        : Calculation::None;
    case Kind::Call: return isMaths(syntax, node) ? Calculation::Maths : Calculation::None;
    case Kind::Conditional: return isValue(syntax, id) ? ifReal(Calculation::Selection) : Calculation::None;
    case Kind::Cast:
        return !node.isImplicit && isValue(syntax, node.children.front()) ? ifReal(Calculation::Conversion)
                                                                          : Calculation::None;
    default: return Calculation::None;
    }
}

ScalarType typeOfCalculation(const Syntax& syntax, NodeId id) {
    const Syntax::Node& node = syntax[id];
    if (node.computedIn)
        return *node.computedIn;
    return isReal(node.type) ? node.type.scalar : syntax[node.children.front()].type.scalar;
}

std::vector<NodeId> operandsOf(const Syntax& syntax, NodeId id) {
    const Syntax::Node& node = syntax[id];
    std::vector<NodeId> operands = node.children;
    if (node.kind == Kind::Conditional)
        operands.erase(operands.begin());
    else if (const auto position = node.kind == Kind::Call ? onlyRealOf(node.text) : std::nullopt)
        operands = {operands[*position]};
    for (NodeId& operand : operands)
        operand = asWritten(syntax, operand);
    return operands;
}

NodeId asWritten(const Syntax& syntax, NodeId id) {
    while (syntax[id].isImplicit)
        id = syntax[id].children.front();
    return id;
}

NodeId userOf(const Syntax& syntax, NodeId id) {
    do
        id = *syntax[id].parent;
    while (syntax[id].isImplicit);
    return id;
}

bool isConstant(const Syntax::Node& node) {
    return node.number || (node.integer && node.kind != Kind::Label);
}

bool isReal(const Syntax::Type& type) {
    return type.is(ScalarType::F32) || type.is(ScalarType::F64);
}

std::vector<NodeId> calculationsAround(const Syntax& syntax, NodeId place) {
    while (joins(syntax, userOf(syntax, place), place))
        place = userOf(syntax, place);
    std::vector<NodeId> calculations;
    collectCalculations(syntax, place, calculations);
    return calculations;
}

std::vector<NodeId> bodiesOf(const Syntax& syntax, FunctionId function) {
    std::vector<NodeId> bodies;
    for (const Syntax::Instance& instance : syntax.instances)
        if (instance.function == function)
            bodies.push_back(instance.body);
    return bodies;
}

std::vector<NodeId> operationsAt(const Syntax& syntax, FunctionId function, const Location& where) {
    std::vector<NodeId> found;
    for (const NodeId body : bodiesOf(syntax, function))
        for (const NodeId id : syntax.within(body))
            if (const Syntax::Node& node = syntax[id];
                node.where == where && (node.isLibrary || node.text == "/" || node.text == "/="))
                found.push_back(id);
    return found;
}

} // namespace leeway
