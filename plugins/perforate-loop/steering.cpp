#include "plugins/perforate-loop/steering.h"

#include "plugins/perforate-loop/slice.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::looping {

namespace {

using Kind = Syntax::Kind;

/// Works on one instance of a loop.
class SteeringFinder {
public:
    SteeringFinder(const SourceModel& source, NodeId node)
        : m_source(source), m_syntax(*source.syntax), m_loop(source.loops[*m_syntax[node].loop]), m_node(node),
          m_start(m_syntax[node].children[0]), m_test(m_syntax[node].children[1]), m_step(m_syntax[node].children[2]),
          m_body(m_syntax[node].children[3]), m_statements(m_syntax.statementsIn(m_body)), m_slice(m_syntax, node) {}

    tl::expected<Steering, Obstacle> find(bool keepsInductions) {
        Slice ending = m_slice;
        if (m_syntax[m_node].text != "range") {
            ending.addInputsOf(m_test);
            ending.addInputsOf(m_step);
        }
        if (m_loop.advancesInBody) {
            if (const auto obstacle = keepWhatEndsIt(ending))
                return tl::unexpected(*obstacle);
        } else if (keepsInductions && isUsable(ending)) {
            m_slice = ending;
        }
        const bool endsAlone = !ending.obstacle() && std::ranges::includes(m_slice.nodes(), ending.nodes());
        if (m_loop.advancesInBody || keepsInductions)
            keepInductions();

        const std::span<const NodeId> statements = m_statements;
        const std::size_t lead = leadingStatements();
        Steering steering{.steps = *m_slice.codeOf(statements.subspan(lead)), .carried = carried(), .tests = tests()};
        if (lead > 0)
            steering.lead = m_syntax[statements[lead - 1]].outer;
        if (endsAlone && canRunAlone())
            steering.trips = dryRun(*m_slice.codeOf(statements.first(lead)), steering.steps);
        return steering;
    }

private:
    [[nodiscard]] bool isUsable(const Slice& slice) const {
        return !slice.obstacle() && slice.leavesWorkIn(m_body) && slice.codeOf(m_statements);
    }

    /// Exits are kept where they can be. They must be where nothing else ends the loop.
    std::optional<Obstacle> keepWhatEndsIt(const Slice& ending) {
        Slice withExits = ending;
        for (const NodeId exit : ending.exits())
            withExits.addExit(exit);
        const bool testMoves = std::ranges::any_of(m_syntax.within(m_test), [&](NodeId id) {
            return m_syntax[id].kind == Kind::Name && (ending.variables().contains(*m_syntax[id].name) ||
                                                       !ending.changesOf(*m_syntax[id].name, m_step).empty());
        });
        m_slice = isUsable(withExits) || !testMoves ? withExits : ending;
        if (const auto& obstacle = m_slice.obstacle())
            return Obstacle{obstacle->where, "its body moves it on in a way that cannot be kept apart from its work: " +
                                                 obstacle->reason};
        if (!testMoves && ending.exits().empty())
            return Obstacle{m_loop.where, "no variable moves it on, so with iterations skipped it might never end"};
        if (!m_slice.leavesWorkIn(m_body))
            return Obstacle{m_loop.where, "its body moves it on, and does nothing else that could be skipped"};
        if (!m_slice.codeOf(m_statements))
            return Obstacle{m_loop.where, "the preprocessor writes part of what moves it on"};
        return std::nullopt;
    }

    /// `x++`, `x += a`, `x = x * a` and their like, or a fresh start. Not the toggles and swaps of double buffers,
    /// which have to be skipped along with the work that fills those.
    [[nodiscard]] bool isStep(NodeId change, NameId variable) const {
        const Syntax::Node& node = m_syntax[change];
        if (node.kind != Kind::Assign || m_syntax[change + 1].kind != Kind::Name)
            return false;
        const auto advances = [](const std::string& symbol) { return symbol.find_first_of("+-*/<>") == 0; };
        if (node.text != "=")
            return advances(node.text);
        NodeId value = node.children[1];
        while (m_syntax[value].kind == Kind::Cast)
            ++value;
        NodeId first = value + 1;
        while (m_syntax[value].kind == Kind::Binary && m_syntax[first].kind == Kind::Cast)
            ++first;
        if (m_syntax[value].kind == Kind::Binary && m_syntax[first].name == variable)
            return advances(m_syntax[value].text);
        return std::ranges::none_of(m_syntax.within(value), [&](NodeId id) {
            return m_syntax[id].name && !m_slice.changesOf(*m_syntax[id].name, m_body).empty();
        });
    }

