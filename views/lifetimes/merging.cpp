#include "views/lifetimes/merging.h"

#include "core/explore/plan_editing.h"
#include "views/common/wording.h"
#include "views/sites/choice_editor.h"

#include <algorithm>

namespace leeway::views {

namespace {

constexpr std::string_view mergeTechnique = "merge";

const SiteOffers* findSite(const Inventory& inventory, const std::string& id) {
    const auto found = std::ranges::find(inventory.sites, id, [](const SiteOffers& one) { return one.site.id; });
    return found == inventory.sites.end() ? nullptr : &*found;
}

const Offer* mergeOffer(const SiteOffers* site) {
    if (!site)
        return nullptr;
    const auto found = std::ranges::find(site->offers, mergeTechnique, &Offer::technique);
    return found == site->offers.end() ? nullptr : &*found;
}

/// An array or a vector has values of its own to pair.
bool isLoneNumber(const Inventory& inventory, std::span<const std::string> sites) {
    const SiteOffers* only = sites.size() == 1 ? findSite(inventory, sites.front()) : nullptr;
    return only && only->site.kind == SiteKind::Variable && (only->site.type == "f32" || only->site.type == "f64");
}

} // namespace

QString whyNotMerge(const Inventory& inventory, std::span<const std::string> sites) {
    for (const std::string& id : sites) {
        const Offer* offer = mergeOffer(findSite(inventory, id));
        if (!offer || offer->declined)
            return qs(id) + " cannot be merged" + (offer ? ": " + qs(*offer->declined) : "") + '.';
    }
    if (sites.empty() || isLoneNumber(inventory, sites))
        return "Select an array, or with Ctrl two floating-point variables, to put two values in each register.";
    return {};
}

Plan withMerge(const Plan& plan, const Inventory& inventory, std::span<const std::string> sites,
               const std::string& format) {
    const auto technique = std::ranges::find(inventory.techniques, mergeTechnique, &TechniqueInfo::name);
    std::vector<Choice::Option> options = startingOptions(*technique, *mergeOffer(findSite(inventory, sites.front())));
    for (Choice::Option& option : options)
        if (option.key == "as" && !format.empty())
            option.value = format;
    Plan edited = withoutMerge(plan, inventory, sites);
    Plan added;
    for (const std::string& id : sites) {
        edited = withoutChoice(edited, "precision", id);
        added = withChoice(added, *technique, id, options);
    }
    edited.insert(edited.end(), added.begin(), added.end());
    return edited;
}

bool areMerged(const Plan& plan, std::span<const std::string> sites) {
    const Choice* first = sites.empty() ? nullptr : findChoice(plan, mergeTechnique, sites.front());
    return first &&
           std::ranges::all_of(sites, [&](const auto& id) { return findChoice(plan, mergeTechnique, id) == first; });
}

Plan withoutMerge(const Plan& plan, const Inventory& inventory, std::span<const std::string> sites) {
    Plan edited = plan;
    for (const std::string& id : sites) {
        const Choice* choice = findChoice(edited, mergeTechnique, id);
        std::vector<std::string> partners = choice ? choice->sites : std::vector<std::string>();
        std::erase(partners, id);
        edited = withoutChoice(edited, mergeTechnique, id);
        if (isLoneNumber(inventory, partners))
            edited = withoutChoice(edited, mergeTechnique, partners.front());
    }
    return edited;
}

} // namespace leeway::views
