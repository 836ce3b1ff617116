#include "core/explore/registers/ptx_holders.h"

#include "core/explore/registers/matching.h"

#include <algorithm>

namespace leeway::registers {

using Op = Flow::Op;

PtxHolders::PtxHolders(const Flow& flow, const ptx::Function& function, const std::string& kernel,
                       const Statements& statements, std::vector<Holder>& holders)
    : m_flow(flow), m_function(function), m_kernel(kernel), m_statements(statements), m_holders(holders),
      m_naming(nameNodes(flow, statements)) {
    const std::vector<std::optional<Local>>& names = m_naming.names;
    std::map<Local, int> holderOf;
    for (int value = 0; value < std::ssize(flow.values.values); ++value) {
        const Flow::Node& node = flow.nodes[value];
        Claim& claim = m_claims.emplace_back(Claim{.isFloat = node.isFloat, .ptxValue = value});
        for (const int part : node.op == Op::Word ? std::span(node.halves) : std::span<const int>(&value, 1)) {
            if (!names[part])
                continue;
            if (!holderOf.contains(*names[part]))
                holderOf[*names[part]] = add(statements.holderOf(*names[part]));
            if (std::ranges::count(claim.holders, holderOf[*names[part]]) == 0)
                claim.holders.push_back(holderOf[*names[part]]);
        }
        std::ranges::sort(claim.holders);
        if (claim.holders.empty() && node.bits > 0)
            claim.holders = {unnamed(value)};
    }
}

int PtxHolders::add(Holder holder) {
    const auto [entry, isNew] = m_known.try_emplace({holder.kind, holder.name, holder.where}, m_holders.size());
    if (isNew)
        m_holders.push_back(std::move(holder));
    return entry->second;
}

std::optional<int> PtxHolders::parameter(std::size_t position) {
    const std::optional<Local> local = m_statements.parameterOf(m_kernel, position);
    return local && m_statements.canHold(*local) ? std::optional(add(m_statements.holderOf(*local))) : std::nullopt;
}

std::optional<NodeId> PtxHolders::expressionOf(int instruction) const {
    const std::vector<int>& results = m_flow.values.written[instruction];
    if (results.empty() || !m_flow.nodes[results.front()].isFloat)
        return {};
    const Matcher matcher(m_statements, m_flow, m_naming.reach);
    const std::vector<int>& chain = m_flow.statements[instruction];
    const auto own =
        chain.empty() ? std::nullopt : matcher.partOf(results.front(), m_statements.all()[chain.front()].nodes);
    return own ? own : matcher.partOfUsers(results.front());
}

int PtxHolders::partOf(std::optional<int> instruction, Holder::Kind kind) {
    Holder holder{.kind = kind};
    if (const auto part = instruction && kind == Holder::Kind::Temporary ? expressionOf(*instruction) : std::nullopt) {
        const Location& where = m_statements.syntax()[*part].where;
        return add({.kind = kind, .name = m_statements.textOf(*part, *part), .where = {where.file, where.line}});
    }
    if (instruction && !m_flow.places[*instruction].empty())
        holder.where = {m_flow.places[*instruction].front().file, m_flow.places[*instruction].front().line};
    if (instruction && !m_flow.statements[*instruction].empty()) {
        const std::vector<NodeId>& whole = m_statements.all()[m_flow.statements[*instruction].front()].nodes;
        holder.name = m_statements.textOf(whole.front(), whole.back());
    }
    return add(std::move(holder));
}

/// The instruction that says most about a value: the last that computes it, or for a constant the first that uses it.
int PtxHolders::computedBy(int index) const {
    std::set<int> seen{index};
    std::optional<int> last;
    for (std::vector pending{index}; !pending.empty();) {
        const Flow::Node& node = m_flow.nodes[pending.back()];
        pending.pop_back();
        if (node.op == Op::Word)
            pending.insert(pending.end(), node.halves.begin(), node.halves.end());
        else if (!node.passesOn() && node.op != Op::Constant &&
                 (!m_flow.statements[node.instruction].empty() || expressionOf(node.instruction)))
            last = std::max(last.value_or(0), node.instruction);
        for (const Flow::Input& input : node.passesOn() ? std::span(node.inputs) : std::span<const Flow::Input>())
            if (input.node != ptx::Values::undefined && seen.insert(input.node).second)
                pending.push_back(input.node);
    }
    for (int left = 8; left > 0 && m_flow.nodes[index].usedAt.empty() && !m_flow.nodes[index].passedTo.empty(); --left)
        index = m_flow.nodes[index].passedTo.front();
    const Flow::Node& node = m_flow.nodes[index];
    return last.value_or(node.usedAt.empty() ? node.instruction : node.usedAt.front());
}

bool PtxHolders::leadsToAddress(int index, int stepsLeft) const {
    if (index >= std::ssize(m_flow.values.values))
        return false;
    const Flow::Node& node = m_flow.nodes[index];
    const auto leads = [&](int next) { return stepsLeft > 0 && leadsToAddress(next, stepsLeft - 1); };
    return std::ranges::any_of(node.passedTo, leads) || std::ranges::any_of(node.usedAt, [&](int use) {
               return m_function.instructions[use].addressesBy(m_flow.values.values[index].reg);
           });
}

int PtxHolders::unnamed(int index) {
    const Flow::Node& node = m_flow.nodes[index];
    const bool isAddress = node.bits == 64 || (node.op != Op::Word && node.bits == 32 && leadsToAddress(index, 2));
    return partOf(computedBy(index), node.isFloat ? Holder::Kind::Temporary
                                     : isAddress  ? Holder::Kind::Address
                                                  : Holder::Kind::Index);
}

} // namespace leeway::registers
