#include "plugins/perforate-loop/agreement.h"

#include "core/source/indices.h"
#include "plugins/perforate-loop/effects.h"

#include <algorithm>
#include <span>

namespace leeway::looping {

namespace {

using Kind = Syntax::Kind;

/// The largest group of threads that share a value.
enum class Group { Block, Warp, Thread };

constexpr std::int64_t lanes = 32;

bool isWarpCall(const Syntax& syntax, const Syntax::Node& call) {
    static const std::set<std::string_view> methods{"shfl", "shfl_up", "shfl_down", "shfl_xor", "ballot", "any", "all"};
    if (call.text == "__syncwarp" || (call.text.ends_with("_sync") && !call.text.starts_with("__barrier")) ||
        methods.contains(call.text))
        return true;
    // Cooperative groups take the group first.
    const auto group = call.children.empty() ? std::nullopt : syntax[call.children[0]].name;
    const std::string type = group ? syntax.names[*group].spelledType : "";
    return type.find("thread_block_tile<32") != std::string::npos || type.find("coalesced_group") != std::string::npos;
}

/// Whether some code may wait for the whole block. What cannot be seen into may.
bool mayHoldBarrier(const Syntax& syntax, NodeId code, std::set<InstanceId>& seen) {
    return std::ranges::any_of(syntax.within(code), [&](NodeId id) {
        const Syntax::Node& node = syntax[id];
        if (node.kind != Kind::Call)
            return node.kind == Kind::Asm;
        if (node.callee)
            return seen.insert(*node.callee).second &&
                   mayHoldBarrier(syntax, syntax.instances[*node.callee].body, seen);
        const bool onlyTouchesMemory = node.text.starts_with("atomic") || node.text.starts_with("__ld") ||
                                       node.text.starts_with("__st") || node.text.starts_with("operator") ||
                                       node.text == "memcpy" || node.text == "printf";
        return !isPureCall(syntax, id) && !isWarpCall(syntax, node) && !onlyTouchesMemory;
    });
}

/// Follows a value back to the built-in variables that it is made from.
class Sharing {
public:
    Sharing(const Syntax& syntax, NodeId loop) : m_syntax(syntax), m_loop(loop) {}

    Group ofValue(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        if (node.integer || node.number || !m_seen.insert(id).second)
            return Group::Block;
        switch (node.kind) {
        case Kind::BuiltIn: return ofBuiltIn(node.text);
        case Kind::Name: return ofName(id);
        case Kind::Call: return ofCall(id);
        case Kind::Asm:
        case Kind::This: return Group::Thread;
        default: return isWarpNumber(id) ? Group::Warp : ofAll(node.children);
        }
    }

    /// Of the number of trips. `for (i = first; i < first + n; ++i)` makes n, whatever `first` is.
    Group ofTrips(const Loop& loop) {
        const std::vector<NodeId>& parts = m_syntax[m_loop].children;
        if (const auto distance = loop.count ? distanceOf(*loop.count) : std::nullopt) {
            Group group = Group::Block;
            (void)distance->mentions([&](const Atom& atom) {
                group = std::max(group, ofAtom(atom));
                return false;
            });
            const auto step = loop.count->step ? nodeAt(*loop.count->step, parts[2]) : std::nullopt;
            if (group == Group::Block && step.has_value() == loop.count->step.has_value())
                return step ? ofValue(*step) : group;
            m_seen.clear();
        }
        return ofValue(parts[1]);
    }

private:
    static Group ofBuiltIn(const std::string& name) {
        if (!name.starts_with("threadIdx"))
            return Group::Block;
        return name.ends_with(".y") || name.ends_with(".z") ? Group::Warp : Group::Thread;
    }

    Group ofAll(std::span<const NodeId> values) {
        Group group = Group::Block;
        for (const NodeId id : values)
            group = std::max(group, ofValue(id));
        return group;
    }

