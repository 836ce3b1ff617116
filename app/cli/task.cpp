#include "app/cli/task.h"

#include "core/labs/lab.h"
#include "core/support/suggest.h"

#include <algorithm>
#include <iostream>

namespace leeway::cli {

void note(std::span<const std::string> sentences) {
    for (const std::string& sentence : sentences)
        std::cerr << "note: " << sentence << '\n';
}

Result<void> Task::read() {
    if (arguments.verb != Verb::Lab && labs::isLabPath(arguments.input))
        return badInput({arguments.input}, "this is a lab, and not a workload or an exploration",
                        "work through it in leeway-gui, or check it with 'leeway lab'");
    if (isExplorationPath(arguments.input)) {
        saved = LEEWAY_TRY(loadExploration(arguments.input));
        saved->settings.insert(saved->settings.end(), arguments.settings.begin(), arguments.settings.end());
        warnings = changesOnDisk(*saved);
        note(warnings);
    }
    if (arguments.variant) {
        if (!saved)
            return badInput({arguments.input}, "--variant needs a saved exploration, and this is a workload");
        std::vector<std::string> names;
        std::ranges::transform(saved->variants, std::back_inserter(names), &Variant::name);
        const auto found = std::ranges::find(saved->variants, *arguments.variant, &Variant::name);
        if (found == saved->variants.end())
            return badInput({arguments.input}, "there is no variant named '" + *arguments.variant + "'",
                            suggestName(*arguments.variant, names));
        savedVariant = *found;
        plan = found->plan;
    }
    std::ranges::move(LEEWAY_TRY(parsePlan(arguments.choices)), std::back_inserter(plan));
    return {};
}

Result<Environment> Task::environment() const {
    Environment environment = LEEWAY_TRY(makeEnvironment(arguments.environment, control));
    // Without a GPU or --device, a saved exploration stays with the card that it was made for.
    if (saved && !saved->variants.empty() && arguments.environment.device.empty() && !environment.backend->gpu())
        environment.card =
            findCard(savedVariant.value_or(saved->variants.front()).figures.device).value_or(environment.card);
    return environment;
}

Result<Explorer> Task::openExplorer() {
    Environment made = LEEWAY_TRY(environment());
    device = made.card.name;
    return saved ? Explorer::open(*saved, std::move(made), control)
                 : Explorer::open(arguments.input, arguments.settings, std::move(made), control);
}

} // namespace leeway::cli
