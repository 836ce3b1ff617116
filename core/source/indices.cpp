#include "core/source/indices.h"

#include <algorithm>
#include <map>
#include <set>

namespace leeway {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;
using Storage = Syntax::Name::Storage;

/// Where the value that a use of a name sees comes from.
struct Origin {
    enum class From { Caller, Definition, LoopHeader, Somewhere };
    From from = From::Somewhere;
    NodeId node = 0;
};

/// Walks back from a use, through the statements that surely ran before it.
class OriginFinder {
public:
    OriginFinder(const Syntax& syntax, NodeId use) : m_syntax(syntax), m_use(use), m_name(nameOf(use)) {
        for (NodeId place : m_name.uses) {
            // A change to a member is a change to its struct.
            while (syntax[place].access == Access::None && syntax[*syntax[place].parent].kind == Kind::Member)
                place = *syntax[place].parent;
            if (syntax[place].access > Access::Read && !m_name.isReference)
                m_changes.push_back(place);
        }
    }

    [[nodiscard]] Origin find() const {
        const Origin lost{Origin::From::Somewhere, m_use};
        if (m_name.storage != Storage::Parameter && m_name.storage != Storage::Local)
            return m_name.storage == Storage::Constant ? Origin{Origin::From::Caller} : lost;
        if (m_changes.empty() && !m_name.declaration)
            return {Origin::From::Caller};
        if (m_changes.empty())
            return m_name.storage == Storage::Local ? Origin{Origin::From::Definition, *m_name.declaration} : lost;
        if (!followsStatements())
            return lost;
        for (NodeId inner = m_use; m_syntax[inner].parent; inner = *m_syntax[inner].parent)
            if (const auto origin = findIn(*m_syntax[inner].parent, inner))
                return *origin;
        return {Origin::From::Caller};
    }

private:
    [[nodiscard]] const Syntax::Name& nameOf(NodeId use) const { return m_syntax.names[*m_syntax[use].name]; }

    /// Whether the order of the statements tells when the name changes.
    [[nodiscard]] bool followsStatements() const {
        for (const NodeId id : m_syntax.within(m_syntax.instances[m_syntax[m_use].instance].body)) {
            const Syntax::Node& node = m_syntax[id];
            if ((node.kind == Kind::Jump && node.text == "goto") ||
                (node.kind == Kind::Lambda && (isSetIn(id) || m_syntax.holds(id, m_use))))
                return false;
        }
        return std::ranges::none_of(m_changes, [&](NodeId id) { return m_syntax[id].access == Access::Escape; });
    }

    [[nodiscard]] bool isSetIn(NodeId scope) const {
        return (m_name.declaration && m_syntax.holds(scope, *m_name.declaration)) ||
               std::ranges::any_of(m_changes, [&](NodeId change) { return m_syntax.holds(scope, change); });
    }

    /// What a statement that sets the name leaves in it.
    [[nodiscard]] Origin after(NodeId statement) const {
        const Syntax::Node& node = m_syntax[statement];
        if (statement == m_name.declaration ||
            (node.kind == Kind::Assign && m_syntax[node.children.front()].name == m_syntax[m_use].name))
            return {Origin::From::Definition, statement};
        if (node.kind == Kind::Declarations || (node.kind == Kind::Binary && node.text == ","))
            for (const NodeId child : node.children | std::views::reverse)
                if (isSetIn(child))
                    return after(child);
        return {Origin::From::Somewhere, statement};
    }

