#include "core/explore/registers/ptx_naming.h"

#include "core/explore/registers/matching.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace leeway::registers {
namespace {

using Op = Flow::Op;
using Reach = Statements::Reach;
using Locals = std::set<Local>;

/// Keeps the candidates that pass a test, unless none does.
template <typename Test>
void prefer(Reach& candidates, Test test) {
    if (std::ranges::any_of(candidates, [&](const auto& entry) { return test(entry.first); }))
        std::erase_if(candidates, [&](const auto& entry) { return !test(entry.first); });
}

/// Gives whether anything changed.
bool include(Reach& reach, const Reach& more) {
    bool changed = false;
    for (const auto& [local, copies] : more) {
        const auto [entry, isNew] = reach.try_emplace(local, copies);
        changed |= isNew || copies < entry->second;
        entry->second = std::min(entry->second, copies);
    }
    return changed;
}

class Namer {
public:
    Namer(const Flow& flow, const Statements& statements)
        : m_flow(flow), m_statements(statements), m_known(flow.nodes.size()), m_matcher(statements, flow, m_known),
          m_count(static_cast<int>(flow.nodes.size())), m_wanted(m_count), m_reach(m_count), m_names(m_count),
          m_isNamed(m_count), m_passesOn(m_count) {

        m_inOrder.resize(m_count);
        std::iota(m_inOrder.begin(), m_inOrder.end(), 0);
        std::ranges::stable_sort(m_inOrder, {}, [&](int i) { return flow.nodes[i].instruction; });
    }

    Naming name() {
        spreadWanted();
        // The second round checks each expression's operands against what the first has found.
        for (int round = 0; round < 2; ++round) {
            m_known = std::exchange(m_reach, std::vector<Reach>(m_count));
            for (int i = 0; i < m_count; ++i)
                m_passesOn[i] = m_flow.nodes[i].passesOn();
            // From the last to the first, since a link of a chain is told by the next one.
            for (const int i : m_inOrder | std::views::reverse)
                if (!m_passesOn[i] && m_flow.nodes[i].bits > 0)
                    m_reach[i] = birthOf(i);
            spreadReach();
        }
        for (const int i : m_inOrder)
            nameOf(i);
        for (const int i : m_inOrder | std::views::reverse)
            if (const auto name = m_flow.nodes[i].usedAt.empty() ? nameOfTakers(i) : std::nullopt)
                if (m_reach[i].empty() || (m_flow.nodes[i].op == Op::Copy && m_reach[i].contains(*name)))
                    m_names[i] = name;
        return {std::move(m_names), std::move(m_reach)};
    }

private:
    [[nodiscard]] const std::vector<int>& chainOf(int node) const {
        return m_flow.statements[m_flow.nodes[node].instruction];
    }

    [[nodiscard]] Locals readAt(int instruction) const {
        Locals locals;
        for (const int statement : m_flow.statements[instruction])
            locals.insert(m_statements.all()[statement].reads.begin(), m_statements.all()[statement].reads.end());
        return locals;
    }

    /// The variables that the users of a node read. A choice between two values stands for the `if` that it replaced.
    void spreadWanted() {
        std::vector<std::vector<int>> takers(m_count);
        for (int i = 0; i < m_count; ++i) {
            for (const int use : m_flow.nodes[i].usedAt)
                m_wanted[i].merge(readAt(use));
            std::ranges::copy(m_flow.nodes[i].passedTo, std::back_inserter(takers[i]));
            if (m_flow.nodes[i].op == Op::Select)
                for (const Flow::Input& input : std::span(m_flow.nodes[i].inputs).first(2))
                    if (input.node != undefined)
                        takers[input.node].push_back(i);
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (const int i : m_inOrder | std::views::reverse)
                for (const int taker : takers[i])
                    for (const Local local : m_wanted[taker])
                        changed |= m_wanted[i].insert(local).second;
        }
    }

