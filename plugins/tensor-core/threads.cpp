#include "plugins/tensor-core/threads.h"

#include "core/source/indices.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace leeway::tensor {

namespace {

using Kind = Syntax::Kind;
using Storage = Syntax::Name::Storage;

Atom builtIn(std::string_view name, int axis) {
    return Atom::builtIn(fmt::format("{}.{}", name, "xy"[axis]));
}

/// Whether a polynomial shows all that a node does with its operands.
bool isIndexArithmetic(const Syntax::Node& node) {
    return node.type.isInteger() &&
           (node.kind == Kind::Cast ||
            (node.kind == Kind::Binary && (node.text == "+" || node.text == "*" || node.text == "<<")) ||
            (node.kind == Kind::Call && node.isLibrary && node.text.ends_with("mul24")));
}

/// A function of the toolkit that makes numbers of numbers, in one thread.
bool isPlainFunction(const Syntax& syntax, const Syntax::Node& call) {
    constexpr std::array together{"__sync", "__shfl", "__ballot", "__any", "__all", "__uni", "__match", "__reduce"};
    const auto isNumber = [&](NodeId id) { return syntax[id].type.isFloat() || syntax[id].type.isInteger(); };
    return call.isLibrary && call.type.kind != Syntax::Type::Kind::Void && !call.children.empty() &&
           (call.text == "__ldg" || std::ranges::all_of(call.children, isNumber)) &&
           std::ranges::none_of(together, [&](const char* start) { return call.text.starts_with(start); });
}

void requireIndependence(const Syntax& syntax, InstanceId function, std::set<InstanceId>& seen) {
    const bool isHelper = !seen.empty();
    if (!seen.insert(function).second)
        return;
    for (const NodeId id : syntax.within(syntax.instances[function].body)) {
        const Syntax::Node& node = syntax[id];
        if (node.name && syntax.names[*node.name].storage == Storage::Shared)
            decline(syntax, id, "it uses shared memory, so it is not a plain dot-product loop");
        if (node.kind == Kind::Asm || node.kind == Kind::Lambda || node.kind == Kind::Other || node.text == "goto")
            decline(syntax, id, "it has assembly, a lambda, a goto or other code that cannot be followed");
        if (node.type.isVolatile)
            decline(syntax, id, "it uses a volatile value");
        if (node.isLibrary && (node.text == "fill_fragment" || node.text == "load_matrix_sync"))
            decline(syntax, id, "it uses the tensor cores already");
        if (node.kind == Kind::Call && !node.callee && !isPlainFunction(syntax, node))
            decline(syntax, id, fmt::format("it calls '{}', which is not a function of numbers alone", node.text));
        if (isHelper && node.kind == Kind::BuiltIn)
            decline(syntax, id, fmt::format("a helper reads {}", node.text));
        if (isHelper && ((node.access != Syntax::Access::None && isInMemory(syntax, id)) || node.text == "__ldg"))
            decline(syntax, id, "a helper reads or writes memory");
        if (node.callee)
            requireIndependence(syntax, *node.callee, seen);
    }
}

} // namespace

void decline(const Syntax& syntax, NodeId at, std::string reason) {
    throw Obstacle{syntax[at].where, std::move(reason)};
}

Threads::Threads(const Syntax& syntax, InstanceId kernel) : m_syntax(syntax), m_body(syntax.instances[kernel].body) {
    for (const NodeId id : syntax.within(m_body)) {
        if (!isIndexArithmetic(syntax[id]))
            continue;
        const Polynomial value = valueOf(syntax, id);
        for (const int axis : {0, 1}) {
            const auto slope = value.slope(builtIn("blockIdx", axis));
            if (const auto size = slope ? slope->constant() : std::nullopt;
                size > 0 && value == *slope * builtIn("blockIdx", axis) + index(axis))
                m_blockSizes[axis] = size;
        }
    }
}

Atom Threads::index(int axis) {
    return builtIn("threadIdx", axis);
}

