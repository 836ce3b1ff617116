#include "core/explore/ranges/flow_graph.h"

#include <algorithm>
#include <set>
#include <utility>

namespace leeway::value_flow {

namespace {

using Kind = Syntax::Kind;
using Flag = ValueFlag::Kind;
using Node = Syntax::Node;

/// The syntax's nodes come first, and stand for their values.
using Vertex = std::uint32_t;

enum class Link {
    Data,
    Control,   ///< A condition chooses which whole number or truth value is taken.
    IntoCall,  ///< From an argument to its parameter.
    OutOfCall, ///< From what a helper returns or writes to its caller.
};

struct Edge {
    Vertex from = 0;
    Link link = Link::Data;

    auto operator<=>(const Edge&) const = default;
};

bool waitsForOthers(const Node& call) {
    return call.isLibrary && (call.text.starts_with("__syncthreads") || call.text.starts_with("__shfl") ||
                              call.text == "__syncwarp" || call.text == "sync" || call.text.ends_with("_sync"));
}

class FlowGraph {
public:
    explicit FlowGraph(const SourceModel& source)
        : m_source(source), m_syntax(*source.syntax), m_edges(m_syntax.nodes.size() + m_syntax.instances.size()) {
        for (NameId name = 0; name < m_syntax.names.size(); ++name)
            if (const auto variable = m_syntax.names[name].variable)
                for (const Variable::Field& field : source.variables[*variable].fields)
                    written({name, field.name});
        findBarriers();
        for (NodeId id = 0; id < m_syntax.nodes.size(); ++id)
            if (!m_syntax.instances[m_syntax[id].instance].isOutside)
                add(id);
        joinInOrder();
        while (summariseCalls()) {
        }
    }

    [[nodiscard]] std::map<Place, Causes> causes() const {
        std::map<Place, Causes> causes;
        for (const auto& [flag, sinks] : m_sinks) {
            const bool followsControl = flag == Flag::ReachesLoopBound || flag == Flag::ReachesBarrier;
            const std::map<Vertex, NodeId> reached = sourcesOf(sinks, followsControl, true);
            for (const auto& [place, vertex] : m_written)
                if (const auto found = reached.find(vertex); found != reached.end())
                    causes[place][flag] = m_syntax[found->second].where;
        }
        return causes;
    }

private:
    Vertex newVertex() {
        m_edges.emplace_back();
        return static_cast<Vertex>(m_edges.size() - 1);
    }
    bool join(Vertex from, Vertex to, Link link = Link::Data) { return m_edges[to].insert({from, link}).second; }
    [[nodiscard]] Vertex resultOf(InstanceId instance) const { return m_syntax.nodes.size() + instance; }

    /// What is written to a whole goes to each member, and what is read from a whole comes from each.
    Vertex written(const Place& place) {
        if (const auto known = m_written.find(place); known != m_written.end())
            return known->second;
        const Vertex vertex = m_written[place] = newVertex();
        if (place.member.empty()) {
            join(vertex, m_readWhole[place.name] = newVertex());
        } else {
            join(written({place.name}), vertex);
            join(vertex, m_readWhole[place.name]);
        }
        return vertex;
    }
    Vertex read(const Place& place) {
        const Vertex vertex = written(place);
        return place.member.empty() ? m_readWhole[place.name] : vertex;
    }

    [[nodiscard]] bool writesThrough(NameId name) const {
        if (name >= m_syntax.names.size())
            return true;
        const Syntax::Name& alias = m_syntax.names[name];
        return isAlias(name, m_syntax) && (alias.pointer ? m_source.pointers[*alias.pointer].mayWrite : !alias.isConst);
    }

    void store(Vertex value, NodeId target, Link link = Link::Data) {
        for (const Place& place : placesOf(target, m_syntax))
            join(value, written(place), link);
    }

    /// Whether only this thread can write to a place, and only by its name.
    [[nodiscard]] bool isPrivate(const Place& place) const {
        if (isAlias(place.name, m_syntax))
            return false;
        const Syntax::Name& name = m_syntax.names[place.name];
        return name.storage <= Syntax::Name::Storage::Local && !name.type.isArray() &&
               name.type.kind != Syntax::Type::Kind::Other;
    }

