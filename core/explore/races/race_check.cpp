#include "core/explore/races/race_check.h"

#include "core/job/races.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

using Guards = RaceCheck::Barrier::Guards;

std::string percent(double fraction) {
    const double value = fraction * 100;
    return value >= 100 && value < 1e7 ? fmt::format("{:.0f} %", value) : fmt::format("{:.3g} %", value);
}

std::string indexText(const Dim3& index) {
    return fmt::format("({}, {}, {})", index.x, index.y, index.z);
}

std::string errorRangeText(const RaceCheck& check) {
    const std::optional<double> least = check.leastError();
    const std::optional<double> worst = check.worstError();
    if (least && least == worst)
        return fmt::format("the error is {} in each", percent(*worst));
    if (least && worst)
        return fmt::format("the worst error is {} and the least {}, a spread of {}", percent(*worst), percent(*least),
                           percent(*worst - *least));
    double most = 0;
    int unfinished = 0;
    for (const RaceCheck::Schedule& schedule : check.schedules) {
        most = std::max(most, schedule.error.value_or(0));
        unfinished += schedule.error ? 0 : 1;
    }
    if (!least)
        return "none has a finite error";
    return fmt::format("the error is not finite in {}, and otherwise {}", unfinished,
                       most == *least ? percent(most) : fmt::format("from {} to {}", percent(*least), percent(most)));
}

} // namespace

std::size_t RaceCheck::count() const {
    return std::ranges::count_if(races, [](const Found& found) { return found.race.kind != Race::Kind::SameValue; });
}

std::optional<double> RaceCheck::worstError() const {
    double worst = 0;
    for (const Schedule& schedule : schedules) {
        if (!schedule.error)
            return std::nullopt;
        worst = std::max(worst, *schedule.error);
    }
    return worst;
}

std::optional<double> RaceCheck::leastError() const {
    std::optional<double> least;
    for (const Schedule& schedule : schedules)
        if (schedule.error && (!least || *schedule.error < *least))
            least = schedule.error;
    return least;
}

bool isErrorMeasured(const Figures& figures) {
    return figures.time.basis == TimeBasis::Measured && !(figures.races && figures.races->givesError);
}

std::string countText(const RaceCheck& check) {
    const std::size_t count = check.count();
    const std::size_t others = check.races.size() - count;
    return (count == 0 ? "no race" : fmt::format("{} race{}", count, count == 1 ? "" : "s")) +
           (others == 0 ? "" : fmt::format(", {} same-value pair{}", others, others == 1 ? "" : "s"));
}

std::string coverageText(const RaceCheck& check) {
    if (check.blocksChecked < check.blocks)
        return fmt::format("a sample of {} of {} blocks", check.blocksChecked, check.blocks);
    return check.isWhole ? "every block" : "part of every block";
}

std::string detailText(const RaceCheck::Found& found) {
    const Race& race = found.race;
    constexpr std::array<std::string_view, 3> kinds{"", ", both atomic or volatile", ", the same value either way"};
    return fmt::format("{}, {}{}{}", memoryText(race), race.isWithinWarp ? "within a warp" : "between warps",
                       kinds[static_cast<std::size_t>(race.kind)], found.isInBaseline ? ", in the baseline too" : "");
}

std::string exampleText(const Race& race) {
    return fmt::format("first at byte {}, by threads {} and {} of block {} of '{}'", race.offsetBytes,
                       indexText(race.sides[0].thread), indexText(race.sides[1].thread), indexText(race.block),
                       race.kernel);
}

std::string verdictText(const RaceCheck::Barrier& barrier) {
    const std::string_view where = barrier.mode == "warp"    ? " between warps"
                                   : barrier.mode == "every" ? " on the passes that are skipped"
                                                             : "";
    switch (barrier.guards) {
    case Guards::BetweenWarps: return fmt::format("is needed{}", where);
    case Guards::WithinWarp:
        return fmt::format("orders only the threads of one warp{}, which mode=warp does too", where);
    case Guards::SameValues: return fmt::format("guards only same-value writes{} on this input", where);
    case Guards::Nothing: return fmt::format("guards nothing{} on this input", where);
    case Guards::Unknown: break;
    }
    return "could not be checked to the end";
}

std::vector<std::string> scheduleSentences(const RaceCheck& check) {
    if (check.schedules.empty())
        return {};
    std::vector<std::string> sentences{
        fmt::format("over {} schedules (seed {}) {}", check.schedules.size(), check.seed, errorRangeText(check))};
    const auto failed = std::ranges::find_if(check.schedules, [](const auto& one) { return !one.failure.empty(); });
    const auto lostToPoison = [](const RaceCheck::Schedule& one) { return one.isPoisoned && !one.error; };
    if (failed != check.schedules.end())
        sentences.push_back("a schedule fails: " + failed->failure);
    else if (check.schedules.front().error && std::ranges::any_of(check.schedules, lostToPoison))
        sentences.emplace_back("shared memory is NaN until it is written; on a card it holds what another block left");

    const bool hasNewRace = std::ranges::any_of(check.races, [](const RaceCheck::Found& found) {
        return !found.isInBaseline && found.race.kind != Race::Kind::SameValue;
    });
    const auto isIdle = [](const RaceCheck::Barrier& one) {
        return one.guards == Guards::Nothing || one.guards == Guards::SameValues;
    };
    if (hasNewRace && check.barriers.size() > 1 && std::ranges::all_of(check.barriers, isIdle))
        sentences.emplace_back("each of these barriers can go alone, but not all together");
    if (check.count() == 0 && check.worstError() && check.worstError() != check.leastError())
        sentences.emplace_back("with no race, the spread comes from the order of atomic or volatile accesses");
    if (check.count() > 0 && check.worstError() == 0.0)
        sentences.emplace_back("these schedules leave the outputs as they were, which does not make a race safe");
    return sentences;
}

} // namespace leeway
