#include "core/explore/registers/matching.h"

#include <algorithm>
#include <cmath>

namespace leeway::registers {
namespace {

using Kind = Syntax::Kind;
using Op = Flow::Op;

/// `+` for a sum or a difference, `*`, `/`, or else 0.
char operatorOf(const Syntax::Node& node) {
    if ((node.kind != Kind::Binary && node.kind != Kind::Assign) || node.text.empty())
        return 0;
    const char first = node.text.front();
    return first == '-' ? '+' : first == '+' || first == '*' || first == '/' ? first : '\0';
}

std::optional<double> constantOf(const Syntax::Node& node) {
    return node.integer ? std::optional(static_cast<double>(*node.integer)) : node.number;
}

bool isPlace(const Syntax::Node& node) {
    return node.kind == Kind::Name || node.kind == Kind::Subscript || node.kind == Kind::Member ||
           (node.kind == Kind::Unary && node.text == "*");
}

bool isNegation(const Syntax::Node& node) {
    return node.kind == Kind::Unary && node.text == "-";
}

} // namespace

NodeId Matcher::withoutCasts(NodeId expression) const {
    const Syntax& syntax = m_statements.syntax();
    const Syntax::Node& node = syntax[expression];
    const bool isSkipped = node.kind == Kind::Cast && node.type.isFloat() == syntax[node.children[0]].type.isFloat();
    return isSkipped && !constantOf(node) ? withoutCasts(node.children[0]) : expression;
}

/// The compiler gives a loop's line to the offsets that it keeps in step with the counter, too. The counter is the
/// one that is tested, or that moves as the source says.
bool Matcher::stepsCounter(int index, const Syntax::Node& step) const {
    const Flow::Node& node = m_flow.nodes[index];
    const bool isTested = std::ranges::any_of(node.usedAt, [&](int use) {
        const std::vector<int>& results = m_flow.values.written[use];
        return !results.empty() && m_flow.nodes[results.front()].bits == 0;
    });
    const auto stated = step.children.size() == 1 ? 1.0 : constantOf(m_statements.syntax()[step.children.back()]);
    if (operatorOf(step) != '+' || !stated)
        return isTested && node.op != Op::Load;
    if (node.op != Op::Add || !node.inputs[1].constant)
        return false;
    const double times = *node.inputs[1].constant / (step.text.front() == '-' ? -*stated : *stated);
    return times == 1 || (times > 1 && isTested);
}

/// False if the address is made from a pointer parameter of the kernel, and the place names another.
bool Matcher::loadsFrom(int index, NodeId place) const {
    const Syntax& syntax = m_statements.syntax();
    while (syntax[place].kind != Kind::Name && isPlace(syntax[place]))
        place = syntax[place].children.front();
    const std::optional<Local> named = m_statements.localOf(place);
    if (!named || m_statements.varies(*named) || !m_flow.parameters.contains(*named))
        return true;
    std::set<int> seen;
    for (std::vector pending{index}; !pending.empty();) {
        const Flow::Node& node = m_flow.nodes[pending.back()];
        const bool isAddress = pending.back() == index || node.passesOn() || node.op == Op::Add;
        pending.pop_back();
        if (node.parameter == named)
            return true;
        for (const Flow::Input& input : node.inputs)
            if (isAddress && input.node != ptx::Values::undefined && seen.insert(input.node).second)
                pending.push_back(input.node);
    }
    return std::ranges::none_of(seen,
                                [&](int one) { return m_flow.nodes[one].parameter && m_flow.nodes[one].bits == 64; });
}

bool Matcher::endsLike(int index, NodeId expression) const {
    const Flow::Node& node = m_flow.nodes[index];
    expression = withoutCasts(expression);
    const Syntax::Node& source = m_statements.syntax()[expression];
    const Syntax::Type& type = source.type;
    if (type.isPointer()
            ? node.isFloat
            : type.kind != Syntax::Type::Kind::Other && isFloat(type.scalar) != node.isFloat && node.op != Op::Load)
        return false;
    if (type.isInteger() && type.bytes < 8 && node.bits == 64)
        return false;
    if (isPlace(source))
        return node.op == Op::Load && !m_statements.localOf(expression) && loadsFrom(index, expression);
    if (type.isInteger() && source.parent && m_statements.syntax()[*source.parent].kind == Kind::Loop &&
        m_statements.syntax()[*source.parent].children[2] == expression)
        return stepsCounter(index, source);
    if (source.kind == Kind::Call)
        return true;
    if (source.kind == Kind::Conditional)
        return node.op == Op::Select || node.op == Op::Other || endsLike(index, source.children[1]) ||
               endsLike(index, source.children[2]);
    if (isNegation(source))
        return node.op == Op::Negate || node.op == Op::Multiply || node.op == Op::Divide;
    if (!node.isFloat)
        return node.op != Op::Load;
    switch (operatorOf(source)) {
    case '+': return node.op == Op::Add || node.op == Op::MultiplyAdd;
    case '*': return node.op == Op::Multiply || (node.op == Op::Add && node.inputs[0].node == node.inputs[1].node);
    case '/': return node.op == Op::Divide || node.op == Op::Multiply;
    default: return node.op == Op::Other || node.op == Op::Select;
    }
}

bool Matcher::computes(int index, NodeId expression) const {
    if (!endsLike(index, expression))
        return false;
    const Flow::Node& node = m_flow.nodes[index];
    const Syntax::Node& source = m_statements.syntax()[withoutCasts(expression)];
    const char sign = operatorOf(source);
    if (source.kind == Kind::Conditional && node.op != Op::Select && node.op != Op::Other)
        return computes(index, source.children[1]) || computes(index, source.children[2]);
    if (!sign || source.children.size() < 2)
        return true;
    const NodeId left = source.children[0];
    const NodeId right = source.children[1];
    if (sign == '+' && node.op == Op::MultiplyAdd)
        return (isFusedProduct(index, left) && isOperand(node.inputs[2], right, index)) ||
               (isFusedProduct(index, right) && isOperand(node.inputs[2], left, index));
    if (sign == '/')
        return node.inputs.size() < 2 || (isOperand(node.inputs[0], left, index) &&
                                          (node.op != Op::Divide || isOperand(node.inputs[1], right, index)));
    if (sign == '*' && node.op == Op::Add) {
        const auto doubles = [&](NodeId two, NodeId other) {
            return constantOf(m_statements.syntax()[two]) == 2.0 && isOperand(node.inputs[0], other, index);
        };
        return doubles(left, right) || doubles(right, left);
    }
    return node.op == (sign == '+' ? Op::Add : Op::Multiply) && areOperands(index, left, right);
}

bool Matcher::areOperands(int index, NodeId left, NodeId right) const {
    const std::vector<Flow::Input>& inputs = m_flow.nodes[index].inputs;
    return (isOperand(inputs[0], left, index) && isOperand(inputs[1], right, index)) ||
           (isOperand(inputs[0], right, index) && isOperand(inputs[1], left, index));
}

/// A product that an earlier statement put in a variable is fused too.
bool Matcher::isFusedProduct(int index, NodeId expression) const {
    expression = withoutCasts(expression);
    const Syntax::Node& source = m_statements.syntax()[expression];
    if (isNegation(source))
        return isFusedProduct(index, source.children[0]);
    if (operatorOf(source) == '*')
        return areOperands(index, source.children[0], source.children[1]);
    return operatorOf(source) == '/' || source.kind == Kind::Call || m_statements.localOf(expression);
}

bool Matcher::canBe(const Flow::Input& input, Local local) const {
    if (!m_statements.canHold(local) || input.node == ptx::Values::undefined)
        return !input.constant || !m_statements.canHold(local) || m_statements.mayBeConstant(local);
    if (input.constant)
        return m_statements.mayBeConstant(local);
    return m_known[input.node].empty() || m_known[input.node].contains(local);
}

bool Matcher::isOperand(const Flow::Input& input, NodeId expression, int user) const {
    expression = withoutCasts(expression);
    const Syntax::Node& source = m_statements.syntax()[expression];
    if (const auto wanted = constantOf(source))
        return input.constant && (!m_flow.nodes[user].isFloat ||
                                  std::abs(std::abs(*input.constant) - std::abs(*wanted)) <= 1e-6 * std::abs(*wanted));
    if (const auto local = m_statements.localOf(expression))
        return canBe(input, *local);
    if (!operatorOf(source) && !isPlace(source))
        return true;
    if (input.node == ptx::Values::undefined || input.constant)
        return isPlace(source);
    int origin = m_flow.originOf(input.node);
    if (m_flow.nodes[origin].op == Op::Negate && m_flow.nodes[origin].inputs[0].node != ptx::Values::undefined)
        origin = m_flow.originOf(m_flow.nodes[origin].inputs[0].node);
    const bool isOwn =
        m_flow.statements[m_flow.nodes[origin].instruction] == m_flow.statements[m_flow.nodes[user].instruction];
    // What is in memory may be known from an earlier load or store, and what is hoisted from a loop may lose its line.
    const bool hasNoLine = m_flow.statements[m_flow.nodes[origin].instruction].empty();
    return isPlace(source) ? !isOwn || computes(origin, expression) || m_flow.nodes[origin].op == Op::Join
                           : (isOwn || hasNoLine) && computes(origin, expression);
}

std::optional<NodeId> Matcher::partOf(int index, std::span<const NodeId> statements) const {
    const Syntax& syntax = m_statements.syntax();
    std::optional<NodeId> found;
    for (const NodeId statement : statements)
        for (const NodeId part : syntax.within(statement)) {
            const Syntax::Node& source = syntax[part];
            const bool isValue = operatorOf(source) || (isPlace(source) && source.access != Syntax::Access::Write &&
                                                        source.access != Syntax::Access::None);
            if (!isValue || constantOf(source) || !computes(index, part))
                continue;
            if (found && !syntax.holds(statement, *found))
                return {};
            // Of two that agree, the text around both is still true.
            found = found.value_or(part);
            while (!syntax.holds(*found, part))
                found = syntax[*found].parent;
        }
    return found;
}

std::optional<Matcher::Element> Matcher::elementOf(NodeId place) const {
    const Syntax& syntax = m_statements.syntax();
    const Syntax::Node& node = syntax[place];
    std::int64_t offset = 0;
    if (node.kind == Kind::Member) {
        offset = static_cast<std::int64_t>(std::min<std::size_t>(std::string_view("xyzw").find(node.text), 4));
    } else if (node.kind == Kind::Subscript) {
        const Syntax::Node& index = syntax[withoutCasts(node.children[1])];
        offset = index.kind == Kind::Binary && operatorOf(index) == '+'
                     ? syntax[index.children[1]].integer.value_or(0) * (index.text == "-" ? -1 : 1)
                     : index.integer.value_or(0);
    }
    while (syntax[place].kind != Kind::Name && isPlace(syntax[place]))
        place = syntax[place].children.front();
    return syntax[place].name ? std::optional(Element{*syntax[place].name, offset}) : std::nullopt;
}

std::optional<NodeId> Matcher::partOfUsers(int index) const {
    for (const int use : m_flow.nodes[index].usedAt)
        if (const std::vector<int>& chain = m_flow.statements[use]; !chain.empty())
            return partOf(index, m_statements.all()[chain.front()].nodes);
    return {};
}

} // namespace leeway::registers
