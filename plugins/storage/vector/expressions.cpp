#include "plugins/storage/vector/expressions.h"

#include "plugins/storage/vector/support.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace leeway::packing {

namespace {

using Kind = Syntax::Kind;

std::string spellScalar(ScalarType type) {
    constexpr std::array names{"double",      "float",         "__half",    "__nv_bfloat16",
                               "signed char", "unsigned char", "short",     "unsigned short",
                               "int",         "unsigned",      "long long", "unsigned long long"};
    return names[static_cast<std::size_t>(type)];
}

Code converted(ScalarType type, const Code& value) {
    const std::string name = spellScalar(type);
    return (name.find(' ') == std::string::npos ? name : "static_cast<" + name + ">") + "(" + value + ")";
}

/// `+` for `a + b`, `a += b` and `++a`.
std::string symbolOf(const Syntax::Node& node) {
    return node.kind == Kind::Assign ? node.text.substr(0, node.text.size() - 1) : node.text;
}

/// Another choice may put a divisor in parentheses, so the new body marks where it begins and ends.
std::optional<Span> divisorOf(const Syntax& syntax, NodeId id) {
    const Syntax::Node& node = syntax[id];
    return (node.text == "/" || node.text == "/=") && node.token ? syntax[node.children.back()].outer : std::nullopt;
}

} // namespace

std::string spell(const Syntax::Type& type) {
    return type.isPlain(Syntax::Type::Kind::Bool)     ? "bool"
           : type.isPlain(Syntax::Type::Kind::Number) ? spellScalar(type.scalar)
                                                      : "";
}

Expressions::Expressions(const SourceModel& source, const Variation& variation, const Layout& layout, Listing& listing,
                         int lanes, std::optional<ScalarType> format)
    : m_source(source), m_syntax(*source.syntax), m_variation(variation), m_layout(layout), m_listing(listing),
      m_lanes(lanes), m_format(format),
      m_names{listing.newName("active"), listing.newName("lane"), listing.newName("pack")} {}

std::string Expressions::nameOf(NameId name) const {
    const auto renamed = m_renamed.find(name);
    return renamed == m_renamed.end() ? m_syntax.names[name].text : renamed->second;
}

Code Expressions::each(const Code& value, const std::string& type) const {
    return fmt::format("{}.each([&](int {}){} {{ return ", m_names.active, m_names.lane,
                       type.empty() ? "" : " -> " + type) +
           value + "; })";
}

void Expressions::run(const Code& statement) {
    m_listing.add(fmt::format("{}.run([&](int {}) {{ ", m_names.active, m_names.lane) + statement + "; });");
}

void Expressions::where(const Code& passes, const std::function<void()>& body) {
    m_listing.nest(m_names.active + ".where(" + passes + ", [&](auto " + m_names.active + ") {", body, "});");
}

Code Expressions::decline(NodeId id, std::string reason) {
    m_listing.decline(m_syntax[id].where, std::move(reason));
    return {};
}

std::string Expressions::keep(const std::string& wanted, const Code& value) {
    std::string name = m_listing.newName(wanted);
    m_listing.add("const auto " + name + " = " + value + ";");
    return name;
}

bool Expressions::isArithmetic(NodeId id) const {
    const Syntax::Node& node = m_syntax[id];
    const std::string symbol = symbolOf(node);
    return (node.kind == Kind::Binary || node.kind == Kind::Assign) && m_variation.varies(id) && floatTypeOf(node) &&
           (symbol == "+" || symbol == "-" || symbol == "*");
}

bool Expressions::isPackedArithmetic(NodeId id) const {
    return isArithmetic(id) && m_variation.isData(id);
}

/// Packed arithmetic is for all active lanes, so it can depend on a condition only if that narrows them.
bool Expressions::needsMasks(NodeId id) const {
    return m_syntax[id].shortCircuits() &&
           std::ranges::any_of(std::views::iota(m_syntax[id].children[1], m_syntax[id].end),
                               [&](NodeId part) { return isPackedArithmetic(part); });
}

/// Whether an active lane may skip a part of an expression.
bool Expressions::isConditional(NodeId id) const {
    for (; m_syntax[id].parent; id = *m_syntax[id].parent)
        if (const NodeId user = *m_syntax[id].parent;
            m_syntax[user].shortCircuits() && id != user + 1 && !needsMasks(user))
            return true;
    return false;
}

