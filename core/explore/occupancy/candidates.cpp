#include "core/explore/occupancy/candidates.h"

#include "core/explore/builder.h"
#include "core/explore/ranges/ranges.h"
#include "core/explore/registers/find_holders.h"
#include "core/source/lifespan.h"

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr std::array formats{"f16", "bf16"};
/// Code counts as part of the peak where no more than so many registers fewer are live: one step of allocation.
constexpr int peakDepth = 8;
constexpr std::size_t mostPeakSamples = 48;
constexpr double tripsOfALoop = 8;
/// Beside values this large, what f16 loses below its normal range is less than bf16 loses by rounding.
constexpr double leastUsefulF16 = 0x1p-10;

Choice mergeOf(const std::string& site, const std::string& format) {
    return {"merge", {site}, {{"as", format}}};
}

/// The mean number of registers that each site holds over the peak.
std::map<std::string, double> heldOverPeak(const KernelRegisters& kernel) {
    const HeldCode& code = kernel.code();
    std::vector<int> points;
    for (int at = 0; at < std::ssize(code.analysis.instructions); ++at)
        if (code.analysis.instructions[at].liveRegisters >= code.liveAtPeak() - peakDepth)
            points.push_back(at);
    const std::size_t samples = std::min(points.size(), mostPeakSamples);
    std::map<std::string, double> held;
    for (std::size_t sample = 0; sample < samples; ++sample)
        for (const Share& share : sharesAt(code, points[sample * points.size() / samples]))
            held[kernel.holders[share.holder].site] += share.registers / static_cast<double>(samples);
    return held;
}

/// Every write of a merged value packs it, and every read unpacks it.
double conversionsOf(const std::string& site, const KernelRegisters& kernel) {
    const HeldCode& code = kernel.ptx;
    double conversions = 0;
    for (const HeldCode::Tenure& tenure : code.tenures) {
        if (std::ranges::none_of(tenure.holders, [&](int holder) { return kernel.holders[holder].site == site; }))
            continue;
        for (const std::vector<int>* accesses : {&tenure.reads, &tenure.writes})
            for (const int instruction : *accesses) {
                const std::optional<int> loop = code.loopAt(instruction);
                conversions += std::pow(tripsOfALoop, loop ? code.analysis.loops[*loop].depth : 0);
            }
    }
    return conversions;
}

Candidate::Harm harmOf(const Site& site, const SiteValues& values, const SourceModel& source) {
    const Variable& variable = source.variables[source.variables[site.node].parent.value_or(site.node)];
    if (isTransient(variable, source))
        return Candidate::Harm::Transient;
    if (values.has(ValueFlag::Kind::Accumulator))
        return Candidate::Harm::Accumulator;
    return isRewritten(variable, source) ? Candidate::Harm::Rewritten : Candidate::Harm::ReadOnly;
}

bool isOffered(const SiteOffers& site) {
    return std::ranges::any_of(site.offers,
                               [](const Offer& offer) { return offer.technique == "merge" && !offer.declined; });
}

/// The holder of a register may be named as a whole vector, or as one of its members.
double heldBy(const Site& site, const std::map<std::string, double>& held) {
    double registers = 0;
    for (const auto& [holder, own] : held)
        if (holder == site.id || holder.starts_with(site.id + "."))
            registers += own;
    return registers;
}

std::optional<std::string> reasonAgainst(const Site& site, double registers, const SiteValues& values,
                                         Explorer& explorer, Plan plan) {
    // A value that is live over less than half of the peak leaves the rest of it as high as it was.
    if (registers < 0.5)
        return "it holds no register across the peak";
    if (values.steersControl())
        return "it reaches an address, a loop's bound or a barrier";
    if (values.has(ValueFlag::Kind::OverflowsF16) && !values.needsBf16())
        return "its values overflow both formats";
    plan.push_back(mergeOf(site.id, formats[0]));
    if (plan.size() > 1 && !explorer.resolve(plan))
        return "another choice changes it";
    return std::nullopt;
}

} // namespace