    Group ofAtom(const Atom& atom) {
        switch (atom.kind) {
        case Atom::Kind::BuiltIn: return ofBuiltIn(atom.text);
        case Atom::Kind::Operation: return Group::Block; // Its operands are visited too.
        case Atom::Kind::Name: return ofParameter(*atom.name);
        default: return atom.name ? Group::Thread : ofValue(atom.node);
        }
    }

    [[nodiscard]] std::optional<NodeId> nodeAt(Span span, NodeId part) const {
        const auto nodes = m_syntax.within(part);
        const auto found = std::ranges::find_if(nodes, [&](NodeId id) { return m_syntax[id].outer == span; });
        return found == nodes.end() ? std::nullopt : std::optional(*found);
    }

    [[nodiscard]] std::optional<Polynomial> distanceOf(const Loop::Count& count) const {
        const auto first = nodeAt(count.first, m_syntax[m_loop].children[0]);
        const auto bound = nodeAt(count.bound, m_syntax[m_loop].children[1]);
        if (!first || !bound)
            return std::nullopt;
        return valueOf(m_syntax, *bound) - valueOf(m_syntax, *first);
    }

    /// `thread / 32`, `thread >> 5` or `thread & ~31`, where `thread` counts threads from the start of some warp.
    [[nodiscard]] bool isWarpNumber(NodeId id) const {
        const Syntax::Node& node = m_syntax[id];
        const auto by = node.kind == Kind::Binary && node.type.isInteger()
                            ? valueOf(m_syntax, node.children[1]).constant()
                            : std::nullopt;
        if (!by || !(node.text == ">>" ? *by >= 5 : (node.text == "/" || node.text == "&") && *by % lanes == 0))
            return false;
        const Polynomial start = valueOf(m_syntax, node.children[0]) - Atom::builtIn("threadIdx.x");
        return !start.mentions([](const Atom& atom) {
            return atom.kind != Atom::Kind::BuiltIn || ofBuiltIn(atom.text) == Group::Thread;
        }) && std::ranges::all_of(start.terms(), [](const Polynomial::Term& term) {
            return term.coefficient % lanes == 0 || std::ranges::count(term.factors, Atom::builtIn("blockDim.x")) > 0;
        });
    }

    Group ofCall(NodeId id) {
        static const std::set<std::string_view> ofBlock{"size",
                                                        "num_threads",
                                                        "meta_group_size",
                                                        "group_index",
                                                        "__syncthreads_or",
                                                        "__syncthreads_and",
                                                        "__syncthreads_count"};
        static const std::set<std::string_view> ofWarp{"meta_group_rank", "__ballot_sync", "__any_sync", "__all_sync"};
        const Syntax::Node& call = m_syntax[id];
        if (call.callee)
            return std::max(ofAll(call.children), ofValue(m_syntax.instances[*call.callee].body));
        if (ofBlock.contains(call.text))
            return Group::Block;
        if (ofWarp.contains(call.text) || call.text.starts_with("__reduce_"))
            return Group::Warp;
        if (call.text == "__shfl_sync" && call.children.size() == 4 && m_syntax[call.children[3]].integer == lanes)
            return std::max(Group::Warp, ofValue(call.children[2]));
        return isPureCall(m_syntax, id) && !call.text.starts_with("thread_") ? ofAll(call.children) : Group::Thread;
    }

    /// A helper's parameter is as its callers' arguments are.
    Group ofParameter(NameId name) {
        const auto instance = m_syntax.names[name].instance;
        if (m_syntax.names[name].storage != Syntax::Name::Storage::Parameter || !instance)
            return Group::Block;
        const Syntax::Instance& function = m_syntax.instances[*instance];
        const std::size_t position = std::ranges::find(function.parameters, name) - function.parameters.begin();
        if (position == function.parameters.size())
            return Group::Thread;
        std::vector<NodeId> arguments;
        for (const Syntax::Node& call : m_syntax.nodes)
            if (const std::size_t at = position + (function.isMethod ? 1 : 0);
                call.callee == instance && at < call.children.size())
                arguments.push_back(call.children[at]);
        return ofAll(arguments);
    }

