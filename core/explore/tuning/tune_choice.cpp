#include "core/explore/tuning/tune_choice.h"

#include "core/support/suggest.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

bool isTuning(const Choice& choice) {
    return choice.technique == tuneName;
}

Choice tuneChoiceOf(const TunedValue& value) {
    return {std::string(tuneName), {value.name}, {{"value", value.value}}};
}

Plan withoutTuning(Plan plan) {
    std::erase_if(plan, isTuning);
    return plan;
}

Result<std::vector<TunedValue>> tunedValuesOf(const Plan& plan, const Workload& workload) {
    const std::span<const Tunable> tunables = tunablesOf(workload);
    std::vector<std::string> names;
    std::ranges::transform(tunables, std::back_inserter(names), &Tunable::name);
    std::map<std::size_t, std::string> given;
    for (const Choice& choice : plan) {
        if (!isTuning(choice))
            continue;
        if (choice.options.size() != 1 || choice.options.front().key != "value")
            return badInput({}, "tune takes one key, 'value'",
                            fmt::format("write tune:{}:value=N", choice.sites.front()));
        for (const std::string& name : choice.sites) {
            const std::size_t index = std::ranges::find(names, name) - names.begin();
            if (index == names.size())
                return badInput({workload.path}, fmt::format("[tune] does not list '{}'", name),
                                names.empty() ? fmt::format("add [tune] with {} = [its values]", name)
                                              : suggestName(name, names));
            if (!given.emplace(index, LEEWAY_TRY(checkTunedValue(tunables[index], choice.options.front().value)))
                     .second)
                return badInput({}, fmt::format("the plan tunes '{}' twice", name), "keep one of the two");
        }
    }
    std::vector<TunedValue> values;
    values.reserve(given.size());
    for (const auto& [index, value] : given)
        values.push_back({names[index], value});
    if (!values.empty())
        LEEWAY_TRY(withTunedValues(workload, values));
    return values;
}

} // namespace leeway