bool Expressions::isRewritten(NodeId id) const {
    const Syntax::Node& node = m_syntax[id];
    if (node.kind == Kind::Name)
        return m_variation.nameVaries(*node.name) && localOf(m_syntax, id);
    return m_variation.varies(id) && (node.kind == Kind::BuiltIn || m_variation.isLoad(id) || isPackedArithmetic(id) ||
                                      needsMasks(id) || (isArithmetic(id) && *floatTypeOf(node) <= ScalarType::F32));
}

NodeId Expressions::withoutWidening(NodeId id) const {
    while (m_syntax[id].kind == Kind::Cast && m_variation.isData(id) &&
           (m_syntax[id].type.scalar <= ScalarType::F32 || m_syntax[id].type.scalar == m_format))
        ++id;
    return id;
}

/// The compiler would fuse as it likes, and not alike in each copy of the code, so the choice is made here.
std::optional<Expressions::Fusion> Expressions::fusionOf(NodeId id) const {
    const Syntax::Node& sum = m_syntax[id];
    if (symbolOf(sum) == "*" || sum.children.size() != 2)
        return std::nullopt;
    const bool subtracts = symbolOf(sum) == "-";
    for (const int side : {0, 1}) {
        const NodeId term = withoutWidening(sum.children[side]);
        const Syntax::Node& product = m_syntax[term];
        if (isArithmetic(term) && product.text == "*" && m_variation.isData(term) == m_variation.isData(id))
            return Fusion{product.children[0], product.children[1], sum.children[1 - side], subtracts && side == 1,
                          subtracts && side == 0};
    }
    return std::nullopt;
}

Code Expressions::packedOperand(NodeId id) {
    const NodeId inner = withoutWidening(id);
    return isPackedArithmetic(inner) && !fusionOf(inner) ? "(" + packed(id) + ")" : packed(id);
}

Code Expressions::packed(NodeId id) {
    id = withoutWidening(id);
    const Syntax::Node& node = m_syntax[id];
    if (!m_variation.varies(id))
        return m_names.pack + "(" + forLane(id) + ")";
    if (node.kind == Kind::Name && m_variation.isNarrow(*node.name))
        return nameOf(*node.name);
    if (node.kind == Kind::Unary && node.text == "-" && m_variation.isData(id))
        return "(-" + packedOperand(id + 1) + ")";
    if (!isPackedArithmetic(id))
        return m_names.pack + "(" + forAllLanes(id) + ")";
    if (const auto fusion = fusionOf(id)) {
        Code code =
            m_names.pack + "::fused(" + (fusion->negatesProduct ? "-" + packedOperand(fusion->a) : packed(fusion->a));
        code += ", " + packed(fusion->b);
        return code + (fusion->negatesAddend ? ", -" + packedOperand(fusion->addend) : ", " + packed(fusion->addend)) +
               ")";
    }
    // Sums and products associate to the left.
    const bool continues = symbolOf(m_syntax[id + 1]) == "*" || symbolOf(node) != "*";
    const Code left = continues ? packed(id + 1) : packedOperand(id + 1);
    return left + " " + symbolOf(node) + " " +
           (node.children.size() == 2 ? packedOperand(node.children[1]) : Code(m_names.pack + "(1)"));
}

Code Expressions::forAllLanes(NodeId id) {
    const NodeId inner = withoutWidening(id);
    if (isPackedArithmetic(inner) || (m_syntax[inner].name && m_variation.isNarrow(*m_syntax[inner].name)))
        return packed(inner);
    return m_variation.isLoad(id) ? Code(read(id)) : each(forLane(id), spell(m_syntax[id].type));
}

Code Expressions::address(NodeId place) {
    if (m_syntax[place].kind == Kind::Call)
        return operand(place + 1);
    const Code text = placeForLane(place);
    return m_syntax[place].spelling == Syntax::Spelling::Plain ? "&" + text : "&(" + text + ")";
}

Code Expressions::access(NodeId place) {
    const auto [kind, shift] = m_layout.of(place);
    const std::array names{"apart", "adjacent", "aligned", "shifted"};
    return fmt::format("leeway::simd::{}{}(), [&](int {}) {{ return ", names[static_cast<std::size_t>(kind)],
                       kind == Placement::Kind::Shifted ? fmt::format("<{}>", shift) : "", m_names.lane) +
           address(place) + "; }";
}

std::string Expressions::read(NodeId load) {
    NodeId named = load;
    while (!m_syntax[named].name && named + 1 < m_syntax[load].end)
        ++named;
    return keep(m_syntax[named].name ? m_syntax[named].text + "_read" : "read",
                m_names.active + ".read(" + access(load) + ")");
}

