#include "core/explore/perforation/gallery.h"

#include "core/explore/perforation/pattern.h"
#include "core/explore/plan_editing.h"
#include "core/technique/options.h"

#include <algorithm>

namespace leeway {

std::vector<PerforationSite> perforationSitesOf(const Inventory& inventory) {
    std::vector<PerforationSite> sites;
    for (const auto& [site, offers] : inventory.sites)
        for (const Offer& offer : offers)
            if (perforatesData(offer.technique) && !offer.declined)
                sites.push_back({offer.technique, site.id});
    std::ranges::stable_partition(sites,
                                  [](const PerforationSite& site) { return site.technique == "perforate-output"; });
    return sites;
}

Result<Gallery> galleryOf(const Inventory& inventory, const Plan& plan, const PerforationSite& site,
                          std::span<const Choice::Option> settings) {
    const auto technique = std::ranges::find(inventory.techniques, site.technique, &TechniqueInfo::name);
    const auto shape = inventory.bufferShapes.find(site.buffer);
    if (technique == inventory.techniques.end() || !perforatesData(site.technique) ||
        shape == inventory.bufferShapes.end())
        return badInput({}, site.technique + " does not perforate '" + site.buffer + "'");
    const auto wordsOf = [&](std::string_view key) {
        return std::ranges::find(technique->options, key, &OptionSpec::key)->words;
    };
    const auto optionsOf = [&](const std::string& scheme, const std::string& fill) {
        Choice choice{site.technique, {site.buffer}, {{"scheme", scheme}, {"fill", fill}}};
        std::ranges::copy_if(settings, std::back_inserter(choice.options),
                             [&](const Choice::Option& option) { return option.key != "keep" || scheme == "custom"; });
        return completeOptions(choice, *technique);
    };

    Gallery gallery{.fills = wordsOf("fill"), .others = withoutChoice(plan, site.technique, site.buffer)};
    const Choice* applied = findChoice(plan, site.technique, site.buffer);
    const auto patternOf = [&](std::span<const Choice::Option> options) {
        return perforationOf(options, shape->second);
    };
    std::vector<std::string> schemes;
    for (const std::string& scheme : wordsOf("scheme")) {
        if (scheme == "custom" && std::ranges::count(settings, "keep", &Choice::Option::key) == 0)
            continue;
        const Perforation pattern = LEEWAY_TRY(optionsOf(scheme, gallery.fills.front()).and_then(patternOf));
        if (std::ranges::count(gallery.schemes, pattern) > 0)
            continue;
        gallery.schemes.push_back(pattern);
        schemes.push_back(scheme);
    }
    for (std::size_t fill = 0; fill < gallery.fills.size(); ++fill) {
        for (std::size_t scheme = 0; scheme < schemes.size(); ++scheme) {
            const auto options = LEEWAY_TRY(optionsOf(schemes[scheme], gallery.fills[fill]));
            const auto own = applied ? patternOf(applied->options) : badInput({}, {});
            Gallery::Cell cell{scheme, fill, withChoice(plan, *technique, site.buffer, options),
                               own && *own == LEEWAY_TRY(patternOf(options))};
            std::ranges::sort(cell.plan);
            gallery.cells.push_back(std::move(cell));
        }
    }
    return gallery;
}

Result<Exhibit> exhibitOf(Explorer& explorer, const Plan& plan, const Control& control) {
    Exhibit exhibit{.references = LEEWAY_TRY(explorer.evaluate({}, control)).outputs};
    exhibit.variant = explorer.evaluate(plan, control);
    if (!exhibit.variant)
        return exhibit.variant.error().kind == ErrorKind::Cancelled ? Result<Exhibit>(cancelled()) : exhibit;
    for (const auto& [name, quality] : exhibit.variant->figures.outputs)
        if (quality.yardstick)
            exhibit.references[name] = quality.yardstick->values;
    return exhibit;
}

} // namespace leeway