std::vector<const Site*> mergeableSitesOf(Explorer& explorer, const std::string& kernel) {
    const SourceModel& source = explorer.parts().builder.source();
    std::vector<const Site*> sites;
    for (const SiteOffers& one : explorer.inventory().sites)
        if (isOffered(one) && !source.variables[one.site.node].parent &&
            std::ranges::count(kernelsReaching(functionOf(one.site, source), source), kernel) > 0)
            sites.push_back(&one.site);
    return sites;
}

Result<std::vector<Candidate>> findCandidates(Explorer& explorer, const Build& build, const std::string& kernel,
                                              std::vector<Pruned>& pruned, const Control& control) {
    const std::vector<KernelRegisters> all = LEEWAY_TRY(findHolders(explorer.parts(), build, CodeLevel::Sass, control));
    const KernelRegisters& registers = *std::ranges::find(all, kernel, &KernelRegisters::name);
    const std::vector<const Site*> sites = mergeableSitesOf(explorer, kernel);
    const std::map<std::string, double> held = heldOverPeak(registers);
    const std::shared_ptr<const Ranges> ranges = LEEWAY_TRY(rangesOf(explorer.parts(), control));
    const SourceModel& source = explorer.parts().builder.source();

    std::vector<Candidate> candidates;
    const auto consider = [&](const Site& site, double own) {
        const auto known = ranges->sites.find(site.id);
        const SiteValues values = known == ranges->sites.end() ? SiteValues{} : known->second;
        if (const auto reason = reasonAgainst(site, own, values, explorer, build.plan)) {
            for (const char* format : formats)
                addPruned(pruned, *reason, toString(mergeOf(site.id, format)));
            return;
        }
        const bool mayNeedRange = values.needsBf16() && !values.has(ValueFlag::Kind::OverflowsF16) && values.range &&
                                  std::max(-values.range->minimum, values.range->maximum) >= leastUsefulF16;
        const bool needsRange = values.needsBf16() && !mayNeedRange;
        if (!mayNeedRange)
            addPruned(pruned,
                      needsRange ? "its values leave the range of f16" : "f16 holds its values, with more digits",
                      toString(mergeOf(site.id, formats[needsRange ? 0 : 1])));
        candidates.push_back({site.id, formats[needsRange ? 1 : 0], harmOf(site, values, source), own,
                              conversionsOf(site.id, registers) / own, mayNeedRange});
    };
    for (const Site* site : sites) {
        std::vector<const Site*> members;
        for (const SiteOffers& other : explorer.inventory().sites)
            if (isOffered(other) && source.variables[other.site.node].parent == site->node)
                members.push_back(&other.site);
        const auto differs = [&](const Site* member) {
            const auto one = ranges->sites.find(member->id);
            const auto first = ranges->sites.find(members.front()->id);
            const auto kindOf = [](const SiteValues& values) {
                return std::tuple(values.steersControl(), values.needsBf16(), values.has(ValueFlag::Kind::Accumulator));
            };
            return one != ranges->sites.end() && first != ranges->sites.end() &&
                   kindOf(one->second) != kindOf(first->second);
        };
        // A vector is merged whole, unless its members need different treatment.
        if (std::ranges::none_of(members, differs))
            consider(*site, heldBy(*site, held));
        else
            for (const Site* member : members)
                consider(*member, heldBy(*site, held) / static_cast<double>(members.size()));
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& one) {
        return std::tuple(one.harm, -std::round(one.registers), one.cost);
    });
    return candidates;
}

Plan planOf(Plan base, std::span<const Candidate> candidates) {
    for (const char* format : formats) {
        Choice merge{"merge", {}, {{"as", format}}};
        for (const Candidate& candidate : candidates)
            if (candidate.format == format)
                merge.sites.push_back(candidate.site);
        if (!merge.sites.empty())
            base.push_back(std::move(merge));
    }
    return base;
}

} // namespace leeway
