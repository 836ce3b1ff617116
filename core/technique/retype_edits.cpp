#include "core/technique/retype_edits.h"

#include "core/technique/aliases.h"
#include "core/technique/helper_edits.h"
#include "core/technique/mirrors.h"
#include "core/technique/statement_edits.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

class Retyper {
public:
    Retyper(const SourceModel& source, std::span<const Retype> retypes, NewTypes& types, std::vector<Edit>& edits)
        : m_source(source), m_retypes(retypes), m_conversions(retypes.front().conversions), m_types(types),
          m_edits(edits) {}

    std::set<FunctionId> retypeAll() {
        std::set<VariableId> mirrored;
        for (const Retype& retype : m_retypes) {
            const std::optional<VariableId> parent = m_source.variables[retype.variable].parent;
            if (!parent) {
                retypeWhole(retype, {});
                continue;
            }
            if (std::ranges::count(m_retypes, *parent, &Retype::variable) > 0)
                continue;
            convertReads(retype.variable);
            if (mirrored.insert(*parent).second) {
                const Mirror mirror = mirrorOf(m_source.variables[*parent], m_retypes, m_conversions, m_source);
                retypeWhole({*parent, mirror.name}, mirror.definition);
            }
        }
        addTypeParameters(m_source, m_parameters, m_conversions, m_edits);
        std::set<FunctionId> helpers;
        for (const VariableId id : m_parameters)
            helpers.insert(m_source.variables[id].function);
        return helpers;
    }

private:
    void wrap(Span span, Edit::Phase phase, std::string_view function) {
        m_edits.push_back({.span = span, .phase = phase, .before = fmt::format("{}(", function), .after = ")"});
    }

    void convertReads(VariableId id) {
        if (m_converted.insert(id).second)
            for (const Span read : m_source.variables[id].typeSensitiveReads)
                wrap(read, Edit::Phase::Read, m_conversions.read);
    }

    /// `definition` has the lines that define the new type, if it needs any.
    void retypeWhole(const Retype& retype, std::span<const Code> definition) {
        const Variable& variable = m_source.variables[retype.variable];
        if (variable.storage == Variable::Storage::Parameter || variable.storage == Variable::Storage::DynamicShared)
            addStandIn(variable, retype.type, definition);
        else
            changeDeclarator(retype, definition);

        convertReads(retype.variable);
        for (const Variable::Field& field : variable.fields)
            if (field.member && definition.empty())
                convertReads(*field.member);
        for (const Span loan : variable.loans)
            wrap(loan, Edit::Phase::Read, m_conversions.lend);
        for (const Span list : variable.bracedValues) {
            const std::string_view text = m_source.files[list.file].text;
            const bool followsEquals = text[text.find_last_not_of(" \t\r\n", list.begin - 1)] == '=';
            m_edits.push_back(
                {.span = list, .before = (followsEquals ? "" : " = ") + withoutTag(variable.spelledType)});
        }

        const Aliases aliases = *aliasesOf(retype.variable, m_source);
        for (const VariableId id : aliases.local)
            follow(id, retype.type);
        for (const std::vector<VariableId>& group : aliases.inHelpers)
            for (const VariableId id : group)
                follow(id, typeParameterFor(m_source.variables[group.front()], m_source));
    }

    static std::string withoutTag(const std::string& type) {
        return type.starts_with("struct ") || type.starts_with("class ") ? type.substr(type.find(' ') + 1) : type;
    }

    void changeDeclarator(const Retype& retype, std::span<const Code> definition) {
        const Variable& variable = m_source.variables[retype.variable];
        m_types.emplace(retype.variable, retype.type);
        addAround(m_source, {m_source.declarations[variable.declaration].whole}, Edit::Phase::AroundStatement,
                  definition, {}, m_edits);
        if (retype.typeHoldsExtents)
            m_edits.push_back({.span = variable.extents, .instead = ""});
        if (variable.initialiser)
            m_edits.push_back(
                {.span = *variable.initialiser, .before = retype.beforeInitialiser, .after = retype.afterInitialiser});
        else if (!retype.missingInitialiser.empty())
            m_edits.push_back({.span = variable.nameSpan, .after = " = " + retype.missingInitialiser});
    }

    /// What others have a say in keeps its type under another name, and a new variable takes its own.
    void addStandIn(const Variable& variable, const std::string& type, std::span<const Code> definition) {
        const std::string wide = freshName(m_source, variable.name + "_wide");
        const std::string qualified = (variable.isConst ? "const " : "") + type;
        m_edits.push_back({.span = variable.nameSpan, .instead = wide});
        std::vector<Code> lines(definition.begin(), definition.end());
        if (variable.storage == Variable::Storage::DynamicShared) {
            lines.emplace_back(fmt::format("auto* {} = reinterpret_cast<{}*>({});", variable.name, qualified, wide));
            addAround(m_source, {m_source.declarations[variable.declaration].whole}, Edit::Phase::AroundStatement, {},
                      lines, m_edits);
            return;
        }
        lines.emplace_back(fmt::format("{} {} = {};", qualified, variable.name, wide));
        for (const Code& line : lines)
            addAtStart(m_source, {variable.blocks.front(), true}, Edit::Phase::BodyStart, line, m_edits);
    }

    void follow(VariableId id, const std::string& type) {
        const Variable& alias = m_source.variables[id];
        convertReads(id);
        if (alias.storage == Variable::Storage::Parameter)
            m_parameters.insert(id);
        else
            m_types.emplace(id, alias.alias->deducesType ? "auto" : type);
    }

    const SourceModel& m_source;
    std::span<const Retype> m_retypes;
    Conversions m_conversions;
    NewTypes& m_types;
    std::vector<Edit>& m_edits;
    std::set<VariableId> m_parameters;
    std::set<VariableId> m_converted;
};

} // namespace

std::set<FunctionId> addRetypes(const SourceModel& source, std::span<const Retype> retypes, NewTypes& types,
                                std::vector<Edit>& edits) {
    return retypes.empty() ? std::set<FunctionId>() : Retyper(source, retypes, types, edits).retypeAll();
}

} // namespace leeway