    [[nodiscard]] std::optional<Origin> findIn(NodeId outer, NodeId inner) const {
        const Syntax::Node& node = m_syntax[outer];
        const Origin lost{Origin::From::Somewhere, m_use};
        if (!isSetIn(outer))
            return std::nullopt;
        switch (node.kind) {
        case Kind::Block:
        case Kind::Declarations:
            for (const NodeId child : node.children | std::views::reverse) {
                if (child <= inner && m_syntax[child].kind == Kind::Label && (child == inner || !isSetIn(child)))
                    return lost;
                if (child < inner && isSetIn(child))
                    return after(child);
            }
            return std::nullopt;
        case Kind::If:
            return inner != node.children[0] && isSetIn(node.children[0]) ? std::optional(lost) : std::nullopt;
        case Kind::Loop:
            if (inner == node.children[0])
                return std::nullopt;
            if (m_name.declaration && m_syntax.holds(node.children[3], *m_name.declaration))
                return lost;
            if (isSetIn(node.children[1]) || isSetIn(node.children[3]))
                return lost;
            return isSetIn(node.children[2]) ? Origin{Origin::From::LoopHeader, outer} : after(node.children[0]);
        case Kind::Declare: return lost;
        default:
            // An assignment changes its own place only once its operands are known.
            for (const NodeId child : node.children)
                if (child != inner && isSetIn(child) &&
                    !(node.kind == Kind::Assign && m_syntax[child].kind == Kind::Name))
                    return lost;
            return std::nullopt;
        }
    }

    const Syntax& m_syntax;
    NodeId m_use;
    const Syntax::Name& m_name;
    std::vector<NodeId> m_changes;
};

std::size_t sizeOf(const Polynomial& polynomial) {
    std::size_t atoms = 0;
    (void)polynomial.mentions([&](const Atom&) { return ++atoms == 0; });
    return atoms;
}

/// A pointer's value is its base, as an atom, plus a number of bytes.
class Expander {
public:
    explicit Expander(const Syntax& syntax, int depth = 0) : m_syntax(syntax), m_depth(depth) {}

    Polynomial value(NodeId id) {
        if (const auto known = m_values.find(id); known != m_values.end())
            return known->second;
        // Repeated squaring would otherwise grow without bound.
        constexpr std::size_t mostAtoms = 200;
        const Polynomial found = evaluate(id);
        return m_values[id] = sizeOf(found) > mostAtoms ? unknown(id) : found;
    }

    Polynomial address(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        if (node.kind == Kind::Subscript)
            return value(node.children[0]) + value(node.children[1]) * m_syntax[node.children[0]].type.pointeeBytes;
        if (node.kind == Kind::Unary && node.text == "*")
            return value(node.children[0]);
        if (node.kind != Kind::Name)
            return unknown(id);
        const Syntax::Name& name = m_syntax.names[*node.name];
        if (name.isReference && name.declaration && !m_syntax[*name.declaration].children.empty())
            return address(*name.declaration + 1);
        return name.type.isArray() && !name.isReference ? Polynomial(Atom{.kind = Atom::Kind::Name, .name = node.name})
                                                        : unknown(id);
    }

private:
    static Polynomial unknown(NodeId id) { return Atom{.node = id}; }

    Polynomial evaluate(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        if (node.integer)
            return *node.integer;
        if (node.type.isArray())
            return address(id);
        if (!node.type.isInteger() && !node.type.isPointer() && !node.type.isPlain(Syntax::Type::Kind::Bool))
            return unknown(id);
        switch (node.kind) {
        case Kind::BuiltIn: return Atom::builtIn(node.text);
        case Kind::Name: return named(id);
        case Kind::Member: return member(id);
        case Kind::Cast: return converted(id);
        case Kind::Unary:
            if (node.text == "*")
                return unknown(id);
            if (node.text == "&")
                return address(node.children[0]);
            if (node.text == "-" || node.text == "+")
                return value(node.children[0]) * (node.text == "-" ? -1 : 1);
            return operation(id, node.text);
        case Kind::Binary: return binary(id, node.text);
        case Kind::Conditional: return operation(id, "?");
        case Kind::Call: return called(id);
        default: return unknown(id);
        }
    }

    Polynomial operation(NodeId id, std::string text) {
        Atom atom{.kind = Atom::Kind::Operation, .text = std::move(text)};
        for (const NodeId child : m_syntax[id].children)
            atom.operands.push_back(value(child));
        return atom;
    }

