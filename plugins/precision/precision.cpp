#include "plugins/precision/precision.h"

#include "core/source/sites.h"
#include "core/technique/aliases.h"
#include "core/technique/clones.h"
#include "plugins/precision/contexts.h"
#include "plugins/precision/narrowing.h"
#include "plugins/precision/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace leeway {

namespace {

constexpr DeviceHeader compoundHeader{
    "leeway_compound.cuh",
#include "leeway_compound.cuh.inc"
};

constexpr DeviceHeader narrowHeader{
    "leeway_narrow.cuh",
#include "leeway_narrow.cuh.inc"
};

ScalarType formatOf(const ResolvedChoice& choice) {
    const std::string& to = choice.word("to");
    return to == "f32" ? ScalarType::F32 : to == "f16" ? ScalarType::F16 : ScalarType::BF16;
}

/// A stray double has nothing to store, so making it a float can only mean computing in float.
Math mathOf(const Site& site, const ResolvedChoice& choice) {
    const bool isFix = site.kind == SiteKind::Literal && formatOf(choice) == ScalarType::F32;
    return isFix || choice.word("math") == "narrow" ? Math::Narrow : Math::Wide;
}

NarrowingRequest requestFor(std::span<const PrecisionScope> scopes, ScalarType format, const SourceModel& source) {
    NarrowingRequest request{format};
    for (const PrecisionScope& scope : scopes) {
        request.nodes.insert(scope.nodes.begin(), scope.nodes.end());
        for (const VariableId id : scope.variables) {
            for (const VariableId part : retypedPartsOf(id, *aliasesOf(id, source), source))
                request.retyped.insert(part);
            if (format == ScalarType::F32 && canBePlainFloat(id, source))
                request.plainFloats.insert(id);
        }
    }
    return request;
}

/// One for each reason, with its lines.
std::vector<std::string> remarksOn(const std::vector<Obstacle>& leftWide, const SourceModel& source) {
    std::map<std::string, std::vector<Location>> places;
    for (const Obstacle& obstacle : leftWide)
        places[obstacle.reason].push_back(obstacle.where);
    std::vector<std::string> remarks;
    remarks.reserve(places.size());
    for (const auto& [reason, wheres] : places)
        remarks.push_back(
            fmt::format("Arithmetic on {} stays in its declared type: {}.", linesText(wheres, source), reason));
    return remarks;
}

Form narrowForm(std::span<const PrecisionScope> scopes, ScalarType format, const SourceModel& source) {
    const NarrowingRequest request = requestFor(scopes, format, source);
    const Narrowing narrowing = narrowCalculations(request, source);
    Form form{.rewrites = narrowing.rewrites, .remarks = remarksOn(narrowing.leftWide, source)};
    const auto isConverted = [&](Span read) {
        return std::ranges::none_of(narrowing.rewrites, [&](const Rewrite& rewrite) {
            return std::holds_alternative<ReplaceName>(rewrite) && std::get<ReplaceName>(rewrite).name == read;
        });
    };
    for (const PrecisionScope& scope : scopes) {
        for (const VariableId id : scope.variables) {
            if (!request.plainFloats.contains(id)) {
                if (source.variables[id].type != format)
                    addRounding(nameOf(format), id, source, form);
                continue;
            }
            form.rewrites.emplace_back(Retype{id, "float", precisionConversions});
            if (std::ranges::any_of(source.variables[id].typeSensitiveReads, isConverted))
                form.headers.push_back(precisionHeader());
        }
    }
    if (narrowing.needsHeader)
        form.headers.insert(form.headers.end(), {precisionHeader(), narrowHeader});
    return form;
}

Form wideForm(const PrecisionScope& scope, ScalarType format, const SourceModel& source) {
    Form form;
    for (const VariableId id : scope.variables)
        addRounding(nameOf(format), id, source, form);
    return form;
}

Failure nothingToDo(const Site& site, const ResolvedChoice& choice, const SourceModel& source) {
    const std::string& to = choice.word("to");
    const auto widest = widestIn(scopeOf(site, choice.sites, Math::Narrow, source), source);
    if (widest == formatOf(choice) || (site.isVariable() && mathOf(site, choice) == Math::Wide))
        return badInput(site.where, fmt::format("precision: '{}' is {} already", site.id, to),
                        "choose to=f16 or to=bf16");
    if (mathOf(site, choice) == Math::Narrow)
        return badInput(site.where, fmt::format("precision: nothing in '{}' can be computed in {}", site.id, to),
                        "'leeway inspect' lists the sites in it, and the reasons");
    return badInput(site.where, fmt::format("precision: '{}' has no variable to store as {}", site.id, to),
                    site.kind == SiteKind::Literal ? "add to=f32 to make it a float"
                                                   : "add math=narrow to compute in that type");
}

Offer offerForCode(const Site& site, const PrecisionScope& scope, ScalarType widest, const SourceModel& source) {
    const ScalarType format = widest == ScalarType::F64 ? ScalarType::F32 : ScalarType::F16;
    if (scope.variables.empty())
        if (const Narrowing narrowing = narrowCalculations({format, scope.nodes}, source); narrowing.rewrites.empty())
            return declined(site, narrowing.leftWide.empty() ? Obstacle{site.where, "it only moves values"}
                                                             : narrowing.leftWide.front());
    if (widest == ScalarType::F64)
        return {.suggested = {{"to", "f32"}, {"math", "narrow"}}};
    if (scopeOf(site, std::array{&site}, Math::Wide, source).variables.empty())
        return {.suggested = {{"math", "narrow"}}};
    return {};
}

class Precision : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {"precision",
                "Stores variables in a narrower format, and can compute in it too.",
                {{.key = "to",
                  .help = "the format: f16 has more digits, bf16 more range, and f32 narrows a double",
                  .words = {"f16", "bf16", "f32"},
                  .byDefault = "f16"},
                 {.key = "math",
                  .help = "wide rounds each write and computes in the declared type; narrow computes in the format",
                  .words = {"wide", "narrow"},
                  .byDefault = "wide"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind == SiteKind::Buffer || site.kind == SiteKind::Barrier)
            return std::nullopt;
        if (site.isVariable()) {
            if (const auto obstacle = obstacleToRetyping(site.node, facts.source))
                return declined(site, *obstacle);
            return facts.source.variables[site.node].type == ScalarType::F64 ? Offer{.suggested = {{"to", "f32"}}}
                                                                             : Offer{};
        }
        const PrecisionScope scope = scopeOf(site, std::array{&site}, Math::Narrow, facts.source);
        if (const auto widest = widestIn(scope, facts.source))
            return offerForCode(site, scope, *widest, facts.source);
        if (site.kind == SiteKind::Loop)
            return std::nullopt;
        return declined(site, {site.where, "it has no floating-point variable or arithmetic that can be changed"});
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const ScalarType format = formatOf(choice);
        std::vector<PrecisionScope> narrowed;
        std::vector<Form> parts;
        for (const Site* site : choice.sites) {
            const Math math = mathOf(*site, choice);
            const PrecisionScope scope = scopeOf(*site, choice.sites, math, facts.source);
            Form part = math == Math::Wide ? wideForm(scope, format, facts.source)
                                           : narrowForm({&scope, 1}, format, facts.source);
            if (part.rewrites.empty())
                return nothingToDo(*site, choice, facts.source);
            if (math == Math::Wide)
                parts.push_back(std::move(part));
            else
                narrowed.push_back(scope);
        }
        // The sites may share an expression, so they are narrowed together.
        Form form = narrowForm(narrowed, format, facts.source);
        for (const Form& part : parts) {
            form.rewrites.insert(form.rewrites.end(), part.rewrites.begin(), part.rewrites.end());
            form.headers.insert(form.headers.end(), part.headers.begin(), part.headers.end());
        }
        return std::vector{form};
    }

