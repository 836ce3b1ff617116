#include "core/technique/plan.h"

#include "core/workload/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace leeway {

namespace {

using text::trimmed;

/// Splits at `separator`, but not inside brackets or quotes, or at `::`. Nothing if those do not close.
/// Angle brackets count only before an `=`: after it they are comparisons.
std::optional<std::vector<std::string>> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    std::string open;
    std::size_t start = 0;
    bool inValue = false;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (!open.empty() && c == open.back()) {
            open.pop_back();
        } else if (!open.empty() && (open.back() == '"' || open.back() == '\'')) {
            continue;
        } else if (const auto kind = std::string_view("([{\"'<").find(c); kind < (inValue ? 5U : 6U)) {
            open.push_back(")]}\"'>"[kind]);
        } else if (text.substr(i, 2) == "::") {
            ++i;
        } else if (open.empty() && c == '=') {
            inValue = true;
        } else if (open.empty() && c == separator) {
            parts.emplace_back(trimmed(text.substr(start, i - start)));
            start = i + 1;
            inValue = false;
        }
    }
    if (!open.empty())
        return std::nullopt;
    parts.emplace_back(trimmed(text.substr(start)));
    return parts;
}

} // namespace

Result<Choice> parseChoice(std::string_view text) {
    const auto refuse = [&](std::string_view cause) {
        return badInput({}, fmt::format("choice '{}': {}", text, cause),
                        "write TECHNIQUE:SITE[,SITE…][:KEY=VALUE]…, for example precision:acc:to=bf16");
    };
    const auto parts = split(text, ':');
    if (!parts)
        return refuse("a bracket or a quote is not closed");
    if (parts->front().empty())
        return refuse("it names no technique");
    if (parts->size() < 2 || (*parts)[1].empty() || (*parts)[1].find('=') != std::string::npos)
        return refuse("it names no site");

    Choice choice{.technique = parts->front(), .sites = split((*parts)[1], ',').value()};
    if (std::ranges::any_of(choice.sites, &std::string::empty))
        return refuse("a site is missing beside a comma");
    for (const std::string& setting : std::span(*parts).subspan(2)) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos || equals == 0 || equals + 1 == setting.size())
            return refuse(fmt::format("'{}' is not KEY=VALUE", setting));
        Choice::Option option{std::string(trimmed(setting.substr(0, equals))),
                              std::string(trimmed(setting.substr(equals + 1)))};
        if (std::ranges::count(choice.options, option.key, &Choice::Option::key) > 0)
            return refuse(fmt::format("'{}' is set twice", option.key));
        choice.options.push_back(std::move(option));
    }
    return choice;
}

Result<Plan> parsePlan(std::span<const std::string> choices) {
    Plan plan;
    for (const std::string& text : choices)
        plan.push_back(LEEWAY_TRY(parseChoice(text)));
    return plan;
}

std::string toString(const Choice& choice) {
    std::string text = fmt::format("{}:{}", choice.technique, fmt::join(choice.sites, ","));
    for (const Choice::Option& option : choice.options)
        text += fmt::format(":{}={}", option.key, option.value);
    return text;
}

std::vector<std::string> toStrings(const Plan& plan) {
    std::vector<std::string> texts;
    texts.reserve(plan.size());
    for (const Choice& choice : plan)
        texts.push_back(toString(choice));
    return texts;
}

std::string choicesText(const Plan& plan) {
    return fmt::to_string(fmt::join(toStrings(plan), " "));
}

} // namespace leeway