Code Expressions::test(NodeId id, bool wanted, bool mayBeLazy) {
    const Code passes = wanted ? forLane(id) : "!" + operand(id);
    if (!mayBeLazy || !m_layout.lastLaneDecides(id, wanted))
        return each(passes, "bool");
    return "leeway::simd::last_decides([&](int " + m_names.lane + ") -> bool { return " + passes + "; })";
}

Code Expressions::forLane(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    const std::string lane = "[" + m_names.lane + "]";
    if (!isRewritten(id))
        return node.kind == Kind::Assign && m_variation.varies(id) ? spelledOut(id) : spliced(id);
    if (node.kind == Kind::BuiltIn)
        return fmt::format("({} * threadIdx.x + {})", m_lanes, m_names.lane);
    if (node.kind == Kind::Name)
        return m_variation.isNarrow(*node.name) ? converted(node.type.scalar, nameOf(*node.name) + lane)
                                                : Code(nameOf(*node.name) + lane);
    if (m_variation.isLoad(id)) {
        if (m_layout.of(id).kind != Placement::Kind::Apart && !isConditional(id))
            return converted(node.type.scalar, read(id) + lane);
        return converted(node.type.scalar, node.kind == Kind::Call ? "*" + address(id) : placeForLane(id));
    }
    if (isPackedArithmetic(id))
        return converted(*floatTypeOf(node), keep("result", packed(id)) + lane);
    return needsMasks(id) ? underMasks(id) : wideArithmetic(id);
}

Code Expressions::placeForLane(NodeId id) {
    return m_syntax[id].kind == Kind::Name ? forLane(id) : spliced(id);
}

Code Expressions::operand(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    if (node.isImplicit)
        return node.type.isFloat() && node.type.bytes == 2 ? converted(node.type.scalar, forLane(id + 1))
                                                           : operand(id + 1);
    const bool isConstant = node.integer || node.number;
    const bool isPrimary = node.kind == Kind::Name || node.kind == Kind::Call || node.kind == Kind::Subscript ||
                           node.kind == Kind::Member || node.kind == Kind::BuiltIn || node.kind == Kind::Literal;
    return isRewritten(id) || (isPrimary && node.spelling == Syntax::Spelling::Plain && (node.span || !isConstant))
               ? forLane(id)
               : "(" + forLane(id) + ")";
}

Code Expressions::wideArithmetic(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    const bool isDouble = floatTypeOf(node) == ScalarType::F64;
    if (const auto fusion = fusionOf(id)) {
        Code code = isDouble ? "__fma_rn(" : "__fmaf_rn(";
        // A negated integer might wrap around.
        const auto part = [&](NodeId term, bool negates) {
            return negates ? "-" + converted(*floatTypeOf(node), forLane(term)) : forLane(term);
        };
        code += part(fusion->a, fusion->negatesProduct);
        code += ", " + forLane(fusion->b);
        return code + ", " + part(fusion->addend, fusion->negatesAddend) + ")";
    }
    const std::string symbol = symbolOf(node);
    const Code left = fmt::format("__{}{}_rn(", isDouble ? 'd' : 'f',
                                  symbol == "+"   ? "add"
                                  : symbol == "-" ? "sub"
                                                  : "mul") +
                      forLane(id + 1);
    return left + ", " + (node.children.size() == 2 ? forLane(node.children[1]) : Code("1")) + ")";
}

Code Expressions::underMasks(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    if (spell(node.type).empty())
        return decline(id, "a condition chooses between values that are not numbers");
    const std::string passes = keep("passes", test(id + 1, true, false));
    const std::string chosen = m_listing.newName("chosen");
    const bool isChoice = node.kind == Kind::Conditional;
    m_listing.add(isChoice ? fmt::format("leeway::simd::lanes<{}, {}> {}{{}};", spell(node.type), m_lanes, chosen)
                           : fmt::format("auto {} = {};", chosen, passes));
    Code place = chosen + "[" + m_names.lane + "]";
    where(node.text == "||" ? "!" + passes : passes, [&] { run(place + " = " + operand(node.children[1])); });
    if (isChoice)
        where("!" + passes, [&] { run(place + " = " + operand(node.children[2])); });
    return place;
}

void Expressions::findRewritten(NodeId id, std::vector<NodeId>& found) const {
    for (const NodeId child : m_syntax[id].children) {
        if (isRewritten(child))
            found.push_back(child);
        else
            findRewritten(child, found);
    }
}

