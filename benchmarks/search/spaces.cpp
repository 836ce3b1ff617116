#include "benchmarks/search/spaces.h"

#include "core/explore/search/conflicts.h"
#include "core/explore/search/screener.h"
#include "core/explore/search/space_builder.h"

#include <fmt/format.h>

#include <fstream>
#include <random>
#include <set>

namespace leeway::search {

namespace {

constexpr std::size_t leastPlans = 1000;
constexpr std::size_t mostPlans = 1150;

/// A knob at random, then one of its moves at random, until the plans without conflicts are enough.
std::vector<Point> drawPoints(Explorer& explorer, const Space& whole) {
    Conflicts conflicts(explorer.parts().builder);
    std::mt19937 random(1);
    std::vector<Point> points{{}};
    std::set<MoveId> drawn;
    for (std::size_t draw = 0; points.size() < leastPlans && draw < 100 * whole.moves.size(); ++draw) {
        const Knob& knob = whole.knobs[random() % whole.knobs.size()];
        const MoveId move = knob.moves[random() % knob.moves.size()];
        if (knob.partOf || !drawn.insert(move).second)
            continue;
        std::vector<Point> more;
        for (auto point = points.begin(); point != points.end() && points.size() + more.size() <= mostPlans; ++point)
            if (Point longer = whole.with(*point, move);
                longer.size() > point->size() && conflicts.allow(whole.planOf(longer)))
                more.push_back(std::move(longer));
        if (points.size() + more.size() <= mostPlans)
            points.insert(points.end(), more.begin(), more.end());
    }
    return points;
}

/// The space of the moves that some points have. They are renumbered to match.
Space narrowed(const Space& whole, std::vector<Point>& points) {
    std::map<MoveId, MoveId> numbers;
    for (const Point& point : points)
        for (const MoveId move : point)
            numbers[move] = 0;
    Space space{.groupingTechniques = whole.groupingTechniques};
    for (const Knob& knob : whole.knobs) {
        std::vector<Move> moves;
        for (const MoveId move : knob.moves) {
            if (!numbers.contains(move))
                continue;
            numbers[move] = space.moves.size() + moves.size();
            moves.push_back(whole.moves[move]);
        }
        space.addKnob(knob.name, std::move(moves));
    }
    for (Point& point : points)
        for (MoveId& move : point)
            move = numbers[move];
    return space;
}

} // namespace

Result<Enumerated> enumerate(Explorer& explorer, std::vector<std::string> techniques,
                             const std::filesystem::path& table) {
    if (techniques.empty())
        techniques = searchableTechniques(explorer.inventory());
    // A merge takes some ten compilations for each plan.
    std::erase(techniques, "merge");
    std::vector<Pruned> pruned;
    const Space whole = LEEWAY_TRY(buildSpace(explorer, {}, techniques, pruned, {}));
    std::vector<Point> points = drawPoints(explorer, whole);
    if (points.size() < leastPlans)
        return badInput({}, fmt::format("the space has only {} plans", points.size()));
    Enumerated all{narrowed(whole, points)};

    // A line has the speed-up, or 0 for a failure; the error; and the plan.
    std::map<std::string, std::pair<double, double>> known;
    std::ifstream kept(table);
    for (std::string gain, error, plan; kept >> gain >> error && std::getline(kept, plan) && !kept.eof();)
        known[plan.substr(1)] = {std::stod(gain), std::stod(error)};
    std::vector<Screener::Request> missing;
    for (const Point& point : points)
        if (const Plan plan = all.space.planOf(point); !known.contains(choicesText(plan)))
            missing.push_back({plan});
    // Those with the same tuned values go together, since each such set is opened anew.
    std::ranges::stable_sort(missing, {}, [&](const Screener::Request& request) {
        Plan tuned = request.plan;
        std::erase_if(tuned, std::not_fn(isTuning));
        return tuned;
    });
    std::ofstream added(table, std::ios::app);
    if (!added)
        return badInput({table}, "cannot write the table");
    if (!missing.empty())
        LEEWAY_TRY(
            Screener(explorer, Objective::Time, Screener::MachineCode::Never)
                .screen(missing, {}, [&](std::size_t index, const Entry& entry) {
                    const std::string plan = choicesText(missing[index].plan);
                    known[plan] = {entry.hasFailed() ? 0 : entry.screened->speedup, entry.ownError.value_or(HUGE_VAL)};
                    added << fmt::format("{} {} {}\n", known[plan].first, known[plan].second, plan) << std::flush;
                }));

    for (const Point& point : points) {
        const auto [gain, error] = known.at(choicesText(all.space.planOf(point)));
        all.plans[point] = gain > 0 ? Observation{point, gain, error} : Observation{point};
    }
    return all;
}

} // namespace leeway::search
