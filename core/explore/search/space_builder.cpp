#include "core/explore/search/space_builder.h"

#include "core/explore/cap_search.h"
#include "core/explore/kernel_figures.h"
#include "core/explore/occupancy/candidates.h"
#include "core/explore/ranges/ranges.h"
#include "core/explore/search/settings.h"
#include "core/explore/tuning/tune_choice.h"
#include "core/model/performance.h"
#include "core/support/suggest.h"
#include "core/technique/options.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::search {

namespace {

/// What has a smaller share of the time or the traffic cannot give a gain that the model could tell from none.
constexpr double leastShare = 0.02;
constexpr Seconds rangesLimit{10};

class SpaceBuilder {
public:
    SpaceBuilder(Explorer& explorer, Variant baseline, std::vector<Pruned>& pruned, const Control& control)
        : m_explorer(explorer), m_builder(explorer.parts().builder), m_baseline(std::move(baseline)), m_pruned(pruned),
          m_control(control) {}

    Result<Space> build(const Plan& base, std::span<const std::string> techniques) {
        const auto isWanted = [&](std::string_view name) {
            return techniques.empty() || std::ranges::count(techniques, name) > 0;
        };
        m_space.base = base;
        if (std::ranges::any_of(std::array{"precision", "storage", "merge"}, isWanted))
            m_ranges = LEEWAY_TRY(rangesOf(m_explorer.parts(), m_control, rangesLimit));
        // A kernel's knobs come before those of its parts.
        std::vector<SiteOffers> sites = m_explorer.inventory().sites;
        std::ranges::stable_partition(sites, [](const SiteOffers& one) { return one.site.kind == SiteKind::Kernel; });
        for (const TechniqueInfo& technique : m_explorer.inventory().techniques) {
            if (technique.groupsSites)
                m_space.groupingTechniques.push_back(technique.name);
            for (const auto& [site, offers] : isWanted(technique.name) ? sites : std::vector<SiteOffers>()) {
                const auto offer = std::ranges::find(offers, technique.name, &Offer::technique);
                if (technique.name == "merge" && site.kind == SiteKind::Kernel)
                    LEEWAY_TRY(addMerges(site));
                else if (technique.name != "merge" && offer != offers.end() && !offer->declined)
                    add(technique, site, *offer);
            }
        }
        if (isWanted(tuneName))
            addTunables();
        return std::move(m_space);
    }

private:
    [[nodiscard]] std::vector<std::string> kernelsOf(const Site& site) const {
        return kernelsReaching(functionOf(site, m_builder.source()), m_builder.source());
    }

    /// Of the model's launches, the sum of `amount` over those that a site takes part in. 1 if there is no model.
    template <typename Amount>
    [[nodiscard]] double shareOf(const Site& site, Amount amount) const {
        if (!m_baseline.performance)
            return 1;
        const Performance& model = *m_baseline.performance;
        double share = 0;
        for (const LaunchPerformance& launch : model.launches)
            if (site.kind == SiteKind::Buffer || std::ranges::count(kernelsOf(site), launch.shape.kernel) > 0)
                share += amount(launch) * launch.ms * static_cast<double>(launch.launches) / model.prediction.ms;
        return share;
    }

    /// The share of the time that is its kernels', or for a buffer its share of their traffic.
    [[nodiscard]] double weightOf(const Site& site, std::span<const std::string> buffers) const {
        return shareOf(site, [&](const LaunchPerformance& launch) {
            double own = 0;
            double all = 0;
            for (const BufferUse& use : launch.buffers) {
                // What misses L1 costs several times as much.
                const double bytes = use.l1ReadBytes * (1 - 0.8 * use.l1HitRate) + use.writtenBytes;
                all += bytes;
                own += std::ranges::count(buffers, use.name) > 0 ? bytes : 0;
            }
            return site.kind != SiteKind::Buffer ? 1 : own / std::max(all, 1.0);
        });
    }

    [[nodiscard]] const KernelFigures& figuresOf(const Site& kernel) const {
        return *std::ranges::find(m_baseline.figures.kernels, kernelsOf(kernel).front(), &KernelFigures::name);
    }

