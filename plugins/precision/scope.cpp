#include "plugins/precision/scope.h"

#include "core/source/arithmetic.h"
#include "core/source/stray_doubles.h"
#include "core/technique/aliases.h"
#include "core/technique/clones.h"

#include <algorithm>

namespace leeway {

namespace {

using Kind = Syntax::Kind;

/// The bodies of a function, or a loop in each instance.
std::vector<NodeId> rootsOf(const Site& site, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::vector<NodeId> bodies = bodiesOf(syntax, functionOf(site, source));
    if (site.kind != SiteKind::Loop)
        return bodies;
    std::vector<NodeId> loops;
    for (const NodeId body : bodies)
        std::ranges::copy_if(syntax.within(body), std::back_inserter(loops),
                             [&](NodeId id) { return syntax[id].loop == site.node; });
    return loops;
}

bool isRegion(const Site& site) {
    return site.kind == SiteKind::Kernel || site.kind == SiteKind::Helper || site.kind == SiteKind::Loop;
}

/// The functions that the code under some nodes calls, directly or not.
std::set<FunctionId> calledFrom(std::span<const NodeId> roots, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::set<FunctionId> called;
    for (const NodeId root : roots)
        for (const NodeId id : syntax.within(root))
            if (const auto callee = syntax[id].callee)
                for (const FunctionId reached : functionsReachedFrom(syntax.instances[*callee].function, source))
                    called.insert(reached);
    return called;
}

/// The functions that the workload runs other than by way of the chosen sites.
std::set<FunctionId> reachedAround(std::span<const Site* const> chosen, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::vector<NodeId> regions;
    for (const Site* site : chosen)
        if (isRegion(*site))
            std::ranges::copy(rootsOf(*site, source), std::back_inserter(regions));
    std::set<InstanceId> seen(syntax.kernels.begin(), syntax.kernels.end());
    std::vector<InstanceId> waiting(seen.begin(), seen.end());
    std::set<FunctionId> reached;
    while (!waiting.empty()) {
        const Syntax::Instance& instance = syntax.instances[waiting.back()];
        waiting.pop_back();
        reached.insert(instance.function);
        for (const NodeId id : syntax.within(instance.body))
            if (const auto callee = syntax[id].callee;
                callee && std::ranges::none_of(regions, [&](NodeId region) { return syntax.holds(region, id); }) &&
                seen.insert(*callee).second)
                waiting.push_back(*callee);
    }
    return reached;
}

/// With `math=narrow`, a constant and a parameter that is only read are rounded where they are used.
bool standsInRegion(VariableId id, Math math, const SourceModel& source) {
    const Variable& variable = source.variables[id];
    if (variable.alias || variable.parent || obstacleToRetyping(id, source))
        return false;
    if (variable.storage == Variable::Storage::Parameter)
        return math == Math::Narrow && std::ranges::any_of(variable.uses, &Variable::Use::writes);
    return math == Math::Wide || std::ranges::none_of(source.syntax->names, [&](const Syntax::Name& name) {
               return name.variable == id && !name.uses.empty() && (*source.syntax)[name.uses.front()].number;
           });
}

PrecisionScope scopeOfRegion(const Site& site, std::span<const Site* const> chosen, Math math,
                             const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    const FunctionId own = functionOf(site, source);
    std::vector<NodeId> roots = rootsOf(site, source);
    std::set<FunctionId> helpers = calledFrom(roots, source);
    if (site.kind != SiteKind::Loop)
        for (const FunctionId reached : functionsReachedFrom(own, source))
            helpers.insert(reached);
    helpers.erase(own);

    PrecisionScope scope;
    std::set<FunctionId> whole;
    if (site.kind != SiteKind::Loop)
        whole.insert(own);
    const std::set<FunctionId> shared = reachedAround(chosen, source);
    for (const FunctionId helper : helpers) {
        if (shared.contains(helper) || obstacleToChanging(helper, source)) {
            scope.leftOut.push_back(helper);
            continue;
        }
        whole.insert(helper);
        std::ranges::copy(bodiesOf(syntax, helper), std::back_inserter(roots));
    }
    std::set<VariableId> declared;
    for (const NodeId root : roots) {
        for (const NodeId id : syntax.within(root)) {
            scope.nodes.insert(id);
            if (syntax[id].kind == Kind::Declare && syntax.names[*syntax[id].name].variable)
                declared.insert(*syntax.names[*syntax[id].name].variable);
        }
    }
    for (VariableId id = 0; id < source.variables.size(); ++id)
        if ((whole.contains(source.variables[id].function) || declared.contains(id)) &&
            standsInRegion(id, math, source))
            scope.variables.push_back(id);
    return scope;
}

/// From a name to the number that is taken from it, or nothing if that lies in another member than the one given.
std::optional<NodeId> placeOf(NodeId id, std::string_view member, const Syntax& syntax) {
    while (!isReal(syntax[id].type) && syntax[id].kind != Kind::Declare) {
        const NodeId user = userOf(syntax, id);
        const Syntax::Node& node = syntax[user];
        const bool takesPart = node.kind == Kind::Member || node.kind == Kind::Subscript || node.kind == Kind::Unary ||
                               (node.kind == Kind::Binary && node.type.isPointer());
        if (!takesPart)
            break;
        if (node.kind == Kind::Member && !member.empty() && node.text != std::exchange(member, {}))
            return std::nullopt;
        id = user;
    }
    return member.empty() ? std::optional(id) : std::nullopt;
}

PrecisionScope scopeOfVariable(VariableId id, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    const Variable& variable = source.variables[id];
    const std::string member = variable.parent ? variable.name.substr(variable.name.rfind('.') + 1) : "";
    Aliases aliases = *aliasesOf(id, source);
    aliases.values.insert(aliases.values.end(), aliases.local.begin(), aliases.local.end());

    PrecisionScope scope{{id}};
    for (const Syntax::Name& name : syntax.names) {
        if (!name.variable || std::ranges::count(aliases.values, *name.variable) == 0)
            continue;
        std::vector<NodeId> mentions = name.uses;
        if (name.declaration)
            mentions.push_back(*name.declaration);
        for (const NodeId mention : mentions)
            if (const auto place = placeOf(mention, member, syntax))
                for (const NodeId calculation : calculationsAround(syntax, *place))
                    scope.nodes.insert(calculation);
    }
    return scope;
}

/// An instance of a template in which an expression is not stray shares its text, and so its edits.
PrecisionScope scopeOfLiteral(const Site& site, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    PrecisionScope scope;
    for (const StrayDouble& stray : findStrayDoubles(site.node, source)) {
        if (stray.where != site.where)
            continue;
        for (const NodeId calculation : stray.calculations) {
            scope.nodes.insert(calculation);
            for (const NodeId body : bodiesOf(syntax, site.node))
                for (const NodeId id : syntax.within(body))
                    if (syntax[id].span && syntax[id].span == syntax[calculation].span)
                        scope.nodes.insert(id);
        }
    }
    return scope;
}

} // namespace

PrecisionScope scopeOf(const Site& site, std::span<const Site* const> chosen, Math math, const SourceModel& source) {
    if (isRegion(site))
        return scopeOfRegion(site, chosen, math, source);
    if (site.kind == SiteKind::Literal)
        return scopeOfLiteral(site, source);
    if (site.kind != SiteKind::Call)
        return scopeOfVariable(site.node, source);
    const std::vector<NodeId> calls = operationsAt(*source.syntax, functionOf(site, source), site.where);
    return {.nodes = {calls.begin(), calls.end()}};
}

std::optional<ScalarType> widestIn(const PrecisionScope& scope, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::set<ScalarType> types;
    for (const VariableId id : scope.variables)
        types.insert(source.variables[id].type);
    for (const NodeId id : scope.nodes)
        if (calculationOf(syntax, id) != Calculation::None && !syntax.instances[syntax[id].instance].isOutside)
            types.insert(typeOfCalculation(syntax, id));
    if (types.empty())
        return std::nullopt;
    return types.contains(ScalarType::F64) ? ScalarType::F64 : ScalarType::F32;
}

} // namespace leeway
