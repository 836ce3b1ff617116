#include "core/advice/advice.h"

#include "core/advice/costs.h"
#include "core/advice/limit.h"
#include "core/advice/transit.h"
#include "core/explore/plan_editing.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

enum class When { Always, OnTensorCores, RegistersLimitWarps, L1Thrashes };

struct Remedy {
    std::string_view technique;
    std::vector<Bound> bounds;
    When when = When::Always;
    std::optional<SiteKind> only;
    std::optional<SiteKind> onlyNamed; ///< Other sites allow the advice, but are not named in it.
};

/// Those that cure one thing come before those that drop work of every kind. A name that is not on offer is ignored.
const std::vector<Remedy>& remedies() {
    using enum Bound;
    static const std::vector<Remedy> table{
        {"swizzle", {BankConflicts}},
        {"replicate", {Atomics}},
        {"bypass-cache", {L2Bandwidth, DramBandwidth, Latency}, When::L1Thrashes},
        // Merging one variable by itself frees no register, however much time its lines take.
        {.technique = "merge", .bounds = {Spills}, .onlyNamed = SiteKind::Array},
        {.technique = "merge", .bounds = {Latency}, .when = When::RegistersLimitWarps, .onlyNamed = SiteKind::Array},
        {"register-cap", {Latency}, When::RegistersLimitWarps},
        {"tensor-core", {Fp64, Fp32, Fp16, Integer, Issue, Latency, L1Bandwidth, L2Bandwidth, DramBandwidth}},
        {"precision", {Fp64, Conversions}, When::Always, SiteKind::Literal},
        {"precision", {Fp64}},
        {"storage", {Conversions, L1Bandwidth, Latency}, When::OnTensorCores},
        {"storage", {DramBandwidth, L2Bandwidth}},
        {"fast-math", {SpecialFunctions, Fp64, Fp32, Issue}},
        {"perforate-input", {DramBandwidth, L2Bandwidth, L1Bandwidth}},
        {"approximate-load", {DramBandwidth, L2Bandwidth}},
        {"perforate-loop",
         {Latency, Issue, Fp64, Fp32, Fp16, Integer, Conversions, SpecialFunctions, Tensor, L1Bandwidth, BankConflicts,
          Atomics, L2Bandwidth, DramBandwidth}},
        {"perforate-output",
         {Latency, Issue, Fp64, Fp32, Fp16, Integer, Conversions, SpecialFunctions, Tensor, L1Bandwidth, L2Bandwidth,
          DramBandwidth, BlockDispatch}},
    };
    return table;
}

constexpr std::size_t mostSuggestions = 3;
constexpr std::ptrdiff_t mostSitesNamed = 2;
/// A loop or a call that takes less of the time is not worth naming.
constexpr double leastShare = 0.1;
/// L1 thrashes if it loses this share of its reads to evictions.
constexpr double thrashingShare = 0.1;

class Adviser {
public:
    Adviser(const Variant& variant, const LaunchPerformance& launch, const Inventory& inventory)
        : m_variant(variant), m_launch(launch), m_inventory(inventory), m_costs(variant, launch),
          m_bound(launch.loads.front().resource) {}

    [[nodiscard]] std::vector<Suggestion> suggestions() const {
        std::vector<Suggestion> found;
        for (const Remedy& remedy : remedies())
            if (found.size() < mostSuggestions && std::ranges::count(remedy.bounds, m_bound) > 0 &&
                holds(remedy.when) && std::ranges::count(found, remedy.technique, &Suggestion::technique) == 0)
                if (std::vector<Candidate> candidates = candidatesFor(remedy); !candidates.empty()) {
                    std::erase_if(candidates, [&](const Candidate& each) {
                        return each.site->kind != remedy.onlyNamed.value_or(each.site->kind);
                    });
                    found.push_back({std::string(remedy.technique), clearSitesOf(candidates)});
                }
        return found;
    }

private:
    struct Candidate {
        const Site* site = nullptr;
        double weight = 0;
    };

    [[nodiscard]] bool holds(When when) const {
        if (when == When::OnTensorCores)
            return std::ranges::count(m_variant.plan, "tensor-core", &Choice::technique) > 0;
        const CacheTraffic::Misses& misses = m_launch.memory.l1.misses;
        if (when != When::RegistersLimitWarps)
            return when == When::Always || misses.capacity + misses.associativity > thrashingShare;
        const std::optional<OperatingPoint> point = operatingPointOf(m_launch.transit);
        const std::vector<KernelFigures>& kernels = m_variant.figures.kernels;
        const auto kernel = std::ranges::find(kernels, m_launch.shape.kernel, &KernelFigures::name);
        return point && point->moreWarpsHelp() && couldFillMoreSlots(m_launch) && kernel != kernels.end() &&
               kernel->occupancy.limitedBy == Limiter::Registers && kernel->occupancy.fraction < 1;
    }