    /// An assignment to a private place reaches only the reads that can come after it.
    void joinInOrder() {
        for (const auto& [place, reader] : m_privateReads)
            for (const auto& [member, assignment] : m_privateWrites[place.name])
                if ((member.empty() || place.member.empty() || member == place.member) &&
                    canFollow(reader, assignment, m_syntax.names[place.name].declaration))
                    join(m_syntax[assignment].children.back(), reader);
    }

    [[nodiscard]] bool canFollow(NodeId reader, NodeId assignment, std::optional<NodeId> declaration) const {
        if (reader >= m_syntax[assignment].end || m_syntax[reader].access == Syntax::Access::Escape ||
            m_unordered.contains(m_syntax[reader].instance))
            return true;
        for (auto loop = m_syntax.enclosing(assignment, Kind::Loop); loop; loop = m_syntax.enclosing(*loop, Kind::Loop))
            if (m_syntax.holds(*loop, reader))
                return !declaration || !m_syntax.holds(m_syntax[*loop].children.back(), *declaration);
        return false;
    }

    void add(NodeId id) {
        const Node& node = m_syntax[id];
        if (node.kind == Kind::Lambda || (node.kind == Kind::Jump && node.text == "goto"))
            m_unordered.insert(node.instance);
        switch (node.kind) {
        case Kind::Name:
        case Kind::This:
        case Kind::Member:
        case Kind::Subscript: return addRead(id);
        case Kind::Declare: return addDeclaration(node);
        case Kind::Assign: return addAssignment(id);
        case Kind::Call: return node.callee ? addCall(id) : addLibraryCall(id);
        case Kind::Asm:
        case Kind::Other: return addLibraryCall(id);
        case Kind::If:
        case Kind::Switch:
        case Kind::Conditional: return addBranch(id);
        case Kind::Loop: return m_sinks[Flag::ReachesLoopBound].push_back(node.children[1]);
        case Kind::Return:
            for (const NodeId value : node.children)
                join(value, resultOf(node.instance));
            return;
        default: return addOperands(id);
        }
    }

    /// A pointer stands for the numbers that it points at, so an offset is not part of its value.
    void addOperands(NodeId id) {
        const Node& node = m_syntax[id];
        for (const NodeId child : node.children) {
            if (node.type.isPointer() && m_syntax[child].type.isInteger() && node.kind != Kind::Unary)
                m_sinks[Flag::ReachesAddress].push_back(child);
            else if (node.kind != Kind::Binary || node.type.isPointer() || !isAddress(m_syntax[child].type))
                join(child, id);
        }
    }

    void addRead(NodeId id) {
        const Node& node = m_syntax[id];
        const std::vector<Place> places = placesOf(id, m_syntax);
        for (const Place& place : places) {
            join(read(place), id);
            if (isPrivate(place))
                m_privateReads.emplace_back(place, id);
        }
        if (places.empty() && !node.children.empty())
            join(node.children.front(), id);
        if (node.kind == Kind::Subscript)
            m_sinks[Flag::ReachesAddress].push_back(node.children.back());
    }

    void addDeclaration(const Node& node) {
        if (!node.name || node.children.empty())
            return;
        join(node.children.front(), written({*node.name}));
        if (writesThrough(*node.name))
            store(read({*node.name}), node.children.front());
    }

    void addAssignment(NodeId id) {
        const Node& node = m_syntax[id];
        addOperands(id);
        if (node.children.size() < 2 || (node.type.isPointer() && node.text != "="))
            return;
        for (const Place& place : placesOf(node.children.front(), m_syntax)) {
            if (isPrivate(place))
                m_privateWrites[place.name].emplace_back(place.member, id);
            else
                join(node.children.back(), written(place));
        }
        if (node.type.isPointer())
            for (const Place& alias : placesOf(node.children.front(), m_syntax))
                if (writesThrough(alias.name))
                    store(read(alias), node.children.back());
    }

