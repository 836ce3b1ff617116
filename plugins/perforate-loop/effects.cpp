#include "plugins/perforate-loop/effects.h"

#include <algorithm>

namespace leeway::looping {

namespace {

using Kind = Syntax::Kind;
using Storage = Syntax::Name::Storage;

bool isPureLibraryCall(const Syntax& syntax, const Syntax::Node& call) {
    static const std::set<std::string_view> queries{"size",        "num_threads",  "thread_rank", "meta_group_rank",
                                                    "group_index", "thread_index", "__ldg",       "meta_group_size",
                                                    "begin",       "end"};
    const std::string& name = call.text;
    if (queries.contains(name))
        return true;
    if (call.type.isPlain(Syntax::Type::Kind::Void) || call.children.empty() || name.ends_with("_sync") ||
        name.starts_with("__sync") || name.starts_with("__shfl"))
        return false;
    return std::ranges::all_of(call.children, [&](NodeId id) {
        const Syntax::Node& argument = syntax[id];
        return argument.access != Syntax::Access::Escape && argument.type.pointeeBytes == 0 &&
               argument.type.pointerDepth == 0 && argument.type.kind != Syntax::Type::Kind::Other;
    });
}

bool isPure(const Syntax& syntax, NodeId call, std::set<InstanceId>& seen) {
    const Syntax::Node& node = syntax[call];
    if (!node.callee)
        return node.integer || (node.isLibrary && isPureLibraryCall(syntax, node));
    if (!seen.insert(*node.callee).second)
        return true;
    return std::ranges::all_of(syntax.within(syntax.instances[*node.callee].body), [&](NodeId id) {
        if (syntax[id].kind == Kind::Assign)
            return localOf(syntax, id + 1).has_value();
        return syntax[id].kind == Kind::Call ? isPure(syntax, id, seen)
                                             : syntax[id].kind != Kind::Asm && !syntax[id].type.isVolatile;
    });
}

bool isPassed(const Syntax& syntax, NodeId id) {
    return syntax[id].parent && syntax[*syntax[id].parent].kind == Kind::Call;
}

} // namespace

Root rootOf(const Syntax& syntax, NodeId place) {
    for (Root root{place};;) {
        const Syntax::Node& node = syntax[root.node];
        if (node.kind == Kind::Name) {
            const Syntax::Name& name = syntax.names[*node.name];
            root.isMemory |= name.isReference || (name.storage != Storage::Local && name.storage != Storage::Parameter);
            return root;
        }
        if (node.kind == Kind::Subscript || node.kind == Kind::Member) {
            root.isMemory |= syntax[++root.node].type.isPointer();
        } else if (node.kind == Kind::Unary || node.kind == Kind::Cast || node.kind == Kind::Assign) {
            root = {root.node + 1, root.isMemory || node.text == "*"};
        } else if (node.kind == Kind::Binary && node.type.isPointer()) {
            root.node = node.children[syntax[node.children[0]].type.isInteger() ? 1 : 0];
        } else {
            return {root.node, true};
        }
    }
}

std::optional<NameId> localOf(const Syntax& syntax, NodeId place) {
    const Root root = rootOf(syntax, place);
    return root.isMemory ? std::nullopt : syntax[root.node].name;
}

bool isPureCall(const Syntax& syntax, NodeId call) {
    std::set<InstanceId> seen;
    return isPure(syntax, call, seen);
}

bool hasOutsideEffect(const Syntax& syntax, NodeId node) {
    const Kind kind = syntax[node].kind;
    return kind == Kind::Asm || (kind == Kind::Call && !isPureCall(syntax, node)) ||
           (kind == Kind::Assign && !localOf(syntax, node + 1));
}

WrittenMemory::WrittenMemory(const Syntax& syntax, NodeId code) : m_syntax(&syntax) {
    for (const NodeId id : syntax.within(code)) {
        if (!hasOutsideEffect(syntax, id))
            continue;
        if (syntax[id].kind == Kind::Assign) {
            m_keys.insert(keyOf(id + 1));
            continue;
        }
        m_hasHiddenWrites = true;
        for (const NodeId operand : syntax[id].children)
            if (syntax[operand].type.isPointer() || syntax[operand].access == Syntax::Access::Escape)
                m_keys.insert(keyOf(operand));
    }
}

std::string WrittenMemory::keyOf(NodeId place) const {
    const Syntax& syntax = *m_syntax;
    const NodeId id = rootOf(syntax, place).node;
    if (syntax[id].kind == Kind::This)
        return "this." + (id == place ? "" : syntax[id - 1].text);
    if (syntax[id].kind != Kind::Name)
        return "unknown";
    const Syntax::Name& name = syntax.names[*syntax[id].name];
    if ((name.type.isPointer() || name.isReference) && name.declaration && !syntax.holds(*name.declaration, id) &&
        !syntax[*name.declaration].children.empty())
        return keyOf(*name.declaration + 1);
    return std::to_string(*syntax[id].name);
}

bool WrittenMemory::isReadBy(NodeId node) const {
    const Syntax& syntax = *m_syntax;
    const Root root = rootOf(syntax, node);
    const bool passesPointer = isPassed(syntax, node) && syntax[node].type.pointeeBytes > 0;
    if (!passesPointer && !(root.isMemory && syntax[node].access != Syntax::Access::None))
        return false;
    if (syntax[node].type.isVolatile || m_keys.contains(keyOf(node)))
        return true;
    if (syntax[root.node].kind == Kind::This)
        return m_keys.contains("this.");
    if (syntax[root.node].kind != Kind::Name)
        return false;
    const Syntax::Name& name = syntax.names[*syntax[root.node].name];
    return m_hasHiddenWrites && !name.isConst && (name.storage == Storage::Shared || name.storage == Storage::Global);
}

} // namespace leeway::looping
