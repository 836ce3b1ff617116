#include "core/technique/aliases.h"

#include "core/technique/clones.h"
#include "core/technique/technique.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

using Element = Variable::Element;
using Storage = Variable::Storage;

/// A variable, and all that are tied to it directly or not.
std::vector<VariableId> groupOf(VariableId id, const SourceModel& source) {
    std::vector<VariableId> group{id};
    for (std::size_t i = 0; i < group.size(); ++i)
        for (const VariableId other : source.variables[group[i]].tiedTo)
            if (std::ranges::count(group, other) == 0)
                group.push_back(other);
    return group;
}

/// All `extern __shared__` arrays start at the same address, so the layout of one is the others' business.
bool sharesDynamicMemory(const Variable& array, const SourceModel& source) {
    for (FunctionId kernel = 0; kernel < source.functions.size(); ++kernel) {
        const std::vector<FunctionId> reached = functionsReachedFrom(kernel, source);
        if (!source.functions[kernel].kernel || std::ranges::count(reached, array.function) == 0)
            continue;
        for (const FunctionId id : reached)
            for (const Location& declared : source.functions[id].dynamicShared)
                if (declared != array.where)
                    return true;
    }
    return false;
}

class AliasFinder {
public:
    AliasFinder(VariableId root, const SourceModel& source) : m_root(source.variables[root]), m_source(source) {
        for (const VariableId id : groupOf(root, source))
            (source.variables[id].alias ? m_aliases.local : m_aliases.values).push_back(id);
    }

    tl::expected<Aliases, Obstacle> find() {
        std::ranges::for_each(m_aliases.values, [this](VariableId id) { addValue(m_source.variables[id]); });
        std::ranges::for_each(m_aliases.local, [this](VariableId id) { addLocal(m_source.variables[id]); });
        if (m_obstacle)
            return tl::unexpected(*m_obstacle);
        return std::move(m_aliases);
    }

private:
    void refuse(const Location& where, std::string reason) {
        if (!m_obstacle)
            m_obstacle = {where, std::move(reason)};
    }

    void visit(const Variable& variable) {
        if (variable.obstacle && &variable == &m_root)
            refuse(variable.obstacle->where, variable.obstacle->reason);
        else if (variable.obstacle)
            refuse(variable.obstacle->where,
                   fmt::format("'{}' would have to change with it, but {}", variable.name, variable.obstacle->reason));
        for (const VariableId parameter : variable.passedTo)
            addHelper(parameter);
    }

    void addValue(const Variable& value) {
        visit(value);
        if (&value != &m_root && (value.element != Element::Number || m_root.element != Element::Number))
            refuse(value.where, fmt::format("the code may reach '{}' in its place", value.name));
        if (!value.loans.empty() && !m_aliases.local.empty())
            refuse(m_source.variables[m_aliases.local.front()].where,
                   "it has an alias, and is also needed in its declared type");
        if (value.storage == Storage::DynamicShared && sharesDynamicMemory(value, m_source))
            refuse(value.where, "another extern __shared__ array lies in the same memory");
    }

    void addLocal(const Variable& alias) {
        if (alias.storage == Storage::Parameter)
            refuse(alias.where,
                   fmt::format("it shares a pointer with '{}', whose type would have to change too", alias.name));
        visit(alias);
        if (!alias.alias->deducesType && m_root.element != Element::Number)
            refuse(alias.where,
                   fmt::format("'{}' points at it, and is not given its first value where it is declared", alias.name));
    }

    void addHelper(VariableId id) {
        const std::vector<VariableId> group = groupOf(id, m_source);
        if (!m_aliases.inHelpers.insert(group).second)
            return;
        const Variable& parameter = m_source.variables[id];
        if (const auto obstacle = obstacleToChanging(parameter.function, m_source, Change::Signature))
            refuse(obstacle->where, obstacle->reason);
        for (const VariableId other : group) {
            const Variable& variable = m_source.variables[other];
            if (other != id && (!variable.alias || variable.storage == Storage::Parameter))
                refuse(variable.where, fmt::format("'{}' may reach '{}' in its place",
                                                   m_source.functions[parameter.function].name, variable.name));
            visit(variable);
        }
    }

    const Variable& m_root;
    const SourceModel& m_source;
    Aliases m_aliases;
    std::optional<Obstacle> m_obstacle;
};

} // namespace

tl::expected<Aliases, Obstacle> aliasesOf(VariableId id, const SourceModel& source) {
    const Variable& variable = source.variables[id];
    if (variable.element == Element::NoFloats)
        return tl::unexpected(Obstacle{variable.where, "it holds no floating-point values"});
    auto aliases = AliasFinder(variable.parent.value_or(id), source).find();
    if (aliases)
        for (const VariableId part : retypedPartsOf(id, *aliases, source))
            if (const auto& obstacle = source.variables[part].obstacle)
                return tl::unexpected(*obstacle);
    return aliases;
}

std::optional<Obstacle> obstacleToRetyping(VariableId id, const SourceModel& source) {
    const auto aliases = aliasesOf(id, source);
    return aliases ? std::nullopt : std::optional(aliases.error());
}

std::vector<VariableId> retypedPartsOf(VariableId id, const Aliases& aliases, const SourceModel& source) {
    const Variable& variable = source.variables[id];
    if (variable.parent)
        return {id};
    if (variable.element != Element::Struct)
        return aliases.values;
    std::vector<VariableId> members;
    for (const Variable::Field& field : variable.fields)
        if (field.member)
            members.push_back(*field.member);
    return members;
}

} // namespace leeway
