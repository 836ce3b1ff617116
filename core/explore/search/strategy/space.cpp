#include "core/explore/search/strategy/space.h"

#include <algorithm>

namespace leeway::search {

std::optional<std::size_t> Space::addKnob(std::string name, std::vector<Move> settings,
                                          std::optional<std::size_t> partOf) {
    if (settings.empty())
        return std::nullopt;
    Knob& knob = knobs.emplace_back(Knob{std::move(name), {}, partOf});
    for (Move& move : settings) {
        move.knob = knobs.size() - 1;
        knob.moves.push_back(moves.size());
        moves.push_back(std::move(move));
    }
    return knobs.size() - 1;
}

Plan Space::planOf(const Point& point) const {
    Plan plan;
    for (const MoveId move : point) {
        for (const Choice& choice : moves[move].choices) {
            const auto group = std::ranges::find_if(plan, [&](const Choice& other) {
                return other.technique == choice.technique && other.options == choice.options;
            });
            if (group != plan.end() && std::ranges::count(groupingTechniques, choice.technique) > 0)
                group->sites.insert(group->sites.end(), choice.sites.begin(), choice.sites.end());
            else
                plan.push_back(choice);
        }
    }
    plan.insert(plan.begin(), base.begin(), base.end());
    return plan;
}

Point Space::with(Point point, MoveId move) const {
    std::erase_if(point, [&](MoveId other) { return moves[other].knob == moves[move].knob; });
    point.insert(std::ranges::lower_bound(point, move), move);
    return point;
}

double Space::size() const {
    double combinations = 1;
    for (const Knob& knob : knobs)
        combinations *= 1 + static_cast<double>(knob.moves.size());
    return combinations;
}

} // namespace leeway::search
