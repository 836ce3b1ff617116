#include "core/explore/races/race_json.h"

#include "core/explore/figures_json.h"
#include "core/job/result_fields.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace leeway {

using Json = nlohmann::ordered_json;

namespace {

using job_fields::Names;
using job_fields::namesOf;

Names namesOf(RaceCheck::Barrier::Guards) {
    static constexpr std::array<std::string_view, 5> names{"between_warps", "within_warp", "same_values", "nothing",
                                                           "unknown"};
    return names;
}

template <typename Enum>
std::string_view wordOf(Enum value) {
    return namesOf(value)[static_cast<std::size_t>(value)];
}

/// A word from a later release stands for the first.
template <typename Enum>
Enum named(const Json& word) {
    const Names names = namesOf(Enum{});
    const auto found = std::ranges::find(names, word.get<std::string>());
    return found == names.end() ? Enum{} : static_cast<Enum>(found - names.begin());
}

Json listOf(const Dim3& index) {
    return {index.x, index.y, index.z};
}

Dim3 indexFrom(const Json& list) {
    return {list.at(0), list.at(1), list.at(2)};
}

Json pairJson(const RaceCheck::Found& found) {
    const Race& race = found.race;
    Json json{
        {"kernel", race.kernel}, {"kind", wordOf(race.kind)},        {"space", race.isShared ? "shared" : "global"},
        {"array", race.array},   {"within_warp", race.isWithinWarp}, {"in_baseline", found.isInBaseline},
        {"times", race.times},   {"block", listOf(race.block)},      {"offset_bytes", race.offsetBytes}};
    for (const Race::Side& side : race.sides)
        json["accesses"].push_back({{"file", side.where.file},
                                    {"line", side.where.line},
                                    {"action", wordOf(side.action)},
                                    {"thread", listOf(side.thread)}});
    return json;
}

RaceCheck::Found pairFrom(const Json& json) {
    Race race{.kernel = json.at("kernel"),
              .kind = named<Race::Kind>(json.at("kind")),
              .isWithinWarp = json.at("within_warp"),
              .isShared = json.at("space") == "shared",
              .array = json.at("array"),
              .times = json.at("times"),
              .block = indexFrom(json.at("block")),
              .offsetBytes = json.at("offset_bytes")};
    for (std::size_t index = 0; index < race.sides.size(); ++index) {
        const Json& side = json.at("accesses").at(index);
        race.sides[index] = {
            {side.at("file"), side.at("line")}, named<Race::Action>(side.at("action")), indexFrom(side.at("thread"))};
    }
    return {race, json.at("in_baseline")};
}

} // namespace

Json toJson(const RaceCheck& check) {
    Json json{{"basis", "emulated"},       {"blocks_checked", check.blocksChecked},
              {"blocks", check.blocks},    {"sampled", !check.isWhole},
              {"seed", check.seed},        {"pairs", Json::array()},
              {"barriers", Json::array()}, {"schedules", Json::array()}};
    for (const RaceCheck::Found& found : check.races)
        json["pairs"].push_back(pairJson(found));
    for (const RaceCheck::Barrier& barrier : check.barriers)
        json["barriers"].push_back({{"site", barrier.site},
                                    {"file", barrier.where.file},
                                    {"line", barrier.where.line},
                                    {"mode", barrier.mode},
                                    {"guards", wordOf(barrier.guards)}});
    for (const RaceCheck::Schedule& schedule : check.schedules) {
        json["schedules"].push_back(
            {{"order", wordOf(schedule.order)}, {"poisoned", schedule.isPoisoned}, {"error", orNull(schedule.error)}});
        if (!schedule.failure.empty())
            json["schedules"].back()["failure"] = schedule.failure;
    }
    if (check.schedules.empty())
        return json;
    const std::optional<double> worst = check.worstError();
    json["worst_error"] = orNull(worst);
    json["least_error"] = orNull(check.leastError());
    json["spread"] = worst ? Json(*worst - check.leastError().value_or(0)) : Json();
    json["gives_error"] = check.givesError;
    return json;
}

RaceCheck raceCheckFromJson(const Json& json) {
    RaceCheck check{.blocksChecked = json.at("blocks_checked"),
                    .blocks = json.at("blocks"),
                    .isWhole = !json.at("sampled").get<bool>(),
                    .seed = json.at("seed"),
                    .givesError = json.value("gives_error", false)};
    std::ranges::transform(json.at("pairs"), std::back_inserter(check.races), pairFrom);
    for (const Json& barrier : json.at("barriers"))
        check.barriers.push_back({barrier.at("site"),
                                  {barrier.at("file"), barrier.at("line")},
                                  barrier.at("mode"),
                                  named<RaceCheck::Barrier::Guards>(barrier.at("guards"))});
    for (const Json& schedule : json.at("schedules")) {
        const Json& error = schedule.at("error");
        check.schedules.push_back({named<WarpOrder>(schedule.at("order")), schedule.at("poisoned"),
                                   error.is_null() ? std::nullopt : std::optional(error.get<double>()),
                                   schedule.value("failure", "")});
    }
    return check;
}

} // namespace leeway