    /// Of the conditions under which a node runs, apart from those that the loop shares.
    Group ofControl(NodeId node) {
        Group group = Group::Block;
        for (auto id = m_syntax[node].parent; id && !m_syntax.holds(*id, m_loop); id = m_syntax[*id].parent) {
            const Syntax::Node& outer = m_syntax[*id];
            if (outer.kind == Kind::Loop)
                group = std::max(group, ofValue(outer.children[1]));
            else if (outer.kind == Kind::If || outer.kind == Kind::Switch || outer.kind == Kind::Conditional ||
                     outer.text == "&&" || outer.text == "||")
                group = std::max(group, ofValue(outer.children[0]));
        }
        return group;
    }

    /// The loop around a use that gives the variable its first value, as old C does with one counter for all loops.
    [[nodiscard]] std::optional<NodeId> loopStarting(NodeId use) const {
        for (auto id = m_syntax[use].parent; id; id = m_syntax[*id].parent)
            if (m_syntax[*id].kind == Kind::Loop && !m_syntax.holds(*id + 1, use) && m_syntax[*id + 1].text == "=" &&
                m_syntax[*id + 2].name == m_syntax[use].name)
                return id;
        return std::nullopt;
    }

    Group ofName(NodeId use) {
        const Syntax::Name& name = m_syntax.names[*m_syntax[use].name];
        if (!name.isReference && !localOf(m_syntax, use))
            return Group::Block; // All threads see the same memory.
        if (const auto definition = definitionOf(m_syntax, use); definition && !name.type.isArray())
            return ofAll(std::span(m_syntax[*definition].children).subspan(m_syntax[*definition].text == "=" ? 1 : 0));
        const auto loop = loopStarting(use);
        Group group = loop               ? Group::Block
                      : name.declaration ? ofValue(*name.declaration)
                                         : ofParameter(*m_syntax[use].name);
        // What comes after the outermost loop around a use cannot reach it.
        NodeId reach = use;
        for (auto id = m_syntax[use].parent; id; id = m_syntax[*id].parent)
            if (m_syntax[*id].kind == Kind::Loop || m_syntax[*id].kind == Kind::Lambda)
                reach = m_syntax[*id].kind == Kind::Loop ? std::max(reach, m_syntax[*id].end) : m_syntax.nodes.size();
        for (NodeId place : name.uses) {
            if (place > reach || (loop && !m_syntax.holds(*loop, place)))
                continue;
            while (m_syntax[place].access == Syntax::Access::None && m_syntax[place].parent == place - 1)
                --place;
            if (m_syntax[place].access <= Syntax::Access::Read || !localOf(m_syntax, place))
                continue;
            if (m_syntax[place].access == Syntax::Access::Escape)
                return Group::Thread;
            group = std::max({group, ofValue(place - 1), ofControl(place)});
        }
        return group;
    }

    const Syntax& m_syntax;
    NodeId m_loop;
    std::set<NodeId> m_seen;
};

} // namespace

bool threadsAgree(const SourceModel& source, LoopId id, const Steering& steering) {
    const Loop& loop = source.loops[id];
    if (!loop.synchronises || (loop.isBlockUniform && !loop.advancesInBody))
        return true;
    const Syntax& syntax = *source.syntax;
    return std::ranges::all_of(nodesOf(syntax, id), [&](NodeId node) {
        Sharing sharing(syntax, node);
        Group group = sharing.ofTrips(loop);
        for (const NodeId test : steering.tests)
            if (syntax.holds(node, test))
                group = std::max(group, sharing.ofValue(test));
        std::set<InstanceId> seen;
        return group <= (mayHoldBarrier(syntax, node, seen) ? Group::Block : Group::Warp);
    });
}

} // namespace leeway::looping