    /// Any argument may end up in the result, and in whatever the others let it write to.
    void addLibraryCall(NodeId id) {
        const Node& node = m_syntax[id];
        const bool takesCoordinates = node.text.starts_with("tex") || node.text == "operator[]";
        for (const NodeId child : node.children) {
            if (takesCoordinates && child != node.children.front()) {
                m_sinks[Flag::ReachesAddress].push_back(child);
                continue;
            }
            join(child, id);
            if (isAddress(m_syntax[child].type) || m_syntax[child].access >= Syntax::Access::Write)
                store(id, child);
        }
    }

    void addCall(NodeId id) {
        const Node& call = m_syntax[id];
        const std::vector<NameId> receivers = receiversOf(*call.callee, m_syntax);
        Passage passage{.outputs = {{resultOf(*call.callee), id}}};
        for (std::size_t at = 0; at < std::min(receivers.size(), call.children.size()); ++at) {
            passage.inputs.emplace_back(call.children[at], written({receivers[at]}));
            if (writesThrough(receivers[at]))
                for (const Place& place : placesOf(call.children[at], m_syntax))
                    passage.outputs.emplace_back(read({receivers[at]}), written(place));
        }
        // A constructor's value is its object.
        if (!m_syntax.instances[*call.callee].isMethod && call.type != m_syntax.instances[*call.callee].result)
            addOperands(id);
        for (const auto& [argument, parameter] : passage.inputs)
            join(argument, parameter, Link::IntoCall);
        for (const auto& [inner, outer] : passage.outputs)
            join(inner, outer, Link::OutOfCall);
        m_passages.push_back(std::move(passage));
    }

    /// Joins each call's arguments straight to those of its results that they reach. False if there was no news.
    bool summariseCalls() {
        bool changed = false;
        for (const Link link : {Link::Data, Link::Control}) {
            std::map<Vertex, std::map<Vertex, NodeId>> sources;
            for (const Passage& passage : m_passages) {
                for (const auto& [inner, outer] : passage.outputs) {
                    if (!sources.contains(inner))
                        sources[inner] = sourcesOf(std::array{inner}, link == Link::Control, false);
                    for (const auto& [argument, parameter] : passage.inputs)
                        changed |= sources[inner].contains(parameter) && join(argument, outer, link);
                }
            }
        }
        return changed;
    }

    void addBranch(NodeId id) {
        const Node& node = m_syntax[id];
        const NodeId condition = node.children.front();
        const bool endsLoop = leavesLoop(id);
        const bool guards = guardsBarrier(id);
        if (endsLoop)
            m_sinks[Flag::ReachesLoopBound].push_back(condition);
        if (guards)
            m_sinks[Flag::ReachesBarrier].push_back(condition);
        if (!endsLoop && !guards)
            m_sinks[Flag::ReachesBranch].push_back(condition);

        if (node.kind == Kind::Conditional) {
            join(node.children[1], id);
            join(node.children[2], id);
            if (!node.type.isFloat())
                join(condition, id, Link::Control);
        }
        for (NodeId inner = m_syntax[condition].end; inner < node.end; ++inner) {
            const Node& done = m_syntax[inner];
            if (done.kind == Kind::Assign && isCountOrTruth(done.type) && !isOwnedBy(id, done.children.front()))
                store(condition, done.children.front(), Link::Control);
            else if (done.kind == Kind::Return && isCountOrTruth(m_syntax.instances[done.instance].result))
                join(condition, resultOf(done.instance), Link::Control);
        }
    }

    static bool isCountOrTruth(const Syntax::Type& type) {
        return type.isInteger() || type.isPlain(Syntax::Type::Kind::Bool);
    }

    /// Whether a place is declared inside a branch, or is the counter of a loop there.
    [[nodiscard]] bool isOwnedBy(NodeId branch, NodeId target) const {
        if (!m_syntax[target].name)
            return false;
        const Syntax::Name& name = m_syntax.names[*m_syntax[target].name];
        const auto isInHeader = [&](NodeId use) {
            const auto loop = m_syntax.enclosing(use, Kind::Loop);
            return loop && m_syntax.holds(branch, *loop) && m_syntax.holds(m_syntax[*loop].children[0], use);
        };
        return (name.declaration && m_syntax.holds(branch, *name.declaration)) ||
               std::ranges::any_of(name.uses, isInHeader);
    }

