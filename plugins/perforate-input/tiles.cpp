#include "plugins/perforate-input/tiles.h"

#include "core/source/indices.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace leeway::perforate_input {

namespace {

using Kind = Syntax::Kind;
using Node = Syntax::Node;

constexpr int originBytes = 4;

class StagingFinder {
public:
    StagingFinder(const BufferLoads& loads, const Facts& facts)
        : m_loads(loads), m_facts(facts), m_syntax(*facts.source.syntax) {}

    std::vector<Staging> find() {
        std::vector<Staging> found;
        std::set<const BufferLoads::Load*> taken;
        std::map<FunctionId, std::uint64_t> usedBytes;
        for (const BufferLoads::Load& load : m_loads.loads) {
            std::optional<Staging> staging = taken.contains(&load) ? std::nullopt : stagingFrom(load);
            if (!staging)
                continue;
            const Syntax::Type& type = m_syntax.names[staging->tile].type;
            const std::uint64_t bytes = type.bytes / (sizeOf(type.scalar) * type.lanes) * originBytes;
            if (std::cmp_greater(usedBytes[load.function] + bytes, spareSharedBytes(load.function, m_facts)))
                continue;
            usedBytes[load.function] += bytes;
            taken.insert(staging->loads.begin(), staging->loads.end());
            found.push_back(std::move(*staging));
        }
        return found;
    }

private:
    [[nodiscard]] bool isEditable(NodeId id) const {
        return m_syntax[id].span && m_syntax[id].spelling != Syntax::Spelling::Argument;
    }

    [[nodiscard]] bool isBarrier(NodeId id) const {
        const Node& node = m_syntax[id];
        return node.kind == Kind::Call && node.isLibrary && node.text == "__syncthreads";
    }

    [[nodiscard]] bool isAssignment(NodeId id) const {
        const Node& node = m_syntax[id];
        const Kind outer = m_syntax[*node.parent].kind;
        return node.kind == Kind::Assign && node.text == "=" && isEditable(id + 1) &&
               (outer == Kind::Block || ((outer == Kind::If || outer == Kind::Loop) && id != *node.parent + 1));
    }

    /// The shared array of which a place is one element.
    [[nodiscard]] std::optional<NameId> tileOf(NodeId place) const {
        NodeId id = place;
        while (m_syntax[id].kind == Kind::Subscript)
            ++id;
        const std::optional<NameId> name = m_syntax[id].name;
        if (!name || m_syntax.names[*name].storage != Syntax::Name::Storage::Shared)
            return std::nullopt;
        const Syntax::Type& type = m_syntax.names[*name].type;
        const bool isPlain = type.bytes > 0 && !type.isVolatile && type.pointerDepth == 0;
        return isPlain && type.isArray() && type.extents.size() == id - place ? name : std::nullopt;
    }

    /// The assignment that puts a loaded value, as it is, in a cell. The other side of a `?:` goes to `others`.
    [[nodiscard]] std::optional<NodeId> assignmentOf(const BufferLoads::Load& load, std::vector<Span>& others) const {
        if (load.isInLambda || load.mayBeOther || !isEditable(load.node))
            return std::nullopt;
        const Syntax::Type& type = m_syntax[load.node].type;
        // A wider cell gives an integer back unchanged.
        const auto widened = [&](NodeId id) {
            const Node& cast = m_syntax[*m_syntax[id].parent];
            const bool widens = cast.kind == Kind::Cast && cast.isImplicit && cast.type.bytes > type.bytes;
            return widens && type.isInteger() ? id - 1 : id;
        };
        const NodeId value = widened(load.node);
        NodeId outer = *m_syntax[value].parent;
        std::optional<Span> other;
        if (const Node& choice = m_syntax[outer]; choice.kind == Kind::Conditional) {
            const NodeId second = choice.children[choice.children[1] == value ? 2 : 1];
            const Node& padding = m_syntax[second];
            const auto number = padding.integer ? std::optional<double>(*padding.integer) : padding.number;
            if (choice.children[0] == value || !isEditable(second) || !number || !fits(type.scalar, *number))
                return std::nullopt;
            other = padding.span;
            outer = *m_syntax[widened(outer)].parent;
        }
        if (!isAssignment(outer) || m_syntax.holds(outer + 1, load.node) || !tileOf(outer + 1))
            return std::nullopt;
        if (other)
            others.push_back(*other);
        return outer;
    }

    /// The statement that holds a node, and the first barrier that follows it in the same block.
    [[nodiscard]] std::optional<std::pair<NodeId, NodeId>> regionOf(NodeId id) const {
        for (; m_syntax[id].parent; id = *m_syntax[id].parent)
            if (const Node& block = m_syntax[*m_syntax[id].parent]; block.kind == Kind::Block)
                for (const NodeId sibling : block.children)
                    if (sibling > id && isBarrier(sibling))
                        return std::pair(id, sibling);
        return std::nullopt;
    }

