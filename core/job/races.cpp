#include "core/job/races.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace leeway {

namespace {

auto pairOf(const Race& race) {
    return std::tuple(race.sides[0].where, race.sides[1].where, race.sides[0].action, race.sides[1].action, race.kernel,
                      race.isShared, race.isShared ? race.array : "");
}

} // namespace

bool isSamePair(const Race& one, const Race& other) {
    return pairOf(one) == pairOf(other);
}

bool isGraver(const Race& one, const Race& other) {
    return std::tie(one.kind, one.isWithinWarp) < std::tie(other.kind, other.isWithinWarp);
}

void addRace(std::vector<Race>& races, Race race) {
    const auto known = std::ranges::find_if(races, [&](const Race& other) { return isSamePair(race, other); });
    if (known != races.end()) {
        if (!isGraver(race, *known)) {
            known->times += isGraver(*known, race) ? 0 : race.times;
            return;
        }
        races.erase(known);
    }
    const auto comesBefore = [](const Race& one, const Race& other) {
        return isGraver(one, other) || (!isGraver(other, one) && pairOf(one) < pairOf(other));
    };
    const auto place = std::ranges::upper_bound(races, race, comesBefore);
    races.insert(place, std::move(race));
}

std::string_view verbOf(Race::Action action) {
    constexpr std::array<std::string_view, 3> verbs{"writes", "updates", "reads"};
    return verbs[static_cast<std::size_t>(action)];
}

std::string memoryText(const Race& race) {
    if (race.array.empty())
        return race.isShared ? "dynamic shared memory" : "the heap";
    return fmt::format("{} '{}'", race.isShared ? "shared" : "global", race.array);
}

std::string toString(const Race& race) {
    const auto& [first, second] = race.sides;
    return fmt::format("{}:{} {} and {}:{} {} {}", first.where.file, first.where.line, verbOf(first.action),
                       second.where.file, second.where.line, verbOf(second.action), memoryText(race));
}

} // namespace leeway
