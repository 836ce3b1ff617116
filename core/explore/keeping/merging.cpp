#include "core/explore/keeping/merging.h"

#include "core/explore/exploration_database.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

/// No two runs take just as long, so the wall times tell one run's figures from another's.
bool isSameRun(const Figures& a, const Figures& b) {
    return std::tie(a.backend, a.device, a.time.ms, a.compileWallMs, a.executeWallMs) ==
           std::tie(b.backend, b.device, b.time.ms, b.compileWallMs, b.executeWallMs);
}

bool isSameVariant(const Variant& a, const Variant& b) {
    return a.name == b.name && a.notes == b.notes && a.plan == b.plan && isSameRun(a.figures, b.figures);
}

bool isUnchanged(const Exploration& base, const Exploration& theirs) {
    return haveSameSubject(base, theirs) && base.notes == theirs.notes &&
           base.embeddedData.has_value() == theirs.embeddedData.has_value() &&
           std::ranges::equal(base.variants, theirs.variants, isSameVariant);
}

/// Whether Leeway, and not the user, may have given it.
bool isLetterName(const std::string& name) {
    return name.size() <= 2 && std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

/// What one variant is in each of the three. Any of them may be null.
struct Lineage {
    const Variant* base = nullptr;
    const Variant* mine = nullptr;
    const Variant* theirs = nullptr;

    [[nodiscard]] const Variant& first() const { return *(base ? base : mine ? mine : theirs); }
};

/// A file may list a plan under several names or for several cards, so the closest matches are made first.
void trace(std::vector<Lineage>& lineages, const Variant* Lineage::* side, const std::vector<Variant>& variants) {
    std::multimap<Plan, std::size_t> byPlan;
    for (std::size_t index = 0; index < lineages.size(); ++index)
        byPlan.emplace(lineages[index].first().plan, index);
    enum class Match { Name, Card, Plan };
    const auto matches = [](const Lineage& lineage, const Variant& variant, Match match) {
        const Variant& known = lineage.first();
        const bool isSameCard =
            known.figures.backend == variant.figures.backend && known.figures.device == variant.figures.device;
        const bool isRelated = lineage.base || variant.plan.empty();
        return match == Match::Name ? known.name == variant.name && (isSameCard || isRelated)
                                    : (match == Match::Card ? isSameCard : isRelated);
    };
    std::vector<const Variant*> left;
    std::ranges::transform(variants, std::back_inserter(left), [](const Variant& variant) { return &variant; });
    for (const Match match : {Match::Name, Match::Card, Match::Plan}) {
        std::erase_if(left, [&](const Variant* variant) {
            for (auto [each, end] = byPlan.equal_range(variant->plan); each != end; ++each) {
                if (Lineage& lineage = lineages[each->second]; !(lineage.*side) && matches(lineage, *variant, match)) {
                    lineage.*side = variant;
                    return true;
                }
            }
            return false;
        });
    }
    for (const Variant* variant : left)
        lineages.emplace_back().*side = variant;
}

std::string joinedNotes(const std::string& base, const std::string& mine, const std::string& theirs) {
    if (theirs == base)
        return mine;
    if (mine == base || theirs.find(mine) != std::string::npos)
        return theirs;
    return mine.find(theirs) != std::string::npos ? mine : mine + "\n\n" + theirs;
}

Variant joinedVariant(const Lineage& lineage) {
    const auto& [base, mine, theirs] = lineage;
    const bool onlyTheyRanIt =
        base && isSameRun(base->figures, mine->figures) && !isSameRun(base->figures, theirs->figures);
    Variant variant = onlyTheyRanIt ? *theirs : *mine;
    variant.notes = joinedNotes(base ? base->notes : "", mine->notes, theirs->notes);
    const auto isChosen = [&](const Variant& side) {
        return lineage.base ? side.name != lineage.base->name : !isLetterName(side.name);
    };
    variant.name = isChosen(*mine) && !isChosen(*theirs) ? mine->name : theirs->name;
    if (isChosen(*mine) && variant.name != mine->name)
        variant.notes += fmt::format("{}Also named '{}'.", variant.notes.empty() ? "" : "\n\n", mine->name);
    return variant;
}

/// Renames those that have a name which the file gives to another.
void settleNames(std::vector<Variant>& variants, const std::vector<Lineage>& lineages) {
    const auto isAsInFile = [&](std::size_t index) {
        return lineages[index].theirs && lineages[index].theirs->name == variants[index].name;
    };
    std::set<std::string> taken;
    for (std::size_t index = 0; index < variants.size(); ++index)
        if (isAsInFile(index))
            taken.insert(variants[index].name);
    for (std::size_t index = 0; index < variants.size(); ++index) {
        std::string& name = variants[index].name;
        if (isAsInFile(index) || taken.insert(name).second)
            continue;
        std::string free = isLetterName(name) ? unusedVariantName(variants) : name;
        for (int number = 2; std::ranges::count(variants, free, &Variant::name) > 0; ++number)
            free = fmt::format("{} ({})", name, number);
        taken.insert(name = free);
    }
}

std::vector<std::string> remarksOn(const std::vector<Variant>& variants, const std::vector<Lineage>& lineages) {
    std::vector<std::string> added;
    std::vector<std::string> noted;
    std::vector<std::string> renamed;
    for (std::size_t index = 0; index < variants.size(); ++index) {
        const Variant& variant = variants[index];
        const Variant* mine = lineages[index].mine;
        if (!mine)
            added.push_back(variant.name);
        if (mine && mine->notes != variant.notes)
            noted.push_back(variant.name);
        if (mine && mine->name != variant.name)
            renamed.push_back(fmt::format("{} is now {}", mine->name, variant.name));
    }
    std::vector<std::string> remarks;
    for (const auto& [lead, names] : {std::pair{"Added", &added}, {"New notes on", &noted}, {"Renamed", &renamed}})
        if (!names->empty())
            remarks.push_back(fmt::format("{}: {}.", lead, fmt::join(*names, ", ")));
    return remarks;
}

} // namespace

