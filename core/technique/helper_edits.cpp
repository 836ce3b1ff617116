#include "core/technique/helper_edits.h"

#include "core/technique/statement_edits.h"

#include <fmt/format.h>

#include <map>

namespace leeway {

namespace {

/// What a function's list of template parameters gains.
struct Additions {
    std::vector<std::string> first;
    std::vector<std::string> last;
    std::map<Span, std::string> defaults;
};

void addTo(const Function::Declaration& declaration, const Additions& additions, const SourceModel& source,
           std::vector<Edit>& edits) {
    const std::string last = fmt::to_string(fmt::join(additions.last, ", "));
    if (!declaration.templateParameters) {
        edits.push_back({.span = declaration.whole,
                         .before = fmt::format("template <{}>\n{}", last, indentAt(source, declaration.whole))});
        return;
    }
    Edit edit{.span = *declaration.templateParameters,
              .phase = Edit::Phase::Braces,
              .after = last.empty() ? "" : ", " + last};
    for (const std::string& parameter : additions.first)
        edit.before += parameter + ", ";
    edits.push_back(std::move(edit));
    for (const auto& [parameter, type] : additions.defaults)
        edits.push_back({.span = parameter, .after = " = " + type});
}

} // namespace

std::string typeParameterFor(const Variable& parameter, const SourceModel& source) {
    return freshName(source, parameter.name + "_type");
}

void addTypeParameters(const SourceModel& source, const std::set<VariableId>& parameters,
                       const Conversions& conversions, std::vector<Edit>& edits) {
    std::map<FunctionId, Additions> functions;
    for (const VariableId id : parameters) {
        const Variable& parameter = source.variables[id];
        const std::string name = typeParameterFor(parameter, source);
        for (const Span type : parameter.alias->parameterTypes)
            edits.push_back({.span = type, .instead = name});
        // A type that was deduced from this parameter now defaults to what it would have been.
        Additions& additions = functions[parameter.function];
        const bool wasDeduced = parameter.alias->callsNameIt == false;
        (wasDeduced ? additions.first : additions.last).push_back("typename " + name);
        if (wasDeduced)
            additions.defaults.emplace(*parameter.alias->templateParameter,
                                       fmt::format("{}<{}>", conversions.declaredType, name));
    }
    for (const auto& [id, additions] : functions)
        for (const Function::Declaration& declaration : source.functions[id].declarations)
            addTo(declaration, additions, source, edits);
}

} // namespace leeway