/// The user's own text, with the parts that differ between lanes replaced.
Code Expressions::spliced(NodeId id) {
    std::vector<NodeId> parts;
    findRewritten(id, parts);
    const std::optional<Span> whole = m_syntax[id].span;
    if (!whole || !std::ranges::all_of(
                      parts, [&](NodeId part) { return m_syntax[part].span && whole->contains(*m_syntax[part].span); }))
        return spelledOut(id);
    // A macro may use an argument several times, and in any order.
    const auto spanOf = [&](NodeId part) { return *m_syntax[part].span; };
    std::ranges::stable_sort(parts, {}, spanOf);
    parts.erase(std::ranges::unique(parts, {}, spanOf).begin(), parts.end());
    if (std::ranges::adjacent_find(parts, [&](NodeId a, NodeId b) { return spanOf(a).end > spanOf(b).begin; }) !=
        parts.end())
        return spelledOut(id);

    std::set<std::uint32_t> marks;
    for (const NodeId part : parts)
        for (NodeId inner = part; inner != id; inner = *m_syntax[inner].parent)
            if (const auto divisor = divisorOf(m_syntax, *m_syntax[inner].parent);
                divisor && whole->contains(*divisor) && divisor->contains(spanOf(part)))
                marks.insert(divisor->end);

    Code code;
    Span rest = *whole;
    const auto quoteUpTo = [&](std::uint32_t end) {
        if (rest.begin < end)
            code += Span{rest.file, std::exchange(rest.begin, end), end};
    };
    const auto markUpTo = [&](std::uint32_t end) {
        for (; !marks.empty() && *marks.begin() <= end; marks.erase(marks.begin())) {
            quoteUpTo(*marks.begin());
            code += rest.start();
        }
        quoteUpTo(end);
    };
    for (const NodeId part : parts) {
        markUpTo(spanOf(part).begin);
        code += forLane(part);
        rest.begin = spanOf(part).end;
    }
    markUpTo(rest.end);
    return code;
}

Code Expressions::call(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    Code code = node.text;
    if (node.callee) {
        const Syntax::Instance& helper = m_syntax.instances[*node.callee];
        const Function& function = m_source.functions[helper.function];
        if (helper.isMethod || function.declarations.empty() || function.declarations.front().templateParameters)
            return decline(id, "a macro calls a method or a template");
        code = function.name;
    }
    code += "(";
    for (const NodeId argument : node.children)
        code += (argument == id + 1 ? "" : ", ") + operand(argument);
    return code + ")";
}

/// For code in a macro's body, which has no text of its own.
Code Expressions::spelledOut(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    if (node.number && std::isfinite(*node.number))
        return fmt::format("{:#}{}", *node.number, node.type.is(ScalarType::F32) ? "f" : "");
    if (node.integer && node.kind != Kind::Name)
        return fmt::format("({}){}", spell(node.type), *node.integer);
    if (node.kind == Kind::Name || node.kind == Kind::BuiltIn)
        return node.text;
    if (node.kind == Kind::Call)
        return call(id);
    if (node.children.empty() || node.kind == Kind::List ||
        (node.kind == Kind::Cast && !node.isImplicit && spell(node.type).empty()))
        return decline(id, "a macro has an expression that cannot be written out");

    const Code first = operand(id + 1);
    switch (node.kind) {
    case Kind::Cast: return node.isImplicit ? first : "(" + spell(node.type) + ")" + first;
    case Kind::Unary: return node.text + first;
    case Kind::Member: return first + (m_syntax[id + 1].type.isPointer() ? "->" : ".") + node.text;
    case Kind::Subscript: return first + "[" + forLane(node.children[1]) + "]";
    case Kind::Conditional: {
        const Code then = operand(node.children[1]);
        return first + " ? " + then + " : " + operand(node.children[2]);
    }
    default:
        if (node.children.size() == 1 && !m_variation.varies(id))
            return node.isPostfix ? first + node.text : node.text + first;
        if (const auto divisor = divisorOf(m_syntax, id); divisor && m_variation.varies(id))
            return first + " / " + divisor->start() + operand(node.children[1]) + divisor->finish();
        return first + " " + (m_variation.varies(id) ? symbolOf(node) : node.text) + " " +
               (node.children.size() == 2 ? operand(node.children[1]) : Code("1"));
    }
}

} // namespace leeway::packing