    [[nodiscard]] std::optional<std::string> reasonAgainstRegisters(const Site& site) const {
        const KernelFigures& kernel = figuresOf(site);
        if (kernel.resources.spillStoreBytes > 0)
            return std::nullopt;
        if (!nextStepOf(kernel))
            return "registers do not limit the kernel's occupancy";
        if (shareOf(site, [](const LaunchPerformance& launch) { return launch.waves > 1 ? 1 : 0; }) == 0)
            return "the grid cannot fill more slots for blocks";
        return std::nullopt;
    }

    [[nodiscard]] std::optional<std::string> reasonAgainst(const std::string& technique, const Site& site,
                                                           const Offer& offer, double weight) const {
        const auto has = [&](auto amount) { return shareOf(site, amount) >= leastShare; };
        // Perforating a neighbourhood's input is advisable, and any other merely unpromising.
        if (!offer.isAdvisable && site.kind != SiteKind::Barrier && technique != "perforate-input")
            return "it would leave values unwritten, or change indices, counts or a value that cannot be rescaled";
        // A kernel's time may go with its output's elements, however few their bytes.
        if (weight < leastShare && technique != "perforate-output")
            return site.kind == SiteKind::Buffer ? "the buffer has under 2% of the traffic"
                                                 : "the kernel takes under 2% of the time";
        if (technique == "register-cap" || technique == "launch-bounds")
            return reasonAgainstRegisters(site);
        if (technique == "swizzle" && !has([](const LaunchPerformance& launch) {
                return launch.memory.bankConflicts / std::max(launch.memory.sharedPasses, 1.0);
            }))
            return "the kernel has no bank conflicts";
        if (technique == "bypass-cache" && !has([](const LaunchPerformance& launch) {
                return launch.memory.l1.misses.capacity + launch.memory.l1.misses.associativity;
            }))
            return "L1 loses no lines for want of room";
        if (technique != "precision" || !site.isVariable())
            return std::nullopt;
        const Variable& variable = m_builder.source().variables[site.node];
        if (valuesOf(site).steersControl())
            return "it reaches an address, a loop's bound or a barrier";
        if (variable.parent || (variable.type != ScalarType::F64 && !variable.shared))
            return "rounding one float saves no work; merge and the precision of its loop or kernel cover it";
        return std::nullopt;
    }

    [[nodiscard]] SiteValues valuesOf(const Site& site) const {
        return m_ranges && m_ranges->sites.contains(site.id) ? m_ranges->sites.at(site.id) : SiteValues{};
    }

    /// The buffers that change with one, itself included.
    [[nodiscard]] std::vector<std::string> groupOf(const Site& site) const {
        if (site.kind == SiteKind::Buffer)
            if (const auto prepared = m_builder.prepare({{"storage", {site.id}}}))
                for (const Rewrite& rewrite : prepared->front().forms.front().rewrites)
                    if (const auto* change = std::get_if<LaunchChange>(&rewrite); change && !change->buffers.empty())
                        return change->buffers.front().names;
        return {site.id};
    }

    [[nodiscard]] std::vector<Proposer::Proposal> proposalsOf(const TechniqueInfo& info, const Site& site) const {
        for (const auto& technique : m_builder.environment().techniques)
            if (const auto* proposer = dynamic_cast<const Proposer*>(technique.get());
                proposer && technique->info().name == info.name)
                return proposer->propose(m_builder.facts(), site);
        return {};
    }

    void add(const TechniqueInfo& technique, const Site& site, const Offer& offer) {
        const std::vector<std::string> group = groupOf(site);
        const std::string name = technique.name + ":" + site.id;
        if (technique.name == "storage" && std::ranges::any_of(group, [&](const std::string& other) {
                return std::ranges::count(m_space.knobs, "storage:" + other, &Knob::name) > 0;
            }))
            return;
        const SiteFacts facts{site,
                              offer,
                              weightOf(site, group),
                              site.kind == SiteKind::Kernel ? &figuresOf(site) : nullptr,
                              m_builder.environment().card.gpu,
                              site.kind == SiteKind::Buffer ? m_explorer.inventory().bufferShapes.at(site.id).size()
                                                            : 0,
                              proposalsOf(technique, site)};
        const std::optional<std::string> reason = reasonAgainst(technique.name, site, offer, facts.weight);
        const SiteValues values = valuesOf(site);
        std::vector<Move> moves;
        for (Move& move : settingsOf(technique, facts)) {
            Choice& choice = move.choices.front();
            choice.options = completeOptions(choice, technique).value_or(choice.options);
            const auto isTo = [&](const char* type) {
                return std::ranges::count(choice.options, Choice::Option{"to", type}) > 0;
            };
            if (reason)
                addPruned(m_pruned, *reason, move.text());
            else if (values.has(ValueFlag::Kind::OverflowsF16) && (isTo("f16") || isTo("e4m3") || isTo("e5m2")))
                addPruned(m_pruned, "its values overflow the format", move.text());
            else
                moves.push_back(std::move(move));
        }
        m_space.addKnob(name, std::move(moves), wholeOf(technique.name, site));
    }