    void spreadReach() {
        for (bool changed = true; changed;) {
            changed = false;
            for (const int i : m_inOrder)
                for (const int input : m_passesOn[i] ? sourcesOf(i) : std::vector<int>())
                    changed |= input != i && include(m_reach[i], m_reach[input]);
        }
    }

    [[nodiscard]] std::vector<int> sourcesOf(int index) const {
        const Flow::Node& node = m_flow.nodes[index];
        std::vector<int> sources;
        for (const Flow::Input& input : std::span(node.inputs).first(node.op == Op::Select ? 2 : node.inputs.size()))
            if (input.node != undefined)
                sources.push_back(input.node);
        return sources;
    }

    [[nodiscard]] bool isWanted(int node, const Reach& reach) const {
        return std::ranges::any_of(reach, [&](const auto& entry) { return m_wanted[node].contains(entry.first); });
    }

    /// The instructions of its own statement that compute with a node.
    void addOwnUses(int node, const std::vector<int>& chain, std::vector<int>& uses, int depth = 0) const {
        for (const int use : m_flow.nodes[node].usedAt)
            if (m_flow.statements[use] == chain)
                uses.push_back(use);
        for (const int next : m_flow.nodes[node].passedTo)
            if (m_flow.nodes[next].op == Op::Copy && m_flow.nodes[next].bits > 16 && depth < 4)
                addOwnUses(next, chain, uses, depth + 1);
    }

    /// A statement uses its own result only if it reads its target, and the loop around it was unrolled.
    [[nodiscard]] bool canBeResult(const Statements::Statement& statement, const Statements::Assignment& assignment,
                                   std::span<const int> ownUses) const {
        if (ownUses.empty())
            return true;
        const Syntax& syntax = m_statements.syntax();
        if (std::ranges::count(statement.assignments, assignment.target, &Statements::Assignment::target) <
            std::ssize(statement.assignments))
            return syntax[assignment.value].kind != Syntax::Kind::Call && statement.reads.contains(assignment.target);
        const bool hasCall = std::ranges::any_of(syntax.within(assignment.value),
                                                 [&](NodeId part) { return syntax[part].kind == Syntax::Kind::Call; });
        const auto isResult = [&](int use) {
            return std::ranges::any_of(m_flow.values.written[use], [&](int next) { return !m_reach[next].empty(); });
        };
        return statement.reads.contains(assignment.target) && (!hasCall || std::ranges::all_of(ownUses, isResult));
    }

    /// The reach of the one target that the assignments which pass a test have, judging ties by the node's users.
    template <typename Test>
    [[nodiscard]] std::optional<Reach> soleTarget(int node, std::span<const Statements::Statement> statements,
                                                  bool mustBeWanted, Test test) const {
        std::map<Local, Reach> targets;
        for (const Statements::Statement& statement : statements)
            for (const Statements::Assignment& assignment : statement.assignments)
                if (test(statement, assignment))
                    targets[assignment.target] = m_statements.reachOf(assignment.target, chainOf(node));
        if (mustBeWanted || targets.size() > 1)
            std::erase_if(targets, [&](const auto& entry) { return !isWanted(node, entry.second); });
        // Two that are passed to one helper both reach its parameter, but the call reads only one of them.
        const auto isUnread = [&](const auto& entry) { return !m_wanted[node].contains(entry.first); };
        if (!std::ranges::all_of(targets, isUnread))
            std::erase_if(targets, isUnread);
        if (targets.size() > 1)
            return Reach();
        return targets.empty() ? std::nullopt : std::optional(targets.begin()->second);
    }