    [[nodiscard]] bool loads(NodeId id) const {
        const Syntax::Node& node = m_syntax[id];
        return node.kind == Kind::Subscript || (node.kind == Kind::Unary && node.text == "*") ||
               (node.kind == Kind::Call && std::ranges::any_of(node.children, [&](NodeId argument) {
                    return m_syntax[argument].type.pointeeBytes > 0;
                }));
    }

    /// The variable that a carried value is, or is a part of.
    [[nodiscard]] std::optional<NameId> variableOf(const CarriedValue& value) const {
        for (const NodeId id : m_syntax.within(m_body)) {
            const Syntax::Node& node = m_syntax[id];
            if (node.kind != Kind::Name || node.where != value.where || !value.name.starts_with(node.text))
                continue;
            for (const NodeId change : m_slice.changesOf(*node.name, m_body))
                if (rootOf(m_syntax, change + 1).node == id)
                    return node.name;
        }
        return std::nullopt;
    }

    /// An induction is stepped without a look at any data, and is read by the work.
    void keepInductions() {
        for (const CarriedValue& value : m_loop.carried) {
            const auto variable = value.kind == CarriedValue::Kind::Other ? variableOf(value) : std::nullopt;
            if (!variable)
                continue;
            Slice wider = m_slice;
            wider.addVariable(*variable);
            const auto isNewLoad = [&](NodeId id) { return !m_slice.nodes().contains(id) && loads(id); };
            const auto feedsWork = [&](NodeId use) {
                const bool isOnlyStepped = wider.nodes().contains(use) && m_syntax[use].parent == use - 1 &&
                                           m_syntax[m_syntax[use - 1].parent.value_or(use)].kind == Kind::Block;
                return m_syntax.holds(m_body, use) && !isOnlyStepped;
            };
            if (isUsable(wider) && std::ranges::none_of(wider.nodes(), isNewLoad) &&
                std::ranges::any_of(m_syntax.names[*variable].uses, feedsWork) &&
                std::ranges::all_of(m_slice.changesOf(*variable, m_body),
                                    [&](NodeId change) { return isStep(change, *variable); }))
                m_slice = std::move(wider);
        }
    }

    [[nodiscard]] std::vector<CarriedValue> carried() const {
        std::vector<CarriedValue> left = m_loop.carried;
        std::erase_if(left, [&](const CarriedValue& value) {
            const auto variable = variableOf(value);
            return variable && m_slice.variables().contains(*variable);
        });
        return left;
    }

    [[nodiscard]] std::vector<NodeId> tests() const {
        std::vector<NodeId> found;
        for (const NodeId jump : m_slice.nodes())
            if (m_syntax[jump].kind == Kind::Jump || m_syntax[jump].kind == Kind::Return)
                for (NodeId id = jump; id != m_node; id = *m_syntax[id].parent)
                    if (m_syntax[id].kind == Kind::If)
                        found.push_back(id + 1);
        return found;
    }

    /// How many statements at the start of the body are only there to test whether the loop goes on.
    [[nodiscard]] std::size_t leadingStatements() const {
        const std::vector<NodeId> exits = m_slice.exits();
        std::size_t lead = 0;
        for (std::size_t at = 0; at + 1 < m_statements.size(); ++at) {
            const NodeId statement = m_statements[at];
            if (!m_slice.nodes().contains(statement) || m_slice.leavesWorkIn(statement) ||
                std::ranges::any_of(m_syntax.within(statement),
                                    [&](NodeId id) { return m_syntax[id].text == "continue"; }))
                break;
            if (m_syntax[statement].outer && m_syntax[statement].spelling == Syntax::Spelling::Plain &&
                std::ranges::any_of(exits, [&](NodeId exit) { return m_syntax.holds(statement, exit); }))
                lead = at + 1;
        }
        return lead;
    }

