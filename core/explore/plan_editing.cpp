#include "core/explore/plan_editing.h"

#include "core/technique/options.h"

#include <algorithm>

namespace leeway {

const Choice* findChoice(const Plan& plan, std::string_view technique, const std::string& siteId) {
    const auto found = std::ranges::find_if(plan, [&](const Choice& choice) {
        return choice.technique == technique && std::ranges::count(choice.sites, siteId) > 0;
    });
    return found == plan.end() ? nullptr : &*found;
}

Plan withoutChoice(const Plan& plan, std::string_view technique, const std::string& siteId) {
    Plan edited = plan;
    for (Choice& choice : edited)
        if (choice.technique == technique)
            std::erase(choice.sites, siteId);
    std::erase_if(edited, [](const Choice& choice) { return choice.sites.empty(); });
    return edited;
}

Plan withChoice(const Plan& plan, const TechniqueInfo& technique, const std::string& siteId,
                std::vector<Choice::Option> options) {
    std::vector<Choice::Option> spelled;
    for (const OptionSpec& spec : technique.options) {
        if (!applies(spec, spelled))
            continue;
        const auto given = std::ranges::find(options, spec.key, &Choice::Option::key);
        if (given != options.end())
            spelled.push_back(*given);
        else if (spec.byDefault)
            spelled.push_back({spec.key, *spec.byDefault});
    }
    Plan edited = withoutChoice(plan, technique.name, siteId);
    const auto group = std::ranges::find_if(edited, [&](const Choice& choice) {
        return technique.groupsSites && choice.technique == technique.name && choice.options == spelled;
    });
    if (group != edited.end())
        group->sites.push_back(siteId);
    else
        edited.push_back({technique.name, {siteId}, std::move(spelled)});
    return edited;
}

} // namespace leeway