bool haveSameSubject(const Exploration& a, const Exploration& b) {
    return std::tie(a.workloadText, a.settings, a.sources, a.dataHashes) ==
           std::tie(b.workloadText, b.settings, b.sources, b.dataHashes);
}

MergedExploration mergeExplorations(const Exploration& base, Exploration mine, const Exploration& theirs) {
    std::vector<Lineage> lineages;
    trace(lineages, &Lineage::base, base.variants);
    trace(lineages, &Lineage::mine, mine.variants);
    trace(lineages, &Lineage::theirs, theirs.variants);
    std::erase_if(lineages, [](const Lineage& each) {
        return !each.mine && (!each.theirs || (each.base && isSameVariant(*each.base, *each.theirs)));
    });
    // The baseline, then mine in their order, then theirs.
    std::ranges::sort(lineages, {}, [&](const Lineage& each) {
        return std::tuple(!each.first().plan.empty(), !each.mine,
                          each.mine ? each.mine - mine.variants.data() : each.theirs - theirs.variants.data());
    });

    std::vector<Variant> variants;
    variants.reserve(lineages.size());
    for (const Lineage& each : lineages)
        variants.push_back(each.mine && each.theirs ? joinedVariant(each) : *(each.mine ? each.mine : each.theirs));
    settleNames(variants, lineages);
    std::vector<std::string> remarks = remarksOn(variants, lineages);
    mine.variants = std::move(variants);

    if (std::string notes = joinedNotes(base.notes, mine.notes, theirs.notes); notes != mine.notes) {
        mine.notes = std::move(notes);
        remarks.emplace_back("The exploration has new notes.");
    }
    if (theirs.embeddedData && !mine.embeddedData && !base.embeddedData) {
        mine.embeddedData = theirs.embeddedData;
        remarks.emplace_back("Its data is now embedded.");
    }
    return {std::move(mine), std::move(remarks)};
}

Result<std::optional<MergedExploration>> saveMerged(const std::filesystem::path& path, const Exploration& base,
                                                    const Exploration& mine) {
    std::vector<std::string> remarks;
    Result<Exploration> written =
        updateExploration(path, [&](std::optional<Exploration> theirs) -> Result<Exploration> {
            if (!theirs || isUnchanged(base, *theirs))
                return mine;
            if (!haveSameSubject(mine, *theirs))
                return cancelled();
            MergedExploration merged = mergeExplorations(base, mine, *theirs);
            remarks = std::move(merged.remarks);
            return std::move(merged.exploration);
        });
    if (!written && written.error().kind == ErrorKind::Cancelled)
        return std::nullopt;
    return MergedExploration{LEEWAY_TRY(std::move(written)), std::move(remarks)};
}

Result<Exploration> saveInstead(const std::filesystem::path& path, const Exploration& exploration) {
    return updateExploration(path, [&](const std::optional<Exploration>&) { return exploration; });
}

} // namespace leeway