    [[nodiscard]] bool canRunAlone() const {
        for (NodeId id = m_start; id < m_body; ++id)
            if (hasOutsideEffect(m_syntax, id))
                return false;
        return std::ranges::all_of(m_slice.exits(), [&](NodeId exit) {
            return m_syntax[exit].text == "break" && m_slice.nodes().contains(exit);
        });
    }

    [[nodiscard]] std::optional<Code> rangeAround(const Code& statements) const {
        const auto& whole = m_syntax[m_node].span;
        for (const NodeId id : m_syntax.within(m_start)) {
            if (m_syntax[id].kind != Kind::Declare || !m_syntax.names[*m_syntax[id].name].text.starts_with("__range"))
                continue;
            if (const auto& range = m_syntax[id + 1].outer; whole && range && whole->contains(*range))
                return Code(Span{whole->file, whole->begin, range->end}) + ") {" + statements + " }";
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Code> dryRun(const Code& lead, const Code& steps) const {
        const std::string trips = freshName(m_source, "trips");
        const Code statements = lead + fmt::format(" ++{};", trips) + steps;
        const auto loop =
            m_syntax[m_node].text == "range" ? rangeAround(statements) : loopAround(m_syntax, m_node, statements);
        if (!loop)
            return std::nullopt;
        std::set<NameId> copied;
        std::string captures;
        std::string declarations;
        for (const NodeId id : m_syntax.within(m_node)) {
            if (m_syntax[id].kind != Kind::Assign || (id >= m_body && !m_slice.nodes().contains(id)))
                continue;
            const NameId variable = *localOf(m_syntax, id + 1);
            const Syntax::Name& name = m_syntax.names[variable];
            if ((name.declaration && m_syntax.holds(m_node, *name.declaration)) || !copied.insert(variable).second)
                continue;
            // A counter that the header starts anew may have no value to copy.
            const bool startsAnew =
                id < m_test && m_syntax[id].text == "=" && m_syntax[id + 1].kind == Kind::Name &&
                std::ranges::none_of(
                    name.uses, [&](NodeId use) { return m_start <= use && use < m_syntax[id].end && use != id + 1; });
            if (startsAnew)
                declarations += fmt::format(" decltype({0}) {0};", name.text);
            else
                captures += ", " + name.text;
        }
        return fmt::format("[&{}]() mutable {{ unsigned {} = 0;{} ", captures, trips, declarations) + *loop +
               fmt::format(" return {}; }}()", trips);
    }

    const SourceModel& m_source;
    const Syntax& m_syntax;
    const Loop& m_loop;
    NodeId m_node;
    NodeId m_start;
    NodeId m_test;
    NodeId m_step;
    NodeId m_body;
    std::vector<NodeId> m_statements;
    Slice m_slice;
};

} // namespace

std::vector<NodeId> nodesOf(const Syntax& syntax, LoopId id) {
    std::vector<NodeId> nodes;
    for (NodeId node = 0; node < syntax.nodes.size(); ++node)
        if (syntax[node].loop == id)
            nodes.push_back(node);
    return nodes;
}

tl::expected<Steering, Obstacle> steeringOf(const SourceModel& source, LoopId id, bool keepsInductions) {
    const Loop& loop = source.loops[id];
    // Steps are kept only in place of a value that could not be rescaled.
    keepsInductions &= std::ranges::count(loop.carried, CarriedValue::Kind::Other, &CarriedValue::kind) > 0;
    std::optional<Steering> shared;
    for (const NodeId node : nodesOf(*source.syntax, id)) {
        auto own = SteeringFinder(source, node).find(keepsInductions);
        if (!own)
            return own;
        if (!shared) {
            shared = std::move(*own);
            continue;
        }
        if (own->lead != shared->lead || own->steps != shared->steps) {
            shared.reset();
            break;
        }
        if (own->trips != shared->trips)
            shared->trips.reset();
        shared->tests.insert(shared->tests.end(), own->tests.begin(), own->tests.end());
    }
    if (!shared && loop.advancesInBody)
        return tl::unexpected(
            Obstacle{loop.where, "its body moves it on differently in each instance of the template"});
    return shared.value_or(Steering{.carried = loop.carried});
}

} // namespace leeway::looping
