#include "plugins/merge/merge.h"

#include "core/source/lifespan.h"
#include "core/technique/aliases.h"
#include "plugins/merge/packs.h"
#include "plugins/precision/precision.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr DeviceHeader mergeHeader{
    "leeway_merge.cuh",
#include "leeway_merge.cuh.inc"
};

using namespace merging;

std::vector<Part> partsOf(const ResolvedChoice& choice, const SourceModel& source) {
    std::vector<Part> parts;
    for (const Site* site : choice.sites) {
        const VariableId whole = source.variables[site->node].parent.value_or(site->node);
        const auto known = std::ranges::find(parts, whole, &Part::variable);
        (known == parts.end() ? parts.emplace_back(Part{whole}) : *known).sites.push_back(site->node);
    }
    return parts;
}

enum class Packing { ReadOnly, All, None };
enum class Pin { Plain, Branch };

/// The values that are not packed are separate 16-bit variables.
Result<Form> formOf(std::span<const Part> parts, Packing packing, Pin pin, const std::string& format,
                    const SourceModel& source) {
    Form form;
    std::vector<Part> packed;
    for (const Part& part : parts) {
        const Variable& variable = source.variables[part.variable];
        if (canPack(variable) &&
            (packing == Packing::All || (packing == Packing::ReadOnly && !isRewritten(variable, source)))) {
            packed.push_back(part);
            continue;
        }
        const std::size_t first = form.rewrites.size();
        for (const VariableId id : part.sites)
            addRounding(format, id, source, form);
        // Else `precision` on the same number would agree with this form, and silently rule out the packed ones.
        if (canPack(variable) && variable.element == Variable::Element::Number)
            for (Rewrite& rewrite : std::span(form.rewrites).subspan(first))
                std::get<Retype>(rewrite).format.clear();
    }
    for (const Pack& pack : LEEWAY_TRY(packsOf(packed, format, source))) {
        form.headers.insert(form.headers.end(), {precisionHeader(), mergeHeader});
        form.rewrites.insert(form.rewrites.end(), pack.rewrites.begin(), pack.rewrites.end());
        for (const LoopId loop : pack.rereadIn) {
            const auto& count = source.loops[loop].count;
            form.rewrites.emplace_back(BeginLoopBody{
                loop, fmt::format("{}.pin({});", pack.name, pin == Pin::Branch && count ? count->counter : "")});
        }
    }
    return form;
}

class Merge : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {.name = "merge",
                .summary = "Keeps two values in each register at half precision, so that more warps may fit.",
                .options = {{.key = "as",
                             .help = "the format: f16 has more digits, bf16 more range",
                             .words = {"f16", "bf16"},
                             .byDefault = "f16"}},
                .groupsSites = true};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (!site.isVariable())
            return std::nullopt;
        const Variable& variable = facts.source.variables[site.node];
        if (variable.storage == Variable::Storage::Shared || variable.storage == Variable::Storage::DynamicShared)
            return declined(site, {site.where, "it is in shared memory, not in registers"});
        if (const auto obstacle = obstacleToRetyping(site.node, facts.source))
            return declined(site, *obstacle);
        return Offer{};
    }

    /// No form wins everywhere. Pinned words suit values that a loop only reads. Separate 16-bit values, which ptxas
    /// pairs by itself, suit those that it keeps rewriting.
    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const std::vector<Part> parts = partsOf(choice, facts.source);
        std::vector<Form> forms;
        for (const auto& [packing, pin] : {std::pair{Packing::ReadOnly, Pin::Plain},
                                           {Packing::ReadOnly, Pin::Branch},
                                           {Packing::All, Pin::Plain},
                                           {Packing::None, Pin::Plain}})
            forms.push_back(LEEWAY_TRY(formOf(parts, packing, pin, choice.word("as"), facts.source)));
        return forms;
    }

    [[nodiscard]] std::vector<std::string> review(const Facts& facts, const ResolvedChoice& choice,
                                                  const ResourcesByKernel& compiled) const override {
        const bool saves = std::ranges::any_of(compiled, [&](const auto& kernel) {
            const KernelResources& before = facts.kernels.at(kernel.first).resources;
            return kernel.second.registers < before.registers || kernel.second.spillStoreBytes < before.spillStoreBytes;
        });
        std::vector<std::string> remarks = remarksOnPartners(choice, facts.source);
        const Site& first = *choice.sites.front();
        if (remarks.empty() && choice.sites.size() == 1 && first.kind == SiteKind::Variable &&
            facts.source.variables[first.node].element == Variable::Element::Number)
            remarks.push_back(
                fmt::format("'{}' has no partner to share a register with: merge a second variable.", first.id));
        else if (!saves)
            remarks.push_back(fmt::format("Merging {} saves no register in this plan, in any form that was tried.",
                                          fmt::join(choice.choice.sites, ", ")));
        return remarks;
    }
};

} // namespace

std::shared_ptr<const Technique> makeMerge() {
    return std::make_shared<Merge>();
}

} // namespace leeway