/// With `threadIdx` standing for the whole index, the old `threadIdx` is that less the block's start.
Polynomial Threads::inIndices(Polynomial value) const {
    for (const int axis : {0, 1}) {
        const Polynomial size = m_blockSizes[axis] ? Polynomial(*m_blockSizes[axis]) : builtIn("blockDim", axis);
        value = value.with(index(axis), Polynomial(index(axis)) - size * builtIn("blockIdx", axis));
    }
    return value;
}

Polynomial Threads::valueAt(NodeId expression) const {
    return inIndices(valueOf(m_syntax, expression));
}

std::optional<Cell> Threads::cellAt(NodeId place) const {
    const Syntax::Node& node = m_syntax[place];
    if (const auto element = node.text == "__ldg" ? elementBehind(m_syntax, place + 1) : elementAt(m_syntax, place))
        return Cell{{.kind = Atom::Kind::Name, .name = element->base}, inIndices(element->index)};
    if (node.kind != Kind::Subscript)
        return std::nullopt;
    const Polynomial pointer = valueOf(m_syntax, node.children[0]);
    if (pointer.atom() && pointer.atom()->kind == Atom::Kind::Name)
        return Cell{*pointer.atom(), valueAt(node.children[1])};
    return std::nullopt;
}

void Threads::requireOnlyIndices() const {
    for (const NodeId id : m_syntax.within(m_body))
        if (m_syntax[id].kind == Kind::BuiltIn)
            requirePartOfIndex(id, id);
}

/// Follows a value outwards, and through the locals that hold it, until it is made of whole indices.
void Threads::requirePartOfIndex(NodeId part, NodeId builtIn) const {
    const auto isIndex = [](const Atom& atom) { return atom == index(0) || atom == index(1); };
    const auto isOther = [&](const Atom& atom) { return atom.kind == Atom::Kind::BuiltIn && !isIndex(atom); };
    for (; isIndexArithmetic(m_syntax[*m_syntax[part].parent]); part = *m_syntax[part].parent)
        if (const Polynomial value = valueAt(*m_syntax[part].parent);
            value.mentions(isIndex) && !value.mentions(isOther))
            return;
    const Syntax::Node& holder = m_syntax[*m_syntax[part].parent];
    if (holder.kind != Kind::Declare || !holder.type.isInteger() || isChanged(m_syntax, *holder.name))
        decline(m_syntax, builtIn,
                fmt::format("it uses {} for something other than blockIdx * blockDim + threadIdx in x and y",
                            m_syntax[builtIn].text));
    for (const NodeId use : m_syntax.names[*holder.name].uses)
        if (!m_syntax.holds(*m_syntax[part].parent, use))
            requirePartOfIndex(use, builtIn);
}

bool isUniform(const Polynomial& value) {
    return !value.mentions(
        [](const Atom& atom) { return atom.kind != Atom::Kind::Name && atom.kind != Atom::Kind::Operation; });
}

bool isChanged(const Syntax& syntax, NameId name) {
    return std::ranges::any_of(syntax.names[name].uses, [&](NodeId place) {
        while (syntax[place].access == Syntax::Access::None && !syntax[place].type.isPointer() &&
               (syntax[*syntax[place].parent].kind == Kind::Member ||
                syntax[*syntax[place].parent].kind == Kind::Subscript))
            place = *syntax[place].parent;
        return syntax[place].access > Syntax::Access::Read;
    });
}

bool isInMemory(const Syntax& syntax, NodeId place) {
    const Syntax::Node& node = syntax[place];
    if (node.kind == Kind::Name) {
        const Syntax::Name& name = syntax.names[*node.name];
        return name.isReference || name.storage == Storage::Global;
    }
    if (node.kind == Kind::Member || node.kind == Kind::Subscript)
        return syntax[place + 1].type.isPointer() || isInMemory(syntax, place + 1);
    return node.kind == Kind::Unary && node.text == "*";
}

void requireIndependentThreads(const Syntax& syntax, InstanceId kernel) {
    std::set<InstanceId> seen;
    requireIndependence(syntax, kernel, seen);
}

} // namespace leeway::tensor