    /// The compiler joins the loads of neighbouring statements, under the first one's line.
    [[nodiscard]] std::optional<Reach> laneOfLoad(int index) const {
        const std::vector<int>& lanes = m_flow.values.written[m_flow.nodes[index].instruction];
        std::vector<Statements::Assignment> loads;
        for (const auto& statement :
             std::span(m_statements.all()).subspan(chainOf(index).front()) | std::views::take(lanes.size()))
            std::ranges::copy_if(statement.assignments, std::back_inserter(loads), [&](const auto& one) {
                return m_matcher.computes(index, one.value) && m_matcher.elementOf(one.value);
            });
        std::erase_if(loads, [&, first = loads.empty() ? 0 : loads.front().value](const auto& one) {
            return m_matcher.elementOf(one.value)->array != m_matcher.elementOf(first)->array;
        });
        std::ranges::stable_sort(loads, {}, [&](const auto& one) { return m_matcher.elementOf(one.value)->offset; });
        if (loads.size() == lanes.size())
            loads = {loads[std::ranges::find(lanes, index) - lanes.begin()]};
        std::erase_if(
            loads, [&](const auto& one) { return !isWanted(index, m_statements.reachOf(one.target, chainOf(index))); });
        if (loads.size() == 1)
            return m_statements.reachOf(loads.front().target, chainOf(index));
        return loads.empty() ? std::nullopt : std::optional(Reach());
    }

    /// In `float a = in[i], b = in[i + n]` the loads look alike. If each has one instruction, they are taken in order.
    [[nodiscard]] Reach byOrderOfLoads(int index, const Statements::Statement& statement) const {
        std::vector<Statements::Assignment> alike;
        std::ranges::copy_if(statement.assignments, std::back_inserter(alike), [&](const auto& one) {
            return m_statements.syntax()[one.value].kind != Syntax::Kind::Call && m_matcher.computes(index, one.value);
        });
        std::set<int> loads;
        for (int other = 0; other < m_count && !alike.empty(); ++other)
            if (m_flow.nodes[other].op == Op::Load && chainOf(other) == chainOf(index) &&
                m_matcher.computes(other, alike.front().value))
                loads.insert(m_flow.nodes[other].instruction);
        const auto own = loads.find(m_flow.nodes[index].instruction);
        if (own == loads.end() || loads.size() != alike.size())
            return {};
        return m_statements.reachOf(alike[std::distance(loads.begin(), own)].target, chainOf(index));
    }

    Reach birthOf(int index) {
        const Flow::Node& node = m_flow.nodes[index];
        if (node.op == Op::Parameter)
            return node.parameter ? m_statements.reachOf(*node.parameter, {}) : Reach();
        if (node.op == Op::Constant || node.op == Op::Word || chainOf(index).empty())
            return {};
        const Syntax& syntax = m_statements.syntax();
        const std::span own(&m_statements.all()[chainOf(index).front()], 1);
        std::vector<int> ownUses;
        addOwnUses(index, chainOf(index), ownUses);
        auto reach = soleTarget(index, own, !node.isFloat, [&](const auto& statement, const auto& assignment) {
            return canBeResult(statement, assignment, ownUses) && m_matcher.computes(index, assignment.value);
        });
        if (reach && reach->empty() && node.op == Op::Load)
            reach = byOrderOfLoads(index, own[0]);
        if (!reach && node.op == Op::Select) {
            m_passesOn[index] = own[0].hasIf;
            return {};
        }
        if (node.op == Op::Load && m_flow.values.written[node.instruction].size() > 1 &&
            (!reach || !isWanted(index, *reach) || std::ranges::all_of(*reach, [&](const auto& entry) {
                return m_statements.canHold(entry.first) && m_statements.isScalar(entry.first);
            })))
            return laneOfLoad(index).value_or(reach && isWanted(index, *reach) ? *reach : Reach());
        if (reach || !ownUses.empty() || (node.op != Op::Load && m_matcher.partOfUsers(index)))
            return reach.value_or(Reach());
        // Its statement does not compute it, so its line may be a neighbour's.
        if (node.isFloat && node.op != Op::Load && node.op != Op::Other)
            reach = soleTarget(index, m_statements.all(), true, [&](const auto& statement, const auto& assignment) {
                return statement.function == own[0].function && syntax[assignment.value].kind == Syntax::Kind::Binary &&
                       m_matcher.computes(index, assignment.value);
            });
        if (!reach)
            reach = soleTarget(index, own, true, [&](const auto&, const auto& assignment) {
                return m_matcher.endsLike(index, assignment.value);
            });
        return reach.value_or(Reach());
    }

