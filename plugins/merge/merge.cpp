#include "plugins/merge/merge.h"

#include "core/technique/aliases.h"
#include "plugins/precision/precision.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

constexpr DeviceHeader mergeHeader{
    "leeway_merge.cuh",
#include "leeway_merge.cuh.inc"
};

/// Values that share words: one array, or the scalars of one function.
struct Pack {
    std::string name;
    std::vector<Rewrite> rewrites;
    std::set<LoopId> rereadIn;
};

Pack packArray(VariableId id, const std::string& format, const SourceModel& source) {
    const Variable& array = source.variables[id];
    const Retype retype{.variable = id,
                        .type = fmt::format("leeway::merged_{}<{}{}>", format, array.spelledType, array.spelledExtents),
                        .conversions = precisionConversions,
                        .typeHoldsExtents = true,
                        .beforeInitialiser = "{",
                        .afterInitialiser = "}"};
    return {array.name, {retype}, {array.rereadIn.begin(), array.rereadIn.end()}};
}

/// The words are declared in the innermost block around all the scalars, and each scalar becomes a slot of them.
Result<Pack> packScalars(std::span<const VariableId> ids, const std::string& format, const SourceModel& source) {
    const Variable& first = source.variables[ids.front()];
    std::span<const Span> blocks = first.blocks;
    std::vector<std::string> names;
    for (const VariableId id : ids) {
        const Variable& scalar = source.variables[id];
        blocks = {blocks.begin(), std::ranges::mismatch(blocks, scalar.blocks).in1};
        names.push_back(scalar.name);
    }
    if (blocks.empty())
        return badInput(first.where, fmt::format("merge: no one block holds all of {}", fmt::join(names, ", ")),
                        "merge those inside a lambda apart from the others");

    // Two choices may merge variables of the same names, which only their lines tell apart.
    const bool isRepeated = std::ranges::count(source.variables, first.name, &Variable::name) > 1;
    Pack pack{freshName(
        source, fmt::format("merged_{}{}", fmt::join(names, "_"), isRepeated ? std::to_string(first.where.line) : ""))};
    pack.rewrites.emplace_back(BeginBlock{
        first.function, blocks.back(), fmt::format("leeway::merged_{}<float[{}]> {};", format, ids.size(), pack.name)});
    for (std::size_t position = 0; position < ids.size(); ++position) {
        const Variable& scalar = source.variables[ids[position]];
        const std::string slot = fmt::format("leeway::slot_of<{}>({}, {})", scalar.spelledType, pack.name, position);
        pack.rewrites.emplace_back(Retype{.variable = ids[position],
                                          .type = "auto",
                                          .conversions = precisionConversions,
                                          .beforeInitialiser = slot + " = ",
                                          .missingInitialiser = slot});
        pack.rereadIn.insert(scalar.rereadIn.begin(), scalar.rereadIn.end());
    }
    return pack;
}

enum class Pin { Plain, Branch };

/// Whether half of a word elsewhere can stand in for a variable, or for each element of an array.
bool canPack(const Variable& variable) {
    return variable.element == Variable::Element::Number && !variable.needsOwnStorage && variable.tiedTo.empty();
}

/// `form` has the values that are in no pack.
Form packedForm(Form form, std::span<const Pack> packs, Pin pin, const SourceModel& source) {
    for (const Pack& pack : packs) {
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
        if (site.kind != SiteKind::Variable && site.kind != SiteKind::Array)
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
        const std::string& format = choice.word("as");
        std::vector<Pack> packs;
        std::map<FunctionId, std::vector<VariableId>> scalars;
        Form separate;
        Form unpacked;
        for (const Site* site : choice.sites) {
            addRounding(format, site->node, facts.source, separate);
            if (!canPack(facts.source.variables[site->node]))
                addRounding(format, site->node, facts.source, unpacked);
            else if (site->kind == SiteKind::Array)
                packs.push_back(packArray(site->node, format, facts.source));
            else
                scalars[functionOf(*site, facts.source)].push_back(site->node);
        }
        for (const auto& [function, ids] : scalars)
            packs.push_back(LEEWAY_TRY(packScalars(ids, format, facts.source)));
        return std::vector{packedForm(unpacked, packs, Pin::Plain, facts.source),
                           packedForm(unpacked, packs, Pin::Branch, facts.source), separate};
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