    [[nodiscard]] bool leavesLoop(NodeId branch) const {
        const std::optional<NodeId> loop = m_syntax.enclosing(branch, Kind::Loop);
        return loop && std::ranges::any_of(m_syntax.within(branch), [&](NodeId id) {
                   const Node& node = m_syntax[id];
                   if (node.kind == Kind::Jump && node.text == "break")
                       return m_syntax.enclosing(id, Kind::Loop) == loop && m_syntax.enclosing(id, Kind::Switch) < loop;
                   return node.kind == Kind::Return || (node.kind == Kind::Jump && node.text == "goto");
               });
    }

    /// Whether a barrier lies inside it, or in what it may jump over.
    [[nodiscard]] bool guardsBarrier(NodeId branch) const {
        NodeId end = m_syntax[branch].end;
        for (const NodeId id : m_syntax.within(branch)) {
            const Node& node = m_syntax[id];
            if (node.kind == Kind::Return)
                end = m_syntax[m_syntax.instances[node.instance].body].end;
            else if (const auto loop = node.kind == Kind::Jump ? m_syntax.enclosing(id, Kind::Loop) : std::nullopt)
                end = std::max(end, m_syntax[*loop].end);
        }
        return holdsBarrier(m_syntax[m_syntax[branch].children.front()].end, end);
    }

    [[nodiscard]] bool holdsBarrier(NodeId begin, NodeId end) const {
        const auto first = m_barriers.lower_bound(begin);
        return first != m_barriers.end() && *first < end;
    }

    void findBarriers() {
        for (bool grew = true; std::exchange(grew, false);) {
            for (NodeId id = 0; id < m_syntax.nodes.size(); ++id) {
                const Node& node = m_syntax[id];
                const NodeId body = node.callee ? m_syntax.instances[*node.callee].body : 0;
                if (node.callee ? holdsBarrier(body, m_syntax[body].end) : waitsForOthers(node))
                    grew |= m_barriers.insert(id).second;
            }
        }
    }

    /// All that flows to some vertices, each with the first of them that it reaches. A search that has gone into a
    /// helper does not come out by its parameters, which would mix its calls up: the summaries lead past it instead.
    [[nodiscard]] std::map<Vertex, NodeId> sourcesOf(std::span<const Vertex> sinks, bool followsControl,
                                                     bool crossesCalls) const {
        std::map<Vertex, NodeId> reached;
        std::set<std::pair<Vertex, bool>> seen;
        for (const Vertex sink : sinks) {
            for (std::vector<std::pair<Vertex, bool>> open{{sink, false}}; !open.empty();) {
                const auto [vertex, isInside] = open.back();
                open.pop_back();
                if (!seen.emplace(vertex, isInside).second)
                    continue;
                reached.emplace(vertex, sink);
                for (const auto [from, link] : m_edges[vertex])
                    if (link == Link::Data || (link == Link::Control && followsControl) ||
                        (crossesCalls && (link == Link::OutOfCall || (link == Link::IntoCall && !isInside))))
                        open.emplace_back(from, isInside || link == Link::OutOfCall);
            }
        }
        return reached;
    }

    /// The ways into one call and out of it, each from where a value is to where it goes.
    struct Passage {
        std::vector<std::pair<Vertex, Vertex>> inputs;
        std::vector<std::pair<Vertex, Vertex>> outputs;
    };

    const SourceModel& m_source;
    const Syntax& m_syntax;
    std::vector<std::set<Edge>> m_edges; ///< Those that lead to each vertex.
    std::map<Place, Vertex> m_written;
    std::map<NameId, Vertex> m_readWhole;
    std::vector<std::pair<Place, NodeId>> m_privateReads;
    std::map<NameId, std::vector<std::pair<std::string, NodeId>>> m_privateWrites; ///< Each with its member.
    std::set<InstanceId> m_unordered; ///< Those whose statements may not run in the order of the text.
    std::vector<Passage> m_passages;
    std::set<NodeId> m_barriers;
    std::map<Flag, std::vector<Vertex>> m_sinks;
};

} // namespace

std::map<Place, Causes> findReaches(const SourceModel& source) {
    return FlowGraph(source).causes();
}

} // namespace leeway::value_flow
