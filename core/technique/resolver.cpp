#include "core/technique/resolver.h"

#include "core/source/sites.h"
#include "core/support/suggest.h"
#include "core/technique/clones.h"
#include "core/technique/options.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

std::optional<Offer> offerOf(const Technique& technique, const Site& site, const Facts& facts) {
    std::optional<Offer> offer = technique.offer(facts, site);
    if (!offer)
        return std::nullopt;
    if (!offer->declined && site.kind != SiteKind::Buffer)
        if (const auto obstacle = obstacleToChanging(functionOf(site, facts.source), facts.source))
            offer = declined(site, *obstacle);
    offer->technique = technique.info().name;
    return offer;
}

class SiteFinder {
public:
    SiteFinder(const Technique& technique, std::span<const Site> sites, const Facts& facts)
        : m_technique(technique), m_name(technique.info().name), m_sites(sites), m_facts(facts) {}

    [[nodiscard]] Result<const Site*> find(const std::string& name) const {
        std::vector<const Site*> matches = matchSites(name, m_sites, m_facts.source);
        if (matches.empty())
            return badInput({m_facts.source.files.front().name}, fmt::format("there is no site '{}'", name),
                            advice(name));
        const Site& any = *matches.front();
        std::erase_if(matches, [&](const Site* site) { return !m_technique.offer(m_facts, *site); });
        if (matches.empty())
            return badInput(any.where,
                            fmt::format("{} does not apply to '{}', which is a site of the kind '{}'", m_name, any.id,
                                        nameOf(any.kind)),
                            "'leeway inspect' lists the techniques on offer for each site");
        // A full id always names one site, even where it is also the short name of another.
        const auto exact = std::ranges::find(matches, name, &Site::id);
        if (matches.size() > 1 && exact == matches.end()) {
            std::vector<std::string> ids;
            std::ranges::transform(matches, std::back_inserter(ids), &Site::id);
            return badInput(matches.front()->where, fmt::format("the site '{}' is ambiguous", name),
                            fmt::format("name one of: {}", fmt::join(ids, ", ")));
        }
        const Site* site = exact == matches.end() ? matches.front() : *exact;
        if (const auto reason = offerOf(m_technique, *site, m_facts)->declined)
            return badInput(site->where, fmt::format("{} declines '{}': {}", m_name, site->id, *reason));
        return site;
    }

private:
    [[nodiscard]] std::string advice(const std::string& name) const {
        const bool isShort = name.find_first_of(".@") == std::string::npos;
        std::vector<std::string> known;
        for (const Site& site : m_sites)
            if (m_technique.offer(m_facts, site))
                known.push_back(isShort && site.id.starts_with(site.function + ".")
                                    ? site.id.substr(site.function.size() + 1)
                                    : site.id);
        return (known.empty() ? "" : suggestName(name, known) + "\n") +
               "'leeway inspect' lists the sites; of the variables, only floating-point ones and shared arrays are "
               "sites";
    }

    const Technique& m_technique;
    std::string m_name;
    std::span<const Site> m_sites;
    const Facts& m_facts;
};

} // namespace

std::vector<Offer> offersFor(const Site& site, Techniques techniques, const Facts& facts) {
    std::vector<Offer> offers;
    for (const auto& technique : techniques)
        if (auto offer = offerOf(*technique, site, facts))
            offers.push_back(std::move(*offer));
    return offers;
}

Result<std::vector<PreparedChoice>> preparePlan(const Plan& plan, Techniques techniques, std::span<const Site> sites,
                                                const Facts& facts) {
    std::vector<std::string> names;
    for (const auto& technique : techniques)
        names.push_back(technique->info().name);
    const auto rankOf = [&](const Choice& choice) -> std::size_t {
        return std::ranges::find(names, choice.technique) - names.begin();
    };

    std::vector<PreparedChoice> prepared;
    for (const Choice& choice : plan) {
        if (rankOf(choice) == names.size())
            return badInput({}, fmt::format("there is no technique '{}'", choice.technique),
                            suggestName(choice.technique, names) + "\nif a plugin should add it, see 'leeway doctor'");
        const Technique& technique = *techniques[rankOf(choice)];
        ResolvedChoice resolved{{choice.technique, {}, LEEWAY_TRY(completeOptions(choice, technique.info()))}};
        for (const std::string& name : choice.sites) {
            const Site* site = LEEWAY_TRY(SiteFinder(technique, sites, facts).find(name));
            if (std::ranges::count(resolved.sites, site) > 0)
                return badInput(site->where, fmt::format("'{}' names '{}' twice", toString(choice), site->id));
            for (const PreparedChoice& other : prepared)
                if (site->kind == SiteKind::Barrier && std::ranges::count(other.resolved.sites, site) > 0)
                    return badInput(site->where,
                                    fmt::format("'{}' conflicts with '{}': both change this barrier",
                                                toString(other.resolved.choice), toString(choice)),
                                    "keep one of the two");
            resolved.sites.push_back(site);
            resolved.choice.sites.push_back(site->id);
        }
        std::vector<Form> forms = LEEWAY_TRY(technique.rewrite(facts, resolved));
        prepared.push_back({&technique, std::move(resolved), std::move(forms)});
    }
    std::ranges::sort(prepared, {}, [&](const PreparedChoice& one) {
        return std::tuple(rankOf(one.resolved.choice), one.resolved.sites.front()->where, one.resolved.choice);
    });
    return prepared;
}

} // namespace leeway
