#include "plugins/storage/vector/variation.h"

#include "plugins/storage/vector/support.h"

#include <algorithm>

namespace leeway::packing {

using Kind = Syntax::Kind;
using Access = Syntax::Access;
using Storage = Syntax::Name::Storage;

std::optional<ScalarType> floatTypeOf(const Syntax::Node& node) {
    if (node.computedIn)
        return isFloat(*node.computedIn) ? node.computedIn : std::nullopt;
    return node.type.isFloat() ? std::optional(node.type.scalar) : std::nullopt;
}

Variation::Variation(const Syntax& syntax, InstanceId kernel, bool hasPackedArithmetic)
    : m_syntax(syntax), m_hasPackedArithmetic(hasPackedArithmetic) {
    const auto found = [&] { return m_varying.size() + m_data.size() + m_varyingNames.size() + m_narrowNames.size(); };
    for (std::optional<std::size_t> before; before != found();) {
        before = found();
        for (const NodeId id : syntax.within(syntax.instances[kernel].body) | std::views::reverse)
            visit(id);
    }
}

void Variation::visit(NodeId id) {
    const Syntax::Node& node = m_syntax[id];
    if (node.access == Access::Escape)
        if (const auto local = localOf(m_syntax, id); local && !m_syntax.names[*local].isConst)
            m_varyingNames.insert(*local);
    if (std::ranges::any_of(node.children, [&](NodeId child) { return varies(child); }) ||
        (node.kind == Kind::BuiltIn && node.text == "threadIdx.x") || (node.name && nameVaries(*node.name)) ||
        (node.kind == Kind::Assign && !localOf(m_syntax, id + 1)) ||
        (node.kind == Kind::Call && !varies(id) && hasEffect(m_syntax, id)))
        m_varying.insert(id);
    if (m_hasPackedArithmetic && varies(id) && floatTypeOf(node) && givesData(id))
        m_data.insert(id);
    if (node.kind == Kind::Assign || node.kind == Kind::Declare)
        noteAssignment(id);
}

void Variation::noteAssignment(NodeId assignment) {
    const Syntax::Node& node = m_syntax[assignment];
    const auto local = node.name ? node.name : localOf(m_syntax, assignment + 1);
    if (local && (varies(assignment) || (!node.name && isMasked(assignment, m_syntax.names[*local]))))
        m_varyingNames.insert(*local);

    NodeId whole = node.name ? assignment : assignment + 1;
    while (m_syntax[whole].kind == Kind::Subscript)
        ++whole;
    if (const auto name = m_syntax[whole].name; name && isData(assignment) && canBeNarrow(*name)) {
        m_narrowNames.insert(*name);
        m_varyingNames.insert(*name);
    }
}

bool Variation::givesData(NodeId id) const {
    const Syntax::Node& node = m_syntax[id];
    if (node.kind == Kind::Name && isNarrow(*node.name))
        return true;
    if (node.kind == Kind::Assign && node.text == "=")
        return isData(node.children.back());
    return isLoad(id) || std::ranges::any_of(node.children, [&](NodeId child) { return isData(child); });
}

bool Variation::canBeNarrow(NameId id) const {
    const Syntax::Name& name = m_syntax.names[id];
    const bool isTile = name.storage == Storage::Shared && name.declaration && name.type.isArray() &&
                        name.type.extents.front() > 0 && name.type.kind == Syntax::Type::Kind::Number &&
                        name.type.pointerDepth == 0 && name.type.scalar <= ScalarType::F32;
    const bool isLocal = name.storage == Storage::Local || name.storage == Storage::Parameter;
    if (name.isReference || !(isTile || (isLocal && name.type.isFloat())))
        return false;
    return std::ranges::all_of(name.uses, [&](NodeId place) {
        while (m_syntax[place].type.isArray() && m_syntax[*m_syntax[place].parent].kind == Kind::Subscript)
            place = *m_syntax[place].parent;
        return m_syntax[place].type.isFloat() && m_syntax[place].access != Access::Escape;
    });
}

bool Variation::isLoad(NodeId node) const {
    const Syntax::Node& read = m_syntax[node];
    if (!varies(node) || !read.type.isPlain(Syntax::Type::Kind::Number))
        return false;
    if (read.isLibrary && read.text == "__ldg")
        return true;
    return (read.access == Access::Read || read.access == Access::Update) && !localOf(m_syntax, node);
}

bool Variation::diverges(NodeId statement) const {
    const Syntax::Node& node = m_syntax[statement];
    if (node.kind == Kind::Loop)
        return varies(node.children[0]) || varies(node.children[1]) || varies(node.children[2]);
    return (node.kind == Kind::If || node.kind == Kind::Switch) && varies(node.children[0]);
}

bool Variation::skipsSomeLanes(NodeId loop) const {
    for (const NodeId jump : m_syntax.within(loop))
        if (m_syntax[jump].kind == Kind::Jump)
            for (NodeId outer = jump; m_syntax[outer].kind != Kind::Loop; outer = *m_syntax[outer].parent)
                if (diverges(outer))
                    return true;
    return false;
}

bool Variation::isMasked(NodeId id, const Syntax::Name& name) const {
    const auto declares = [&](NodeId scope) { return name.declaration && m_syntax.holds(scope, *name.declaration); };
    // A name that one arm has to itself is as good as declared there, unless a loop comes round to the arm again.
    bool isPrivate = false;
    for (NodeId inner = id; m_syntax[inner].parent && !declares(inner); inner = *m_syntax[inner].parent) {
        const NodeId outer = *m_syntax[inner].parent;
        const bool isLoop = m_syntax[outer].kind == Kind::Loop;
        if (isLoop && (isPrivate || (inner == m_syntax[outer].children[3] && skipsSomeLanes(outer))))
            return true;
        if (!diverges(outer) || declares(outer))
            continue;
        if (isLoop || !std::ranges::all_of(name.uses, [&](NodeId use) { return m_syntax.holds(inner, use); }))
            return true;
        isPrivate = true;
    }
    return false;
}

} // namespace leeway::packing
