#include "plugins/perforate-output/effects.h"

#include <algorithm>
#include <array>

namespace leeway::perforating {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;
using Storage = Syntax::Name::Storage;

template <std::size_t Count>
bool startsWithAny(const std::string& name, const std::array<std::string_view, Count>& starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

class EffectFinder {
public:
    EffectFinder(const Syntax& syntax, const std::set<NodeId>& ignored, std::vector<InstanceId> callers = {})
        : m_syntax(syntax), m_ignored(ignored), m_callers(std::move(callers)) {}

    Effects effects;
    /// Of a helper: the parameters that it writes through, and whether it changes its object.
    std::set<NameId> writtenThrough;
    bool writesObject = false;

    void scan(NodeId outer) {
        for (const NodeId id : m_syntax.within(outer)) {
            const Syntax::Node& node = m_syntax[id];
            effects.usesWarps |= node.type.isVolatile;
            effects.readsMemory |= node.kind == Kind::Subscript || node.kind == Kind::Member || node.callee ||
                                   (node.kind == Kind::Unary && node.text == "*") || node.text == "__ldg";
            effects.readsShared |= node.kind == Kind::Name && m_syntax.names[*node.name].storage == Storage::Shared;
            effects.knowsRealThread |= node.kind == Kind::BuiltIn && !m_callers.empty();
            if (node.kind == Kind::Declare)
                effects.locals.insert(*node.name);
            else if (node.kind == Kind::Assign && !m_ignored.contains(id))
                write(id + 1);
            else if (node.kind == Kind::Call)
                call(id);
            else if (node.kind == Kind::Asm)
                effects.reachesOut = effects.cooperates = effects.usesWarps = effects.knowsRealThread = true;
            if (node.kind == Kind::Asm || node.kind == Kind::Other)
                writeArguments(node);
        }
    }

private:
    void write(NodeId place) {
        const Syntax::Node& node = m_syntax[place];
        if (node.kind == Kind::Name)
            return writeName(*node.name, m_syntax.names[*node.name].isReference);
        if (node.kind == Kind::Unary && node.text == "*")
            return writeBehind(place + 1);
        if (node.kind == Kind::Member || node.kind == Kind::Subscript)
            return m_syntax[place + 1].type.isPointer() ? writeBehind(place + 1) : write(place + 1);
        effects.reachesOut = true;
    }

    void writeBehind(NodeId pointer) {
        const Syntax::Node& node = m_syntax[pointer];
        if (node.type.isArray())
            return write(pointer);
        if (node.kind == Kind::This)
            writesObject = true;
        else if (node.kind == Kind::Name)
            writeName(*node.name, true);
        else if (node.kind == Kind::Unary && node.text == "&")
            write(pointer + 1);
        else if ((node.kind == Kind::Cast || node.kind == Kind::Binary) && m_syntax[pointer + 1].type.pointeeBytes > 0)
            writeBehind(pointer + 1);
        else if (node.kind != Kind::Literal)
            effects.reachesOut = true;
    }

    /// A local pointer or reference that is set once stands for what it was made from.
    void writeName(NameId id, bool isThrough) {
        const Syntax::Name& name = m_syntax.names[id];
        const bool isLocal = name.storage == Storage::Local || name.storage == Storage::Parameter;
        if (!isThrough && isLocal) {
            effects.locals.insert(id);
        } else if (!isThrough && name.storage == Storage::Shared) {
            effects.cooperates = true;
        } else if (name.storage == Storage::Parameter && !name.declaration && !m_callers.empty()) {
            writtenThrough.insert(id);
        } else if (name.storage == Storage::Local && !m_syntax[*name.declaration].children.empty() &&
                   (name.isReference ||
                    std::ranges::none_of(name.uses, [&](NodeId use) { return m_syntax[use].access > Access::Read; }))) {
            name.isReference ? write(*name.declaration + 1) : writeBehind(*name.declaration + 1);
        } else {
            effects.reachesOut = true;
        }
    }

    void writeArgument(NodeId id) {
        const Syntax::Node& argument = m_syntax[id];
        if (argument.access == Access::Escape)
            write(id);
        if (argument.type.isPointer())
            writeBehind(id);
    }

    void writeArguments(const Syntax::Node& call) {
        for (const NodeId argument : call.children)
            writeArgument(argument);
    }

    void call(NodeId id) {
        constexpr std::array<std::string_view, 8> ofWarps{"__shfl",  "__ballot", "__any",        "__all",
                                                          "__match", "__reduce", "__activemask", "__syncwarp"};
        constexpr std::array<std::string_view, 7> outward{"printf", "__threadfence", "__trap", "__assert",
                                                          "surf",   "malloc",        "free"};
        const Syntax::Node& node = m_syntax[id];
        if (node.callee)
            return enter(node);
        const auto isObject = [&](NodeId part) { return m_syntax[part].type.isPlain(Syntax::Type::Kind::Other); };
        // A lambda's effects are counted where it is written, and a constructor without code has none.
        if (!node.isLibrary && (node.text == "operator()" || (node.children.empty() && isObject(id))))
            return writeArguments(node);
        // Cooperative groups and fragments are objects.
        const bool isOfGroup = !node.isLibrary || isObject(id) || std::ranges::any_of(node.children, isObject);
        const bool isOfWarp = isOfGroup || startsWithAny(node.text, ofWarps);
        const bool isOfBlock = node.text == "this_thread_block" || node.text == "sync" || node.text == "thread_block";
        effects.knowsRealThread |= isOfGroup && !isOfBlock;
        effects.usesWarps |= isOfWarp && !isOfBlock;
        effects.cooperates |= isOfWarp || node.text.starts_with("__sync");
        effects.reachesOut |= !node.isLibrary || startsWithAny(node.text, outward);
        if (!node.text.starts_with("__ld"))
            writeArguments(node);
    }

    void enter(const Syntax::Node& call) {
        if (std::ranges::count(m_callers, *call.callee) > 0)
            return writeArguments(call);
        const Syntax::Instance& helper = m_syntax.instances[*call.callee];
        std::vector<InstanceId> callers = m_callers;
        callers.push_back(*call.callee);
        EffectFinder inside(m_syntax, m_ignored, std::move(callers));
        inside.scan(helper.body);
        for (const auto flag : {&Effects::reachesOut, &Effects::cooperates, &Effects::usesWarps, &Effects::readsShared,
                                &Effects::knowsRealThread})
            effects.*flag |= inside.effects.*flag;
        const std::size_t first = helper.isMethod ? 1 : 0;
        if (inside.writesObject && helper.isMethod)
            m_syntax[call.children[0]].type.isPointer() ? writeBehind(call.children[0]) : write(call.children[0]);
        for (std::size_t i = 0; i < helper.parameters.size() && first + i < call.children.size(); ++i)
            if (inside.writtenThrough.contains(helper.parameters[i]))
                writeArgument(call.children[first + i]);
    }

    const Syntax& m_syntax;
    const std::set<NodeId>& m_ignored;
    std::vector<InstanceId> m_callers;
};

} // namespace

Effects effectsOf(const Syntax& syntax, NodeId node, const std::set<NodeId>& ignored) {
    EffectFinder finder(syntax, ignored);
    finder.scan(node);
    return finder.effects;
}

} // namespace leeway::perforating