    /// The same technique's knob for the kernel that a site is in. Shared arrays and stray doubles stand for
    /// themselves, since they gain in another way.
    [[nodiscard]] std::optional<std::size_t> wholeOf(const std::string& technique, const Site& site) const {
        if (site.kind == SiteKind::Kernel || site.kind == SiteKind::Buffer || site.kind == SiteKind::Literal ||
            (site.kind == SiteKind::Array && m_builder.source().variables[site.node].shared))
            return std::nullopt;
        for (const Site& kernel : m_builder.sites()) {
            const auto knob = std::ranges::find(m_space.knobs, technique + ":" + kernel.id, &Knob::name);
            if (kernel.kind == SiteKind::Kernel && knob != m_space.knobs.end() && kernelsOf(kernel) == kernelsOf(site))
                return knob - m_space.knobs.begin();
        }
        return std::nullopt;
    }

    /// One move for the least harmful kind of variable, one for the first two kinds, and so on.
    Result<void> addMerges(const Site& site) {
        const std::string& kernel = figuresOf(site).name;
        const std::vector<const Site*> mergeable = mergeableSitesOf(m_explorer, kernel);
        const std::optional<std::string> reason = reasonAgainstRegisters(site);
        if (reason)
            for (const Site* variable : mergeable)
                addPruned(m_pruned, *reason, "merge:" + variable->id);
        if (reason || mergeable.empty())
            return {};
        const std::vector<Candidate> candidates =
            LEEWAY_TRY(findCandidates(m_explorer, m_builder.baseline(), kernel, m_pruned, m_control));
        std::vector<Move> moves;
        double registers = 0;
        for (std::size_t count = 1; count <= candidates.size(); ++count) {
            const Candidate& last = candidates[count - 1];
            registers += last.registers / 2;
            if (count < candidates.size() && candidates[count].harm == last.harm)
                continue;
            Move move{planOf({}, std::span(candidates).first(count)), 0, guessForMerge(last.harm)};
            if (registers < 1)
                addPruned(m_pruned, "it frees no register", move.text());
            else
                moves.push_back(std::move(move));
        }
        m_space.addKnob("merge:" + site.id, std::move(moves));
        return {};
    }

    void addTunables() {
        for (const Tunable& tunable : tunablesOf(m_builder.workload())) {
            std::vector<Move> moves;
            for (const std::string& value : tunable.values)
                if (value != tunable.current)
                    moves.push_back({{tuneChoiceOf({tunable.name, value})}, 0, guessForTuning()});
            m_space.addKnob(fmt::format("{}:{}", tuneName, tunable.name), std::move(moves));
        }
    }

    Explorer& m_explorer;
    const Builder& m_builder;
    Variant m_baseline;
    std::vector<Pruned>& m_pruned;
    const Control& m_control;
    std::shared_ptr<const Ranges> m_ranges;
    Space m_space;
};

} // namespace

std::vector<std::string> searchableTechniques(const Inventory& inventory) {
    std::vector<std::string> names;
    std::ranges::transform(inventory.techniques, std::back_inserter(names), &TechniqueInfo::name);
    names.emplace_back(tuneName);
    return names;
}

Result<Space> buildSpace(Explorer& explorer, const Plan& base, std::span<const std::string> techniques,
                         std::vector<Pruned>& pruned, const Control& control) {
    const std::vector<std::string> known = searchableTechniques(explorer.inventory());
    for (const std::string& name : techniques)
        if (std::ranges::count(known, name) == 0)
            return badInput({}, fmt::format("there is no technique '{}'", name), suggestName(name, known));
    const Plan resolved = LEEWAY_TRY(explorer.resolve(base));
    return SpaceBuilder(explorer, LEEWAY_TRY(explorer.evaluate({}, control)), pruned, control)
        .build(resolved, techniques);
}

} // namespace leeway::search
