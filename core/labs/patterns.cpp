#include "core/labs/patterns.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::labs {

namespace {

constexpr std::string_view anySite = "*";

bool reaches(const Choice& choice, std::string_view site) {
    return std::ranges::any_of(choice.sites, [&](const std::string& id) { return namesSite(site, id); });
}

/// Nothing if the choice has each of the pattern's options.
std::optional<std::string> wrongOption(const Choice& choice, const Choice& pattern) {
    for (const Choice::Option& wanted : pattern.options) {
        const auto given = std::ranges::find(choice.options, wanted.key, &Choice::Option::key);
        if (given == choice.options.end())
            return fmt::format("{} is not {}", wanted.key, wanted.value);
        if (given->value != wanted.value)
            return fmt::format("{} is {}, not {}", wanted.key, given->value, wanted.value);
    }
    return std::nullopt;
}

} // namespace

Result<Choice> parsePattern(std::string_view text) {
    return parseChoice(text.find(':') == std::string_view::npos ? fmt::format("{}:{}", text, anySite) : text);
}

bool namesSite(std::string_view name, std::string_view id) {
    return name == anySite || id == name || id.ends_with('.' + std::string(name));
}

std::optional<std::string> whatIsLacking(const Plan& plan, const Choice& pattern) {
    for (const std::string& site : pattern.sites) {
        std::optional<std::string> lack = site == anySite ? fmt::format("{} is not on yet", pattern.technique)
                                                          : fmt::format("it is not on for {} yet", site);
        for (const Choice& choice : plan)
            if (lack && choice.technique == pattern.technique && reaches(choice, site))
                lack = wrongOption(choice, pattern);
        if (lack)
            return lack;
    }
    return std::nullopt;
}

std::optional<std::string> whatIsExtra(const Plan& plan, std::span<const Choice> patterns) {
    std::vector<std::string> extra;
    for (const Choice& choice : plan) {
        for (const std::string& id : choice.sites) {
            const auto allows = [&](const Choice& pattern) {
                return pattern.technique == choice.technique &&
                       std::ranges::any_of(pattern.sites, [&](const std::string& site) { return namesSite(site, id); });
            };
            if (std::ranges::none_of(patterns, allows))
                extra.push_back(choice.technique + " on " + id);
        }
    }
    return extra.empty() ? std::nullopt : std::optional(fmt::format("switch off {}", fmt::join(extra, ", ")));
}

std::string patternText(const Choice& pattern) {
    std::string text = fmt::format("`{}`", pattern.technique);
    if (pattern.sites.front() != anySite)
        text += fmt::format(" on `{}`", fmt::join(pattern.sites, "`, `"));
    for (const Choice::Option& option : pattern.options)
        text += fmt::format("{} `{}={}`", &option == pattern.options.data() ? ", with" : ",", option.key, option.value);
    return text;
}

} // namespace leeway::labs