    [[nodiscard]] static std::function<bool(const Location&)> linesOf(const Site& site) {
        return [&site](const Location& where) {
            const auto same = [&](const Location& use) { return use.line == where.line && use.file == where.file; };
            return (where.file == site.where.file && where.line >= site.where.line && where.line <= site.lastLine) ||
                   std::ranges::any_of(site.reads, same) || std::ranges::any_of(site.writes, same);
        };
    }

    /// How much of what limits the launch is a site's doing; nothing for a site that the launch does not reach.
    [[nodiscard]] double weightOf(const Site& site) const {
        if (site.kind == SiteKind::Buffer) {
            const auto use = std::ranges::find(m_launch.buffers, site.id, &BufferUse::name);
            return use == m_launch.buffers.end() ? 0 : use->l1ReadBytes + use->writtenBytes;
        }
        if (!m_costs.fitCode())
            return m_costs.hasCodeOn(linesOf(site)) ? 1 : 0;
        const Cost cost = m_costs.of(linesOf(site));
        if (site.kind == SiteKind::Loop || site.kind == SiteKind::Call)
            return cost.timeShare < leastShare ? 0 : cost.timeShare;
        return m_bound == Bound::BankConflicts ? cost.bankConflicts : cost.timeShare;
    }

    /// The weightiest first.
    [[nodiscard]] std::vector<Candidate> candidatesFor(const Remedy& remedy) const {
        const std::string_view technique = remedy.technique;
        std::vector<Candidate> candidates;
        for (const auto& [site, offers] : m_inventory.sites) {
            const auto offer = std::ranges::find(offers, technique, &Offer::technique);
            if (offer != offers.end() && !offer->declined && offer->isAdvisable &&
                site.kind == remedy.only.value_or(site.kind) && !findChoice(m_variant.plan, technique, site.id))
                if (const double weight = weightOf(site); weight > 0)
                    candidates.push_back({&site, weight});
        }
        std::ranges::stable_sort(candidates, std::greater(), &Candidate::weight);
        return candidates;
    }

    [[nodiscard]] std::vector<std::string> clearSitesOf(const std::vector<Candidate>& candidates) const {
        for (const auto& [site, weight] : candidates)
            if (site->kind == SiteKind::Kernel)
                return {site->id};
        const double least = candidates.empty() ? 0 : candidates.front().weight / 2;
        std::vector<std::string> ids;
        for (const auto& [site, weight] : candidates)
            if (weight > least && loopsInside(*site, least) < mostSitesNamed)
                ids.push_back(site->id);
        return std::ssize(ids) > mostSitesNamed ? std::vector<std::string>() : ids;
    }

    /// The outermost of several loops is dear only for what it holds, and tends to run over the outputs.
    [[nodiscard]] std::ptrdiff_t loopsInside(const Site& site, double leastWeight) const {
        return std::ranges::count_if(m_inventory.sites, [&](const SiteOffers& entry) {
            const Site& other = entry.site;
            return other.kind == SiteKind::Loop && other.where.file == site.where.file && other.where > site.where &&
                   other.where.line <= site.lastLine && weightOf(other) > leastWeight;
        });
    }

    const Variant& m_variant;
    const LaunchPerformance& m_launch;
    const Inventory& m_inventory;
    CodeCosts m_costs;
    Bound m_bound;
};

/// Two limits are the launch's doing rather than the code's, and their cure comes first.
std::string helpText(const LaunchPerformance& launch, const std::vector<Suggestion>& suggestions) {
    std::vector<std::string> cures;
    const Bound bound = launch.loads.front().resource;
    if (bound == Bound::LaunchOverhead)
        cures.emplace_back("fewer and larger launches");
    else if (bound == Bound::Latency && launch.waves < 1)
        cures.emplace_back("a grid that fills the card");
    for (const auto& [technique, sites] : suggestions)
        cures.push_back(sites.empty() ? technique : fmt::format("{} on {}", technique, fmt::join(sites, " or ")));
    if (cures.empty())
        return "no technique on offer eases that";
    if (cures.size() > 1)
        cures.back().insert(0, "or ");
    return fmt::format("{} could help", fmt::join(cures, ", "));
}

} // namespace

Advice adviseOn(const Variant& variant, const LaunchPerformance& launch, const Inventory& inventory) {
    if (launch.loads.empty())
        return {launch.shape.kernel + " does no work that the model can time."};
    Advice advice{.suggestions = Adviser(variant, launch, inventory).suggestions()};
    advice.sentence = fmt::format("{}; {}.", limitText(launch), helpText(launch, advice.suggestions));
    return advice;
}

bool couldFillMoreSlots(const LaunchPerformance& launch) {
    return launch.waves > 1;
}

} // namespace leeway
