#include "plugins/precision/precision.h"

#include "core/technique/clones.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

/// A kernel stands for every variable that can be retyped in it, and in the helpers that no kernel outside `chosen`
/// uses.
std::vector<VariableId> variablesOf(const Site& site, std::span<const Site* const> chosen, const SourceModel& source) {
    if (site.kind != SiteKind::Kernel)
        return {site.node};
    std::vector<FunctionId> functions = functionsReachedFrom(site.node, source);
    std::erase_if(functions, [&](FunctionId id) { return obstacleToChanging(id, source).has_value(); });
    for (FunctionId other = 0; other < source.functions.size(); ++other) {
        const auto isIt = [&](const Site* one) { return one->kind == SiteKind::Kernel && one->node == other; };
        if (source.functions[other].kernel && std::ranges::none_of(chosen, isIt))
            for (const FunctionId shared : functionsReachedFrom(other, source))
                std::erase(functions, shared);
    }
    std::vector<VariableId> variables;
    for (VariableId id = 0; id < source.variables.size(); ++id)
        if (!source.variables[id].obstacle && std::ranges::count(functions, source.variables[id].function) > 0)
            variables.push_back(id);
    return variables;
}

class Precision : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {
            "precision",
            "Stores a variable in a narrower format: each write is rounded to nearest even.",
            {{.key = "to",
              .help = "the format: f16 has more digits, bf16 more range, and f32 narrows a double",
              .words = {"f16", "bf16", "f32"},
              .byDefault = "f16"},
             {.key = "math", .help = "wide computes in the declared type", .words = {"wide"}, .byDefault = "wide"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind == SiteKind::Kernel) {
            if (variablesOf(site, std::array{&site}, facts.source).empty())
                return declined(site, {site.where, "it has no floating-point variable that can be changed"});
            return Offer{};
        }
        if (site.kind != SiteKind::Variable && site.kind != SiteKind::Array)
            return std::nullopt;
        const Variable& variable = facts.source.variables[site.node];
        if (variable.obstacle)
            return declined(site, *variable.obstacle);
        return variable.type == ScalarType::F64 ? Offer{.suggested = {{"to", "f32"}}} : Offer{};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const std::string& to = choice.word("to");
        std::set<VariableId> variables;
        for (const Site* site : choice.sites) {
            std::vector<VariableId> wider = variablesOf(*site, choice.sites, facts.source);
            std::erase_if(wider, [&](VariableId id) { return nameOf(facts.source.variables[id].type) == to; });
            if (wider.empty())
                return badInput(site->where, fmt::format("precision: '{}' is {} already", site->id, to),
                                "choose to=f16 or to=bf16");
            variables.insert(wider.begin(), wider.end());
        }
        Form form{.headers = {precisionHeader()}};
        for (const VariableId id : variables)
            form.rewrites.emplace_back(roundedTo(to, id, facts.source));
        return std::vector{form};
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

Retype roundedTo(std::string_view format, VariableId variable, const SourceModel& source) {
    return {variable, fmt::format("leeway::as_{}<{}>", format, source.variables[variable].spelledType), "leeway::wide"};
}

} // namespace leeway