    Polynomial converted(NodeId id) {
        const Syntax::Type& to = m_syntax[id].type;
        const Syntax::Type& from = m_syntax[id + 1].type;
        if (from.isFloat() || to.isPointer() != (from.isPointer() || from.isArray()))
            return unknown(id);
        if (to.bytes >= 4 || from.isPlain(Syntax::Type::Kind::Bool))
            return value(id + 1);
        return operation(id, to.isInteger() ? "narrow " + std::string(nameOf(to.scalar)) : "bool");
    }

    Polynomial binary(NodeId id, const std::string& symbol) {
        const Syntax::Node& node = m_syntax[id];
        const auto [left, right] = std::pair(node.children.front(), node.children.back());
        const auto scaled = [&](NodeId operand) {
            const bool counts = node.type.isPointer() && m_syntax[operand].type.pointeeBytes == 0;
            return value(operand) * (counts ? node.type.pointeeBytes : 1);
        };
        if (symbol == "+" || (symbol == "-" && m_syntax[right].type.pointeeBytes == 0))
            return scaled(left) + scaled(right) * (symbol == "-" ? -1 : 1);
        if (symbol == "*")
            return value(left) * value(right);
        if (const auto shift = m_syntax[right].integer; symbol == "<<" && shift && *shift >= 0 && *shift < 63)
            return value(left) * (std::int64_t{1} << *shift);
        if (symbol == ",")
            return value(right);
        return symbol == "-" ? unknown(id) : operation(id, symbol);
    }

    Polynomial named(NodeId id) {
        const NameId name = *m_syntax[id].name;
        if (m_syntax.names[name].isReference || m_syntax[id].type.isVolatile)
            return unknown(id);
        const auto [from, node] = OriginFinder(m_syntax, id).find();
        switch (from) {
        case Origin::From::Caller:
            if (const auto argument = m_arguments.find(name); argument != m_arguments.end())
                return argument->second;
            return Atom{.kind = Atom::Kind::Name, .name = name};
        case Origin::From::LoopHeader: return Atom{.kind = Atom::Kind::Counter, .name = name, .node = node};
        case Origin::From::Definition:
            if (!m_syntax[node].children.empty() && !m_syntax.holds(node, id))
                return defined(node);
            break;
        case Origin::From::Somewhere: break;
        }
        return Atom{.name = name, .node = node};
    }

    Polynomial defined(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        if (node.kind == Kind::Declare || node.text == "=")
            return value(node.children.back());
        if (node.type.bytes < 4 || (node.computedIn && isFloat(*node.computedIn)))
            return unknown(id);
        if (node.children.size() == 2)
            return binary(id, node.text.substr(0, node.text.size() - 1));
        const std::int64_t step = node.type.isPointer() ? node.type.pointeeBytes : 1;
        return value(node.children[0]) + (node.text == "++" ? step : -step);
    }

    /// The expression that a member of a local vector was made from: `b` for `p.y`, after `int2 p = make_int2(a, b)`.
    [[nodiscard]] std::optional<NodeId> sourceOfLane(NodeId id) const {
        const Syntax::Node& vector = m_syntax[id + 1];
        if (vector.kind != Kind::Name || !vector.type.isPlain(Syntax::Type::Kind::Vector))
            return std::nullopt;
        const std::optional<NodeId> definition = definitionOf(m_syntax, id + 1);
        if (!definition || m_syntax[*definition].children.empty() || m_syntax.holds(*definition, id) ||
            (m_syntax[*definition].kind != Kind::Declare && m_syntax[*definition].text != "="))
            return std::nullopt;
        const Syntax::Node& made = m_syntax[m_syntax[*definition].children.back()];
        const bool listsLanes =
            made.kind == Kind::List || (made.kind == Kind::Call && made.isLibrary && made.text.starts_with("make_"));
        const std::size_t lane = std::string_view("xyzw").find(m_syntax[id].text);
        if (!listsLanes || made.children.size() != vector.type.lanes || lane >= made.children.size())
            return std::nullopt;
        return made.children[lane];
    }

