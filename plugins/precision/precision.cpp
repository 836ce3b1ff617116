#include "plugins/precision/precision.h"

#include "core/technique/aliases.h"
#include "core/technique/clones.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr DeviceHeader compoundHeader{
    "leeway_compound.cuh",
#include "leeway_compound.cuh.inc"
};

/// A kernel stands for every variable but the parameters that can be retyped in it, and in the helpers that no kernel
/// outside `chosen` uses.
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
        if (const Variable& variable = source.variables[id];
            !variable.alias && !variable.parent && variable.storage != Variable::Storage::Parameter &&
            std::ranges::count(functions, variable.function) > 0 && !obstacleToRetyping(id, source))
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
        if (const auto obstacle = obstacleToRetyping(site.node, facts.source))
            return declined(site, *obstacle);
        return variable.type == ScalarType::F64 ? Offer{.suggested = {{"to", "f32"}}} : Offer{};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const std::string& to = choice.word("to");
        Form form;
        for (const Site* site : choice.sites) {
            const std::size_t before = form.rewrites.size();
            for (const VariableId id : variablesOf(*site, choice.sites, facts.source))
                addRounding(to, id, facts.source, form);
            if (form.rewrites.size() == before)
                return badInput(site->where, fmt::format("precision: '{}' is {} already", site->id, to),
                                "choose to=f16 or to=bf16");
        }
        return std::vector{form};
    }

    [[nodiscard]] std::vector<std::string> review(const Facts& facts, const ResolvedChoice& choice,
                                                  const ResourcesByKernel&) const override {
        std::vector<std::string> remarks = remarksOnPartners(choice, facts.source);
        for (const Site* site : choice.sites)
            for (const VariableId id : variablesOf(*site, choice.sites, facts.source))
                if (const Variable& array = facts.source.variables[id];
                    array.storage == Variable::Storage::DynamicShared)
                    remarks.push_back(fmt::format(
                        "'{}' now needs less dynamic shared memory, but the launch asks for as much as before.",
                        array.name));
        return remarks;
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
        if (site->kind == SiteKind::Kernel || source.variables[site->node].parent)
            continue;
        const Aliases aliases = *aliasesOf(site->node, source);
        for (const VariableId partner : aliases.values)
            if (std::ranges::none_of(choice.sites, [&](const Site* one) {
                    return one->kind != SiteKind::Kernel && one->node == partner;
                }))
                remarks.push_back(
                    fmt::format("'{}' changes with '{}', since the code may reach either in the same place.",
                                source.variables[partner].name, site->id));
    }
    return remarks;
}

} // namespace leeway
