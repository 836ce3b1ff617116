#include "core/technique/options.h"

#include "core/support/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace leeway {

namespace {

Result<std::string> checkValue(const OptionSpec& spec, const std::string& value, const std::string& technique) {
    if (spec.checkText)
        return spec.checkText(value).map_error([&](Error error) {
            error.message = fmt::format("{}: '{}': {}", technique, spec.key, error.message);
            return error;
        });
    if (std::ranges::count(spec.words, value) > 0)
        return value;
    if (spec.most == 0)
        return badInput({}, fmt::format("{}: '{}' cannot be '{}'", technique, spec.key, value),
                        fmt::format("it can be: {}", fmt::join(spec.words, ", ")));
    int number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error != std::errc() || end != value.data() + value.size() || number < spec.least || number > spec.most)
        return badInput({}, fmt::format("{}: '{}' must be {}a whole number from {} to {}, not '{}'", technique,
                                        spec.key, spec.words.empty() ? "" : spec.words.front() + " or ", spec.least,
                                        spec.most, value));
    return std::to_string(number);
}

} // namespace

bool applies(const OptionSpec& spec, std::span<const Choice::Option> options) {
    return !spec.onlyWith ||
           std::ranges::count(options, Choice::Option{spec.onlyWith->first, spec.onlyWith->second}) > 0;
}

Result<std::vector<Choice::Option>> completeOptions(const Choice& choice, const TechniqueInfo& info) {
    std::vector<std::string> keys;
    std::ranges::transform(info.options, std::back_inserter(keys), &OptionSpec::key);
    for (const Choice::Option& option : choice.options)
        if (std::ranges::count(keys, option.key) == 0)
            return badInput({}, fmt::format("{} has no key '{}'", info.name, option.key),
                            suggestName(option.key, keys));

    std::vector<Choice::Option> options;
    for (const OptionSpec& spec : info.options) {
        const auto given = std::ranges::find(choice.options, spec.key, &Choice::Option::key);
        if (!applies(spec, options)) {
            if (given == choice.options.end())
                continue;
            return badInput({}, fmt::format("{}: '{}' goes only with {}={}", info.name, spec.key, spec.onlyWith->first,
                                            spec.onlyWith->second));
        }
        if (given == choice.options.end() && !spec.byDefault)
            return badInput({}, fmt::format("{} needs '{}': {}", info.name, spec.key, spec.help),
                            fmt::format("write {}:{}={}", toString(choice), spec.key, spec.checkText ? "…" : "N"));
        const std::string& value = given == choice.options.end() ? *spec.byDefault : given->value;
        options.push_back({spec.key, LEEWAY_TRY(checkValue(spec, value, info.name))});
    }
    return options;
}

} // namespace leeway
