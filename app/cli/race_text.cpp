#include "app/cli/race_text.h"

#include "core/explore/races/race_check.h"
#include "core/job/races.h"

#include <fmt/core.h>

namespace leeway::cli {

namespace {

constexpr std::size_t mostListed = 20;

std::string sideText(const Race::Side& side) {
    return fmt::format("{}:{} {}", side.where.file, side.where.line, verbOf(side.action));
}

std::string checkText(std::string_view side, const RaceCheck& check) {
    std::string text = fmt::format(
        "{} (emulated, {}): {}{}\n", side, coverageText(check), countText(check),
        check.schedules.empty() && !check.isWhole && !check.races.empty() ? "; --schedules 6 checks every block" : "");
    for (const RaceCheck::Found& found : std::span(check.races).first(std::min(check.races.size(), mostListed)))
        text += fmt::format("  {} and {} {}\n    {}\n", sideText(found.race.sides[0]), sideText(found.race.sides[1]),
                            detailText(found), exampleText(found.race));
    if (check.races.size() > mostListed)
        text += fmt::format("  and {} more, which --json lists\n", check.races.size() - mostListed);
    for (const RaceCheck::Barrier& barrier : check.barriers)
        text += fmt::format("  {} {}\n", barrier.site, verdictText(barrier));
    for (const std::string& sentence : scheduleSentences(check))
        text += "  " + sentence + "\n";
    return text;
}

} // namespace

std::string racesText(const Comparison& comparison) {
    std::string text;
    for (const Variant* shown : {&comparison.baseline, comparison.variant})
        if (shown && shown->figures.races)
            text += checkText(shown == comparison.variant ? "variant" : "baseline", *shown->figures.races);
    return text.empty() ? text : "\n" + text;
}

} // namespace leeway::cli