    /// Where paths meet, a variable has to arrive on each of them, and to be one that changes.
    void narrowForJoin(int index, Reach& candidates) {
        for (const int source : sourcesOf(index)) {
            prefer(candidates, [&](Local local) { return m_reach[source].contains(local); });
            // In `old = now; now = next`, the value that `now` had at the top of the loop is `old`'s next time.
            const int origin = m_flow.originOf(source);
            if (origin != index && m_flow.nodes[origin].op == Op::Join && m_flow.nodes[index].op == Op::Join &&
                m_flow.nodes[origin].instruction == m_flow.nodes[index].instruction)
                if (const auto taken = nameOf(origin); taken && m_statements.isScalar(*taken)) {
                    const Reach onward = m_statements.reachOf(*taken, {});
                    prefer(candidates, [&](Local local) { return local != *taken && onward.contains(local); });
                }
        }
        prefer(candidates, [&](Local local) { return m_statements.varies(local); });
        // A pointer that the compiler steps through a loop starts from a variable, but is not that variable.
        std::erase_if(candidates, [&, sources = sourcesOf(index)](const auto& entry) {
            return !m_statements.varies(entry.first) && m_flow.nodes[index].op == Op::Join &&
                   std::ranges::any_of(sources, [&](int source) {
                       return !m_reach[source].contains(entry.first) && !m_flow.nodes[m_flow.originOf(source)].constant;
                   });
        });
    }

    std::optional<Local> nameOf(int index) {
        if (m_isNamed[index])
            return m_names[index];
        m_isNamed[index] = true;
        const Flow::Node& node = m_flow.nodes[index];
        Reach candidates = m_reach[index];
        std::erase_if(candidates, [&](const auto& entry) { return !m_statements.canHold(entry.first); });
        if (node.op != Op::Copy && m_passesOn[index] && !isWanted(index, candidates))
            return {};
        prefer(candidates, [&](Local local) { return m_wanted[index].contains(local); });
        if (node.passedTo.empty() && !node.usedAt.empty())
            prefer(candidates, [last = readAt(node.usedAt.back())](Local local) { return last.contains(local); });
        if (node.op == Op::Copy) {
            if (const int origin = m_flow.originOf(index);
                m_flow.nodes[origin].op == Op::Join && !nameOf(origin) && !node.isFloat)
                return {};
            for (const int source : candidates.size() > 1 ? sourcesOf(index) : std::vector<int>())
                prefer(candidates, [name = nameOf(source)](Local local) { return local == name; });
        } else if (m_passesOn[index]) {
            narrowForJoin(index, candidates);
        }
        if (!candidates.empty())
            m_names[index] = std::ranges::min_element(candidates, {}, &Reach::value_type::second)->first;
        return m_names[index];
    }

    /// A value that only goes on into one variable, as a sum's first zero does, is that variable's.
    [[nodiscard]] std::optional<Local> nameOfTakers(int index) const {
        std::set<std::optional<Local>> names;
        for (const int taker : m_flow.nodes[index].passedTo)
            names.insert(m_names[taker]);
        return names.size() == 1 ? *names.begin() : std::nullopt;
    }

    const Flow& m_flow;

    const Statements& m_statements;
    std::vector<Reach> m_known;
    Matcher m_matcher;
    int m_count;
    std::vector<int> m_inOrder;
    std::vector<Locals> m_wanted;
    std::vector<Reach> m_reach;
    std::vector<std::optional<Local>> m_names;
    std::vector<bool> m_isNamed;
    std::vector<bool> m_passesOn;
};

} // namespace

Naming nameNodes(const Flow& flow, const Statements& statements) {
    return Namer(flow, statements).name();
}

} // namespace leeway::registers