    [[nodiscard]] std::vector<std::string> review(const Facts& facts, const ResolvedChoice& choice,
                                                  const ResourcesByKernel&) const override {
        std::vector<std::string> remarks = remarksOnPartners(choice, facts.source);
        std::set<FunctionId> leftOut;
        for (const Site* site : choice.sites) {
            const PrecisionScope scope = scopeOf(*site, choice.sites, mathOf(*site, choice), facts.source);
            for (const VariableId id : scope.variables)
                if (const Variable& array = facts.source.variables[id];
                    array.storage == Variable::Storage::DynamicShared)
                    remarks.push_back(fmt::format(
                        "'{}' now needs less dynamic shared memory, but the launch asks for as much as before.",
                        array.name));
            if (mathOf(*site, choice) == Math::Narrow)
                leftOut.insert(scope.leftOut.begin(), scope.leftOut.end());
        }
        for (const FunctionId helper : leftOut)
            if (const auto remark = remarkOnLeavingOut(helper, choice, facts.source))
                remarks.push_back(*remark);
        return remarks;
    }

private:
    static std::optional<std::string> remarkOnLeavingOut(FunctionId helper, const ResolvedChoice& choice,
                                                         const SourceModel& source) {
        const auto isIt = [&](const Site* site) { return site->kind == SiteKind::Helper && site->node == helper; };
        const Site site{.kind = SiteKind::Helper, .node = helper};
        const auto widest = widestIn(scopeOf(site, std::array{&site}, Math::Narrow, source), source);
        if (std::ranges::any_of(choice.sites, isIt) || !widest || widest == formatOf(choice))
            return std::nullopt;
        const auto obstacle = obstacleToChanging(helper, source);
        return fmt::format("'{}' still computes in its declared types: {}.", source.functions[helper].name,
                           obstacle ? obstacle->reason
                                    : "other code calls it too. Name it as a site to change it for all");
    }
};

} // namespace

std::shared_ptr<const Technique> makePrecision() {
    return std::make_shared<Precision>();
}

DeviceHeader precisionHeader() {
    return {
        "leeway_precision.cuh",
#include "leeway_precision.cuh.inc"
    };
}

void addRounding(std::string_view format, VariableId id, const SourceModel& source, Form& form) {
    const Aliases aliases = *aliasesOf(id, source);
    for (const VariableId part : retypedPartsOf(id, aliases, source))
        if (const Variable& variable = source.variables[part]; nameOf(variable.type) != format)
            form.rewrites.emplace_back(Retype{part, fmt::format("leeway::as_{}<{}>", format, variable.spelledType),
                                              precisionConversions, std::string(format)});

    const auto isPlain = [&](VariableId one) {
        const Variable& variable = source.variables[one];
        return !variable.parent && variable.element == Variable::Element::Number && variable.loans.empty();
    };
    form.headers.push_back(precisionHeader());
    if (!std::ranges::all_of(aliases.values, isPlain))
        form.headers.push_back(compoundHeader);
}

std::vector<std::string> remarksOnPartners(const ResolvedChoice& choice, const SourceModel& source) {
    std::vector<std::string> remarks;
    for (const Site* site : choice.sites) {
        if (!site->isVariable() || source.variables[site->node].parent)
            continue;
        const Aliases aliases = *aliasesOf(site->node, source);
        for (const VariableId partner : aliases.values)
            if (std::ranges::none_of(choice.sites,
                                     [&](const Site* one) { return one->isVariable() && one->node == partner; }))
                remarks.push_back(
                    fmt::format("'{}' changes with '{}', since the code may reach either in the same place.",
                                source.variables[partner].name, site->id));
    }
    return remarks;
}

} // namespace leeway