    /// Whether every thread that has started goes through all of the statements.
    [[nodiscard]] bool isRunByAll(NodeId first, NodeId barrier) const {
        for (const NodeId id : m_syntax.within(m_syntax.instances[m_syntax[first].instance].body)) {
            const Node& node = m_syntax[id];
            const auto loop = m_syntax.enclosing(id, Kind::Loop);
            const bool staysInside = loop && *loop >= first && node.text != "goto";
            if (node.kind == Kind::Return && (id < barrier || (loop && *loop < barrier)))
                return false;
            if ((node.kind == Kind::Jump || node.kind == Kind::Label) && id >= first && id < barrier && !staysInside)
                return false;
        }
        return true;
    }

    /// False if the statements may do more to the array than assign to its cells.
    bool collectCells(NodeId first, NodeId barrier, Staging& staging) const {
        const Syntax::Name& tile = m_syntax.names[staging.tile];
        for (const NodeId use : tile.uses) {
            const NodeId place = use - std::min<NodeId>(use, tile.type.extents.size());
            const bool isCell = tileOf(place) == staging.tile && m_syntax[place].access != Syntax::Access::Escape;
            if (use < first || use > barrier) {
                if (!isCell && m_syntax[*m_syntax[use].parent].kind != Kind::Call)
                    return false;
                continue;
            }
            if (!isCell || m_syntax[place].access != Syntax::Access::Write || !isAssignment(place - 1) ||
                m_syntax[m_syntax[place - 1].children.back()].kind == Kind::List)
                return false;
            staging.cells.push_back(*m_syntax[place].span);
        }
        return true;
    }

    /// In an array with one axis, the largest step that the index takes is likely to be a row.
    [[nodiscard]] std::string pitchOf(const Syntax::Name& tile, NodeId cell) const {
        if (tile.type.extents.size() > 1)
            return fmt::format("sizeof({0}) / sizeof({0}{1}) / {2}", tile.text, zerosFor(tile), tile.type.extents[0]);
        std::int64_t largest = 1;
        if (const std::optional<Element> element = elementAt(m_syntax, cell))
            for (const Polynomial::Term& term : element->index.terms())
                largest = std::max(largest, term.factors.empty() ? 1 : term.coefficient);
        return std::to_string(largest);
    }

    [[nodiscard]] std::optional<Staging> stagingFrom(const BufferLoads::Load& first) const {
        std::vector<Span> unused;
        const std::optional<NodeId> assignment = assignmentOf(first, unused);
        const auto region = assignment ? regionOf(*assignment) : std::nullopt;
        const auto reader = std::ranges::find(m_loads.readers, first.function, &BufferLoads::Reader::kernel);
        if (!region || reader == m_loads.readers.end())
            return std::nullopt;
        const auto [start, barrier] = *region;
        Staging staging{&*reader, *tileOf(*assignment + 1)};
        const Syntax::Name& tile = m_syntax.names[staging.tile];
        const InstanceId instance = m_syntax[start].instance;
        const Syntax::Name& pointer = m_syntax.names[m_syntax.instances[instance].parameters[reader->parameter]];
        const auto hides = [&](const Syntax::Name& name) {
            return name.instance == instance && name.text == pointer.text && &name != &pointer;
        };
        const std::optional<Span> from = statementSpanOf(start);
        const std::optional<Span> to = m_syntax[barrier].outer;
        if (!from || !to || !tile.declaration || *tile.declaration >= start ||
            std::ranges::any_of(m_syntax.names, hides) || !isRunByAll(start, barrier) ||
            !collectCells(start, barrier, staging))
            return std::nullopt;
        staging.statements = {from->file, from->begin, to->end};
        staging.pitch = pitchOf(tile, *assignment + 1);
        for (const BufferLoads::Load& load : m_loads.loads) {
            if (load.node < start || load.node > barrier || m_syntax[load.node].type.bytes != pointer.type.pointeeBytes)
                continue;
            std::vector<Span> others;
            if (const auto its = assignmentOf(load, others); its && tileOf(*its + 1) == staging.tile) {
                staging.loads.push_back(&load);
                std::ranges::copy(others, std::back_inserter(staging.others));
            }
        }
        return staging.loads.empty() ? std::nullopt : std::optional(staging);
    }

    /// That of a loop begins with its pragma.
    [[nodiscard]] std::optional<Span> statementSpanOf(NodeId id) const {
        if (const std::optional<LoopId> loop = m_syntax[id].loop)
            return m_facts.source.loops[*loop].obstacle ? std::nullopt
                                                        : std::optional(m_facts.source.loops[*loop].statement.span);
        return m_syntax[id].outer;
    }

    const BufferLoads& m_loads;
    const Facts& m_facts;
    const Syntax& m_syntax;
};

} // namespace

std::vector<Staging> findStagings(const BufferLoads& loads, const Facts& facts) {
    return StagingFinder(loads, facts).find();
}

std::string zerosFor(const Syntax::Name& array) {
    std::string zeros;
    for (std::size_t axis = 0; axis < array.type.extents.size(); ++axis)
        zeros += "[0]";
    return zeros;
}

} // namespace leeway::perforate_input