    /// That of a local vector, of a struct that the kernel was passed, or of one that is constant.
    Polynomial member(NodeId id) {
        if (const std::optional<NodeId> source = sourceOfLane(id))
            return value(*source);
        std::string path;
        NodeId whole = id;
        for (; m_syntax[whole].kind == Kind::Member; ++whole)
            path.insert(0, "." + m_syntax[whole].text);
        for (NodeId part = id + 1; part <= whole; ++part)
            if (m_syntax[part].type.isPointer())
                return unknown(id);
        const std::optional<NameId> name = m_syntax[whole].name;
        if (!name || m_depth > 0 || m_syntax.names[*name].isReference ||
            OriginFinder(m_syntax, whole).find().from != Origin::From::Caller)
            return unknown(id);
        return Atom{.kind = Atom::Kind::Name, .text = path, .name = name};
    }

    Polynomial called(NodeId id) {
        static const std::set<std::string_view> pure{"min", "max", "abs", "umin", "umax"};
        constexpr int deepest = 4;
        const Syntax::Node& call = m_syntax[id];
        if (call.isLibrary && (call.text == "__mul24" || call.text == "__umul24"))
            return binary(id, "*");
        if (call.isLibrary && pure.contains(call.text))
            return operation(id, call.text);
        if (!call.callee || m_depth == deepest)
            return unknown(id);

        const Syntax::Instance& helper = m_syntax.instances[*call.callee];
        const auto isReturn = [&](NodeId node) { return m_syntax[node].kind == Kind::Return; };
        const std::vector<NodeId>& statements = m_syntax[helper.body].children;
        if (helper.parameters.size() != call.children.size() || statements.empty() || !isReturn(statements.back()) ||
            std::ranges::count_if(m_syntax.within(helper.body), isReturn) != 1)
            return unknown(id);
        Expander inside(m_syntax, m_depth + 1);
        for (std::size_t i = 0; i < call.children.size(); ++i)
            inside.m_arguments[helper.parameters[i]] = value(call.children[i]);
        const Polynomial result = inside.value(statements.back() + 1);
        // What is unknown inside the helper may differ from call to call.
        const auto isInner = [&](const Atom& atom) {
            return (atom.kind == Atom::Kind::Unknown || atom.kind == Atom::Kind::Counter) &&
                   m_syntax.holds(helper.body, atom.node);
        };
        return result.mentions(isInner) ? unknown(id) : result;
    }

    const Syntax& m_syntax;
    int m_depth;
    std::map<NameId, Polynomial> m_arguments;
    std::map<NodeId, Polynomial> m_values;
};

std::optional<Element> elementOf(const Syntax& syntax, const Polynomial& address, std::uint64_t bytes) {
    for (const auto& [factors, coefficient] : address.terms()) {
        if (coefficient != 1 || factors.size() != 1 || factors[0].kind != Atom::Kind::Name || !factors[0].text.empty())
            continue;
        const Syntax::Type& type = syntax.names[*factors[0].name].type;
        if (const auto index = (address - factors[0]).dividedBy(bytes); index && (type.isPointer() || type.isArray()))
            return Element{*factors[0].name, *index};
    }
    return std::nullopt;
}

} // namespace

Polynomial valueOf(const Syntax& syntax, NodeId expression) {
    return Expander(syntax).value(expression);
}

std::optional<Element> elementAt(const Syntax& syntax, NodeId place) {
    return elementOf(syntax, Expander(syntax).address(place), syntax[place].type.bytes);
}

std::optional<Element> elementBehind(const Syntax& syntax, NodeId pointer) {
    return elementOf(syntax, Expander(syntax).value(pointer), syntax[pointer].type.pointeeBytes);
}

std::optional<NodeId> definitionOf(const Syntax& syntax, NodeId use) {
    const auto [from, node] = OriginFinder(syntax, use).find();
    return from == Origin::From::Definition && !syntax.names[*syntax[use].name].isReference ? std::optional(node)
                                                                                            : std::nullopt;
}

} // namespace leeway
